"""Data too large to hold, tried with a limit small enough to reach quickly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from descent_lab.data import sizes, synthetic
from descent_lab.data.blocks import dealt_tiles
from descent_lab.data.source import Source
from descent_lab.engine import descent
from descent_lab.errors import Refusal
from descent_lab.experiment import run as runner
from descent_lab.experiment.defaults import settled
from descent_lab.experiment.setup import Setup, build_problem
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import complete
from tests.engine.naive import descend, made_up, plain, with_ones


@pytest.fixture(autouse=True)
def small_limits(either_loop, monkeypatch):
    monkeypatch.setattr(sizes, "HELD_CELLS", 1_000)
    monkeypatch.setattr(synthetic, "tile_rows", lambda width: 64)


class Tiles(Source):
    def __init__(self, tiles):
        self.parts = tiles
        self.rows, self.tiles = sum(map(len, tiles)), len(tiles)
        self.x_names, self.y_name = ["x"], "y"

    def read(self, tiles):
        return np.concatenate([self.parts[tile] for tile in tiles])


def streamed(tiles, optimizer, **fields):
    experiment = settled(Experiment(optimizers=[optimizer], **fields))
    setup = Setup(experiment, complete(build_problem(experiment, Tiles(tiles))))
    assert setup.problem.streamed
    return complete(runner.run(setup))


@pytest.mark.parametrize("batch", [1, 77, 3_000, 5_000])
def test_streaming_in_order_equals_the_naive_loop(batch):
    x, y, _ = made_up(0, rows=5_000, features=1)
    empty = [np.zeros((0, 2))] * 70  # Whole blocks can lose every row to missing values.
    tiles = np.array_split(np.c_[x, y], 99)
    optimizer = {"batch_size": batch, "order": "as_given", "learning_rate": 0.05, "epochs": 2}
    result = streamed(tiles[:50] + empty + tiles[50:] + empty, optimizer, standardize=True)
    expected = descend(with_ones((x - x.mean()) / x.std()), y, [0, 0], batch, 2, plain(0.05))
    trace = result.paths[0].trace
    assert_allclose(trace.theta, expected[trace.step], atol=1e-11)
    assert trace.examples[-1] == 10_000 and not result.optimum.estimate


@pytest.mark.parametrize("order", ["shuffle_once", "shuffle_each_epoch"])
def test_a_shuffled_epoch_reads_every_row_once(order):
    y = np.arange(3_000.0)
    # At a rate of 1, θ becomes the y of whichever row was just read.
    optimizer = {"batch_size": 1, "order": order, "learning_rate": 1, "epochs": 2}
    fields = {"model": {"intercept": False}, "max_points": 6_001}
    result = streamed(np.array_split(np.c_[np.ones(3_000), y], 101), optimizer, **fields)
    first, second = result.paths[0].trace.theta[1:, 0].reshape(2, -1)
    assert sorted(first) == sorted(second) == list(y)
    assert np.array_equal(first, second) == (order == "shuffle_once")
    assert abs(np.corrcoef(first, y)[0, 1]) < 0.06


@pytest.mark.parametrize("tiles", [1, 31, 32, 33, 100, 9_156])
def test_every_tile_is_dealt_once_and_blocks_are_even(tiles):
    blocks = dealt_tiles(tiles, np.uint64(1))
    assert sorted(np.concatenate(blocks)) == list(range(tiles))
    assert max(map(len, blocks)) <= min(32, min(map(len, blocks)) + 2)


def test_a_file_sorted_by_y_trains_like_a_shuffled_one():
    x, y, _ = made_up(1, rows=200_000, features=1)
    tiles = np.array_split(np.c_[x, y][np.argsort(y)], 300)

    def excess(order):
        result = streamed(tiles, {"batch_size": 1, "order": order, "epochs": 1})
        return result.paths[0].cost / result.optimum.cost

    assert excess("shuffle_each_epoch") < 1.01 and excess("as_given") > 2


def test_streamed_synthetic_rows_match_their_recipe_whatever_the_slices(run, monkeypatch):
    fields = {"data": {"rows": 100_000, "features": 3}, "standardize": False}
    optimizers = [{"rule": {"kind": "newton"}, "steps": 4}, {"batch_size": 5, "epochs": 1}]
    result = run(**fields, optimizers=optimizers)
    assert result.optimum.estimate and result.problem.streamed
    assert_allclose(result.optimum.theta, [1, 2, -1, 2 / 3], 1e-12)
    assert_allclose(result.paths[0].theta, result.optimum.theta, atol=0.02)
    monkeypatch.setattr(descent, "SLICE", 20_000)
    assert_array_equal(run(**fields, optimizers=optimizers).paths[1].theta, result.paths[1].theta)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"optimizers": [{"batch_size": 1, "order": "sorted"}]}, "optimizers.0.order"),
        ({"holdout": 0.2}, "holdout"),
        ({"model": {"degree": 2}}, "model.degree"),
    ],
)
def test_what_needs_every_row_in_memory_is_refused(run, fields, field):
    with pytest.raises(Refusal, match="in memory") as caught:
        run(data={"rows": 5_000}, **fields)
    assert caught.value.field == field
