"""`dl.fit` on arrays and lists."""

import json
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import descent_lab as dl
from descent_lab.data import blocks, sizes
from descent_lab.engine.compiled import store

random = np.random.default_rng(0)
X = random.normal(3, 2, (60, 3))
Y = X @ [1, -2, 0.5] + 4 + random.normal(size=60)
YES = random.random(60) < 1 / (1 + np.exp(3 - X[:, 0]))


def least_squares(x, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), np.asarray(y, float))[0]


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda a: tuple(a.tolist()),
        lambda a: a[::-1],
        lambda a: a.astype(np.float32),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.int8),
        lambda a: a.astype(object),
        np.ma.array,
    ],
)
@pytest.mark.parametrize("columns", [0, [0], [0, 1, 2]])
def test_any_array_is_fitted(form, columns):
    x, y = form(X[:, columns]), form(Y)
    result = dl.fit(x, y, optimizers=[{}])
    expected = least_squares(np.asarray(x, float), y)
    assert_allclose(result.optimum.coefficients, expected, 1e-9)
    assert_allclose(result["Batch"].coefficients, expected, 1e-8)


def test_the_result_is_the_rest_apis(post):
    sgd = {"batch_size": 4, "rule": {"kind": "adam"}, "schedule": {"kind": "cosine"}}
    data = {"kind": "inline", "x": X.tolist(), "y": Y.tolist()}
    served = post("runs", {"data": data, "seed": 3, "holdout": 0.2, "optimizers": [sgd]})
    mine = dl.Optimizer("adam", batch_size=np.int64(4), schedule="cosine")
    result = dl.fit(x=X, y=Y[:, None], seed=np.uint8(3), holdout=0.2, optimizers=mine)
    written = json.loads(result.export("json"))
    assert written.pop("experiment").keys() == served.pop("experiment").keys()
    assert written.keys() == served.keys() and written["problem"] == served["problem"]
    assert_allclose(result["Adam"].trace.theta, served["paths"][0]["trace"]["theta"], 1e-9, 1e-12)
    assert post("runs", result.experiment.model_dump())["optimum"] == served["optimum"]


@pytest.mark.parametrize(
    ("y", "fields", "classes"),
    [
        (YES, {}, ("0", "1")),
        (np.where(YES, "yes", "no"), {}, ("no", "yes")),
        (np.where(YES, "cat", "dog").tolist(), {"positive": "cat"}, ("dog", "cat")),
        (np.where(YES, 7, -1), {"model": "logistic"}, ("-1", "7")),
        (np.where(YES, 20240102, 20240101), {"model": "logistic"}, ("20240101", "20240102")),
        (np.where(YES, 1, 2), {"positive": np.int64(1)}, ("2", "1")),
    ],
)
def test_labels_are_classes(y, fields, classes):
    result = dl.fit(X, y, optimizers=[{"rule": "newton"}], **fields)
    theirs = LogisticRegression(C=1e12, tol=1e-12, max_iter=1000).fit(X, YES)
    assert result.problem.classes == classes
    assert_allclose(result[0].coefficients, [*theirs.intercept_, *theirs.coef_[0]], 1e-4)
    assert_array_equal(dl.run(result.link())[0].theta, result[0].theta)


def test_arrays_are_not_changed_and_the_result_outlives_a_change():
    x, y, start = X.copy(), Y.copy(), np.ones(4)
    result = dl.fit(x, y, start=start, optimizers=[{"steps": 5}])
    assert (x == X).all() and (y == Y).all() and (start == 1).all()
    x[:] = 0
    assert_array_equal(dl.run(result.experiment)[0].trace.theta, result[0].trace.theta)


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Read-only arrays on disk, which count as too large to hold."""
    monkeypatch.setattr(sizes, "HELD_CELLS", 10_000)

    def make(rows):
        x = np.random.default_rng(1).normal(size=(rows, 4)).astype(np.float32)
        np.save(tmp_path / "x.npy", x)
        return np.load(tmp_path / "x.npy", "r"), x @ [1, 2, 3, 4] + np.sin(np.arange(rows))

    return make


def test_a_memmap_is_streamed_and_never_copied_whole(large, monkeypatch):
    monkeypatch.setattr(blocks, "TILES_PER_BLOCK", 2)  # So that these rows fill many blocks.
    monkeypatch.setattr(store, "has_numba", bool)  # Loading it would count as memory, too.
    x, y = large(800_000)
    batch = {"batch_size": 50_000, "learning_rate": 0.5, "epochs": 1, "order": "as_given"}
    dl.fit(x[:9], y[:9], optimizers=[batch])  # Loads whatever else it needs.
    tracemalloc.start()
    result = dl.fit(x, y, optimizers=[batch])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.problem.streamed and result.rows == len(y)
    assert peak < x.nbytes
    assert_allclose(result.optimum.coefficients, least_squares(x, y), atol=1e-9)
    assert_allclose(result[0].coefficients, [0, 1, 2, 3, 4], atol=0.02)


@pytest.mark.parametrize(
    "fields", [{"holdout": 0.1}, {"model": {"degree": 2}}, {"optimizers": [{"order": "sorted"}]}]
)
def test_large_data_is_held_for_what_streaming_cannot_do(large, fields):
    result = dl.fit(*large(40_000), **{"optimizers": [{"steps": 3}]} | fields)
    assert not result.problem.streamed
    assert_allclose(result.optimum.coefficients[1:5], [1, 2, 3, 4], atol=0.02)


def test_streamed_classes_may_be_large_numbers(large):
    x, y = large(40_000)
    result = dl.fit(x, 10**9 + (y > 1), model="logistic", optimizers=[{"steps": 1}])
    assert result.problem.streamed and result.problem.classes == ("1000000000", "1000000001")


def test_a_gap_far_into_streamed_data_is_found(large):
    x, y = large(700_000)
    y[654_321] = np.nan
    with pytest.raises(ValueError, match=r"^y: Row 654321 is NaN"):
        dl.fit(x, y)


def spoilt(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"data": spoilt(X, (5, 2), np.nan)}, "x: Row 5, column 2 is NaN"),
        ({"y": spoilt(Y, 7, np.inf)}, "y: Row 7 is inf"),
        ({"y": [None, *Y[1:]]}, "y: Row 0 is NaN"),
        ({"y": ["yes"] * 59 + [np.nan]}, "y: Give all numbers or all labels"),
        ({"y": [1.0] * 59 + [np.nan], "positive": 1}, "y: Row 59 is NaN"),
        ({"y": Y[1:]}, "y: x has 60 rows, but y has 59"),
        ({"y": X}, "y: .* shape"),
        ({"y": None}, "y: Give"),
        ({"y": "price"}, "y: Only a frame"),
        ({"y": ["a", "b"] * 30}, "positive: Say which"),
        ({"model": "logistic"}, "y: .*classes"),
        ({"data": None}, "x: Give"),
        ({"data": [], "y": []}, "x: .* shape"),
        ({"data": X[..., None]}, "x: .* shape"),
        ({"data": [[1, 2], [3]], "y": [1, 2]}, "x: Every row"),
        ({"data": ["a"] * 60}, "x: Give numbers"),
        ({"data": X + 1j}, "x: Give numbers"),
        ({"data": np.ma.masked_greater(X, 5)}, "x: Some values are masked"),
        ({"sede": 1}, "sede: .* Did you mean seed"),
        ({"learning_rate": 0.1}, "learning_rate: .* belongs to an optimizer"),
        ({"decimal": ","}, "decimal: "),
        ({"model": "forest"}, "model: .*linear"),
        ({"model": "surface"}, "model: .*minimize"),
        ({"start": [0, 0]}, "start: .*4 parameters"),
        ({"start": [0, 0, 0, np.nan]}, "start"),
        ({"optimizers": []}, "optimizers: "),
        ({"optimizers": [3]}, "optimizers.0: "),
        ({"optimizers": [{}, {"learning_rate": -1}]}, "optimizers.1.learning_rate: "),
        ({"optimizers": [{"batchsize": 1}]}, "optimizers.0.batchsize: .*batch_size"),
    ],
)
def test_bad_input_is_named_as_it_was_written(arguments, words):
    with pytest.raises(ValueError, match=f"^{words}"):
        dl.fit(**{"data": X, "y": Y} | arguments)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"rule": "adamm"}, "rule: .*adam"),
        ({"rule": {"kind": "adam", "beta": 1}}, "rule.beta: "),
        ({"schedule": "sudden"}, "schedule: .*cosine"),
        ({"schedule": lambda t: 1}, "schedule: .*cosine"),
        ({"batch_size": 0}, "batch_size: "),
        ({"learning_rate": float("nan")}, "learning_rate: "),
        ({"lr": 0.1}, "lr: "),
    ],
)
def test_a_bad_optimizer_is_refused_when_it_is_made(fields, words):
    with pytest.raises(ValueError, match=f"^{words}"):
        dl.Optimizer(**fields)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"data": {"noise": 1e50}}, "data"),
        ({"data": {"noise": 1e50, "rows": 10**8}}, "data"),
        (
            {"data": {"kind": "inline", "x": [1, 1e40], "y": [1, 2]}, "model": {"degree": 9}},
            "model",
        ),
    ],
)
def test_values_that_the_lab_makes_must_be_in_range_too(fields, field):
    with pytest.raises(ValueError, match=f"^{field}.*: Values must stay within"):
        dl.run(fields, standardize=False)
