"""Paths that were made elsewhere, from Python."""

import csv
import io
import json
import pickle

import numpy as np
import pytest

import descent_lab as dl

RNG = np.random.default_rng(0)
X = RNG.normal([50, -3], [10, 0.1], (40, 2))
Y = X @ [2, 5] + RNG.normal(size=40)
STEPS = np.array([[4, 2]]) / 2.0 ** np.arange(6)[:, None]


def square(theta):
    return theta @ theta


class Tensor:
    """As much of PyTorch's as is used. Like one that needs gradients, it is no array."""

    def __init__(self, values):
        self.values = np.array(values, np.float64)

    def __array__(self, *_, **__):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")

    detach = cpu = double = lambda self: self

    def numpy(self):
        return self.values

    def new_tensor(self, values):
        return Tensor(values)

    def norm(self):
        return Tensor(np.linalg.norm(self.values))


@pytest.mark.parametrize(
    "paths",
    [
        {"Mine": STEPS},
        STEPS,
        STEPS.tolist(),
        list(STEPS.astype(np.float32)),
        tuple(STEPS),
        {"iterates": STEPS},
        Tensor(STEPS),
        [Tensor(row) for row in STEPS],
        [(Tensor(a), Tensor(b)) for a, b in STEPS],
    ],
)
@pytest.mark.parametrize("cost", [square, "t0^2 + t1^2"])
def test_a_path_comes_back_with_its_costs(cost, paths):
    (path,) = dl.view(cost, paths)
    assert (path.label, path.status, path.steps, path.fix) == ("Mine", "finished", 5, None)
    assert path.trace.theta.tolist() == STEPS.tolist()
    assert path.trace.cost.tolist() == (STEPS**2).sum(axis=1).tolist()


def test_the_cost_gets_theta_in_the_form_of_the_iterates():
    columns = dl.view(lambda theta: (theta.T @ theta)[0, 0], STEPS[:, :, None])
    assert columns["Mine"].trace.cost[0] == 20
    tensors = dl.view(lambda theta: theta.norm(), [Tensor([3, 4]), Tensor([0, 1])])
    assert tensors["Mine"].trace.cost.tolist() == [5, 1]
    assert dl.view(lambda w: (w - 1) ** 2, [3, 2, 1])["Mine"].trace.cost.tolist() == [4, 1, 0]


def test_a_cost_in_32_bits_still_gives_ours_a_true_gradient():
    class Single(Tensor):
        dtype = np.dtype(np.float32)

    def cost(theta):
        return Single(np.float32(100 + square(theta.numpy())))

    _, ours = dl.view(cost, Tensor(STEPS), optimizers=[{"learning_rate": 0.25, "steps": 5}])
    assert ours.trace.theta == pytest.approx(STEPS, abs=1e-3)


def test_ours_race_from_its_start_as_they_would_alone():
    raced = dl.view("rosenbrock", {"A": STEPS, "B": -STEPS}, optimizers=["momentum"])
    alone = dl.minimize("rosenbrock", [4, 2], optimizers=["momentum"])
    assert [path.label for path in raced] == ["A", "B", "Momentum"]
    assert raced[2].trace.theta.tolist() == alone[0].trace.theta.tolist()
    assert dl.run(raced.link())["B"].trace.theta.tolist() == (-STEPS).tolist()
    assert pickle.loads(pickle.dumps(raced)).figure("contours").data


def naive_cost(model, row, x, y):
    if model == "linear":
        return ((row[0] + x @ row[1:] - y) ** 2).mean() / 2
    if model == "no intercept":
        return ((x @ row - y) ** 2).mean() / 2
    if model == "cubic":
        return ((np.polyval(row[::-1], x[:, 0]) - y) ** 2).mean() / 2
    if model == "softmax":
        scores = row[:3] + x @ row[3:].reshape(-1, 3)
        return (np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(y)), y]).mean()
    hidden = np.tanh(row[:2] + x @ row[2:6].reshape(2, 2))
    return ((row[6] + hidden @ row[7:] - y) ** 2).mean() / 2


@pytest.mark.parametrize(
    ("name", "model", "x", "y"),
    [
        ("linear", "linear", X, Y),
        ("linear", "linear", np.c_[X, np.full(40, 7)], Y),
        ("no intercept", {"intercept": False}, X, Y),
        ("no intercept", {"intercept": False}, np.c_[np.ones(40), X], Y),
        ("cubic", {"degree": 3}, X[:, :1], Y),
        ("softmax", "softmax", X, np.arange(40) % 3),
        ("network", {"kind": "network", "hidden": [2]}, X, Y),
    ],
)
def test_iterates_are_in_the_units_of_the_data(name, model, x, y):
    fit = dl.fit(x, y, model=model, optimizers=[{"steps": 3}])
    assert fit.experiment.standardize
    rows = np.random.default_rng(1).normal(0, 0.02, (4, len(fit[0].theta)))
    ours = {"iterates": fit[0].trace.theta, "standardized": True}
    seen = dl.view(fit, {"Raw": rows, "Ours": ours})
    assert seen["Raw"].trace.cost == pytest.approx([naive_cost(name, row, x, y) for row in rows])
    assert seen["Ours"].trace.cost == pytest.approx(seen["Batch"].trace.cost)


def test_a_loop_on_raw_data_is_the_path_that_ours_takes():
    design, theta = np.c_[np.ones(40), X], [np.ones(3)]
    for _ in range(5):
        theta.append(theta[-1] - 1e-4 * design.T @ (design @ theta[-1] - Y) / 40)
    batch = dl.Optimizer(learning_rate=1e-4, steps=5)
    mine, ours = dl.view(dl.fit(X, Y, standardize=False), theta, optimizers=batch)
    assert mine.trace.theta == pytest.approx(ours.trace.theta)
    assert not dl.fit(X, Y, optimizers=[{"iterates": np.array(theta)}]).experiment.standardize


@pytest.mark.parametrize("change", [{}, {"standardize": False}, {"holdout": 0.5}])
def test_ours_start_where_the_path_does_when_the_fit_is_changed(change):
    fit = dl.fit(X[:, 0], Y, optimizers=[{"steps": 1}])
    mine, ours = dl.view(fit, STEPS, optimizers=[{"steps": 1}], **change)
    assert ours.trace.theta[0].tolist() == mine.trace.theta[0].tolist()


def test_what_is_unknown_is_not_made_up():
    record = ["gradient_norm", "rate", "batch_cost", "seconds"]
    fit = dl.fit(X[:, 0], Y, optimizers=[{"steps": 5, "learning_rate": 1e-4}], record=record)
    told = {"iterates": STEPS, "batch_size": 30, "true_costs": [6, 5, 4, 3, np.nan, 1]}
    seen = dl.view(fit, {"Bare": STEPS, "Told": told})
    bare, design = seen["Bare"], np.c_[np.ones(40), X[:, 0]]
    assert bare.examples is None and bare.trace.examples is None and bare.trace.true_cost is None
    assert np.isnan([bare.trace.rate, bare.trace.batch_cost, bare.trace.seconds]).all()
    slopes = (STEPS @ design.T - Y) @ design / 40
    assert bare.trace.gradient_norm == pytest.approx(np.linalg.norm(slopes, axis=1))
    assert seen["Told"].trace.examples.tolist() == [0, 30, 40, 70, 80, 110]

    rows = list(csv.DictReader(io.StringIO(seen.export("csv").decode("utf-8-sig"))))
    assert [row["examples"] for row in rows[1::6]] == ["", "30.0", "40.0"]
    assert [row["true_cost"] for row in rows[1::6]] == ["", "5.0", ""]
    assert json.loads(seen.export("json"))["paths"][0]["examples"] is None
    figure = seen.figure("cost")
    assert figure.layout.xaxis.title.text == "steps"
    assert "Told, true cost" in [line.name for line in figure.data]
    assert b"'Bare' was given only as iterates" in seen.export("python")


@pytest.mark.parametrize(
    ("iterates", "status", "steps", "words"),
    [
        ([[1, 1]], "finished", 0, "only one iterate"),
        ([[1, 1], [1, 1]], "finished", 1, "keep a copy"),
        ([[1, 1], [2, 2]], "finished", 1, "above its start"),
        ([[1, 1], [1e4, 2]], "diverged", 1, "blew up"),
        ([[1, 1], [1, 0], [np.nan, 0], [1, 0]], "diverged", 1, "At step 2, θ is NaN"),
        ([[1, 1], [1e9, 0], [1e200, 0], [np.inf, 0]], "diverged", 1, "blew up. At step 2"),
        ([[1, 1], [-1, 0], [1, 0]], "diverged", 0, "At step 1 the cost has no finite"),
    ],
)
def test_it_says_how_the_path_ended(iterates, status, steps, words):
    result = dl.view("sqrt(t0) + t0^2 + t1^2", iterates)
    for (path,) in (result, dl.run(result.link())):
        assert (path.status, path.steps, path.fix) == (status, steps, None)
        assert words in path.message
    assert result.figure("contours").data and result.figure("cost").data


def test_a_long_path_is_thinned_to_real_iterates():
    t = np.arange(100_001)
    spiral = np.c_[np.cos(t), np.sin(t)] / (1 + t[:, None])
    for numbers, points in ((None, None), (7 + 10 * t, 50), (None, 2)):
        given = {"iterates": spiral, "step_numbers": numbers, "true_costs": t}
        trace = dl.view("bowl", {"Mine": given}, max_points=points)[0].trace
        rows = trace.true_cost.astype(int)
        assert (len(rows), rows[0], rows[-1]) == (points or 2_000, 0, 100_000)
        assert (trace.theta == spiral[rows]).all()
        assert (trace.step == (t if numbers is None else numbers)[rows]).all()
    with pytest.raises(ValueError, match=r"paths: There is no link.* lower max_points"):
        dl.view("bowl", spiral, max_points=80_000).link()


def test_many_parameters_need_few_calls():
    calls = []

    def cost(theta):
        calls.append(1)
        return theta @ theta

    iterates = np.random.default_rng(0).normal(size=300) / np.arange(1, 21)[:, None]
    assert dl.view(cost, iterates).surface(size=5).z.shape == (5, 5)
    assert len(calls) < 100
    raced = dl.view(cost, iterates, optimizers=[{"steps": 5}])
    assert raced[1].cost < raced[1].trace.cost[0] / 100
    assert len(calls) < 300**2  # The Hessian alone would take four times this.


@pytest.mark.parametrize(
    ("cost", "paths", "more", "message"),
    [
        ("bowl", None, {}, "paths: Give θ after each step"),
        ("bowl", {"A": []}, {}, "paths.A: Give θ after each step"),
        ("bowl", {"A": "1 2"}, {}, "paths.A: Give real numbers"),
        ("bowl", {"A": [[1, 2], [1]]}, {}, "paths.A.1: This iterate has 1 number, but the first"),
        ("bowl", {"A": [[1, 2, 3]]}, {}, "paths.A: Each iterate of “A” has 3 numbers, but the m"),
        (square, {"A": STEPS, "B": [[1, 2, 3]]}, {}, "paths.B: Each iterate of “B” has 3"),
        ("bowl", {"A": [[np.nan, 1]]}, {}, "paths.A.0: The first iterate must be numbers"),
        ("log(t0) + t1", {"A": [[-1, 1]]}, {}, "paths.A.0: The cost has no finite value"),
        (square, {"A": [{"w": 1}]}, {}, "paths.A: Flatten each θ"),
        (square, {"A": [[np.ones(3), np.ones(1)]]}, {}, "paths.A: Flatten each θ"),
        ("bowl", [STEPS, STEPS], {}, "paths: Give each path a name"),
        (lambda theta: theta[1], [1, 2], {}, "paths.Mine: A flat list"),
        ("bowl", {"iterates": STEPS, "step_numbers": [1]}, {}, "step_numbers: Give one number"),
        ("bowl", {"iterates": STEPS[:2], "step_numbers": [1, 1]}, {}, "step_numbers.1: Each must"),
        ("bowl", {"iterates": STEPS, "steps": 3}, {}, "paths.Mine.steps: There is no such field"),
        ("bowl", STEPS, {"optimizers": [{"steps": 0}]}, "optimizers.0.steps: "),
    ],
)
def test_bad_input_is_named(cost, paths, more, message):
    with pytest.raises(ValueError) as refusal:
        dl.view(cost, paths, **more)
    assert message in str(refusal.value)
