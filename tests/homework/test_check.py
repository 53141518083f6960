"""Students' code, right and wrong, written here from the textbook and with none of our own."""

import gc
import json
import time

import numpy as np
import pandas as pd
import pytest

from descent_lab import bounds
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import complete
from descent_lab.teaching.homework.check import check_homework

rng = np.random.default_rng(5)
X = rng.normal(1, 1, 23).round(2)
Y = (1 + 2 * X + rng.normal(0, 0.5, 23)).round(2)
RATE, STEPS = 0.05, 30


def experiment(optimizer=None, **more):
    usual = {"learning_rate": RATE, "steps": 1_000, "order": "as_given"}
    data = {"kind": "inline", "x": X.tolist(), "y": Y.tolist()}
    return {"data": data, "optimizers": [usual | (optimizer or {})], **more}


def student(slip=None, batch=None, start=(0.0, 0.0), rate=RATE, steps=STEPS, y=Y, link=lambda z: z):
    t0, t1 = start
    history, batch = [(t0, t1)], batch or len(X)
    while len(history) <= steps:
        for i in range(0, len(X), batch):
            xs, ys = X[i : i + batch], y[i : i + batch]
            scale = rate / {"sum": 1, "2 sum": 0.5, "all rows": len(X)}.get(slip, len(xs))
            scale *= {"double": 2, "half": 0.5, "uphill": -1}.get(slip, 1)
            error = link((slip not in ("no θ0", "unused θ0")) * t0 + t1 * xs) - ys
            if slip == "θ1 first":
                t1 -= scale * error @ xs
                t0 -= scale * sum(link(t0 + t1 * xs) - ys)
            else:
                t0 -= 0 if slip in ("no θ0", "fixed θ0") else scale * sum(error)
                error = link(t0 + t1 * xs) - ys if slip == "θ0 first" else error
                t1 -= scale * error @ xs
            history.append((t0, t1))
    return np.array(history[: steps + 1])


def cost(theta):
    return np.mean((theta[0] + theta[1] * X - Y) ** 2) / 2


def lines(write, first=0):
    return lambda path: "\n".join(write(i, theta) for i, theta in enumerate(path[first:]))


FORMS = {
    "list": lambda path: path.tolist(),
    "list without the start": lambda path: path[1:].tolist(),
    "rounded list": lambda path: path.round(3).tolist(),
    "32-bit floats": lambda path: path.astype(np.float32).tolist(),
    "printed array": str,
    "array's repr": repr,
    "list of arrays": lambda path: repr(list(path)),
    "tuples of NumPy floats": lambda path: repr([tuple(theta) for theta in path]),
    "a list for each parameter": lambda path: str(path.T),
    "one array a line": lines(lambda i, t: str(t), first=1),
    "column vectors": lines(lambda i, t: str(t[:, None])),
    "counted from 0 after the step": lines(lambda i, t: f"{i} {t} {cost(t)}", first=1),
    "counted from 1 before the step": lines(lambda i, t: f"{i + 1}\t{t[0]:.4g}\t{t[1]:.4g}"),
    "cost first": lines(lambda i, t: f"Step {i + 1}/30: J={cost(t):.2f}, θ={t.round(4)}", first=1),
    "named": lines(lambda i, t: f"iter {i}: theta0 = {t[0]:.3f}, theta[1] = {t[1]:.5f}"),
    "scientific": lines(lambda i, t: f"{t[0]:.3e} {t[1]:.3e} {cost(t):.3e}"),
    "tensors": lines(lambda i, t: f"tensor([{t[0]:.4f}, {t[1]:.4f}], grad_fn=<SubBackward0>)"),
    "intercept last": lines(lambda i, t: f"w={t[1]:.4f} b={t[0]:.4f}"),
    "decimal commas": lines(lambda i, t: f"{t[0]:.4f};{t[1]:.4f}".replace(".", ",")),
    "CSV": lambda path: pd.DataFrame(path, columns=["t0", "t1"]).to_csv(lineterminator="\r\n"),
    "data frame": lambda path: pd.DataFrame(path, columns=["theta_0", "theta_1"]).to_string(),
    "data frame with numbered columns": lambda path: str(pd.DataFrame(path)),
    "CSV with numbered columns": lambda path: pd.DataFrame(path).to_csv(index=False),
    "a line for each parameter": lines(lambda i, t: f"theta0: {t[0]}\ntheta1: {t[1]}", first=1),
    "Octave": lines(lambda i, t: f"theta =\n\n   {t[0]:.4f}\n   {t[1]:.4f}\n", first=1),
    "paragraphs": lines(lambda i, t: f"Epoch {i}\n  theta: {t}\n  loss: {cost(t)}\n-----"),
    "a log": lines(lambda i, t: f"2026-03-01 12:00:{i:02},123 INFO step {i} theta={t}"),
    "remarks among the rows": lines(lambda i, t: f"Pass {i // 10}\n" * (i % 10 == 0) + str(t)),
    "settings first, the answer again last": lambda path: "\n".join(
        ["alpha = 0.05, steps = 30", *(f"theta: {t}" for t in path), f"Final theta: {path[-1]}"]
    ),
    "with remarks": lambda path: f"Training...\n{path}\nDone in 30 steps",
}


@pytest.fixture
def mark(post):
    def send(iterates, problem=None, status=200, **more):
        body = {"experiment": problem or experiment(), "iterates": iterates, **more}
        return post("homework", body, status)

    return send


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_marked_alike(mark, form):
    write, path = FORMS[form], student()
    right = mark(write(path))
    assert right["correct"] and right["step"][-1] == STEPS
    assert right["first_difference"] is right["cause"] is None
    np.testing.assert_allclose(right["expected"][-1], path[-1])

    for slip, cause in (("sum", "missing_mean"), ("θ0 first", "sequential_update")):
        wrong = mark(write(student(slip)))
        assert (wrong["correct"], wrong["first_difference"], wrong["cause"]) == (False, 1, cause)

    path[17:, 1] += 0.004
    late = mark(write(path))
    assert (late["first_difference"], late["cause"]) == (17, None)


SLIPS = {
    "sum": "missing_mean",
    "2 sum": "missing_mean",
    "double": "factor_of_two",
    "half": "factor_of_two",
    "uphill": "wrong_sign",
    "θ0 first": "sequential_update",
    "θ1 first": "sequential_update",
    "no θ0": "missing_intercept",
    "fixed θ0": "missing_intercept",
    "unused θ0": "missing_intercept",
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("batch", [None, 10, 1])
@pytest.mark.parametrize("start", [(0.0, 0.0), (-1.5, 0.5)])
def test_each_mistake_is_named(mark, slip, batch, start):
    path, right = student(slip, batch, start), student(None, batch, start)
    marked = mark(path.tolist(), experiment({"batch_size": batch or "all"}, start=start))
    differing = np.flatnonzero(~np.isclose(path, right).all(axis=1))
    if batch == 1 and "sum" in slip:  # With one example there is nothing to divide by.
        assert marked["cause"] == {"sum": None, "2 sum": "factor_of_two"}[slip]
    else:
        assert (marked["first_difference"], marked["cause"]) == (differing[0], SLIPS[slip])
        assert f"Step {differing[0]} " in marked["message"]


def test_a_path_with_no_intercept_column(mark):
    slopes = student("no θ0")[:, 1:]
    for iterates in (slopes.tolist(), lines(lambda i, t: f"{i} {t[0]:.4f}")(slopes)):
        marked = mark(iterates)
        assert (marked["first_difference"], marked["cause"]) == (1, "missing_intercept")


def test_the_cost_decides_the_factor_of_two(mark):
    mse = experiment(cost="mse")
    assert mark(student("double").tolist(), mse)["correct"]
    assert "half the right one" in mark(student().tolist(), mse)["message"]


def test_other_causes(mark):
    sgd, shuffled = {"batch_size": 1}, {"batch_size": 1, "order": "shuffle_once"}
    ridge = experiment(penalty={"strength": 0.5}, standardize=False)
    assert mark(student("all rows", 1).tolist(), experiment(sgd))["cause"] == "wrong_mean"
    assert mark(student(None, 1).tolist(), experiment(shuffled))["cause"] == "wrong_order"
    assert mark(student().tolist(), ridge)["cause"] == "wrong_penalty"
    assert "α = 0.03," in mark(student(rate=0.03).tolist())["message"]
    elsewhere = mark(student(start=(1.0, -1.0)).tolist())
    assert (elsewhere["first_difference"], elsewhere["cause"]) == (0, "wrong_start")


def test_whole_numbers_are_not_taken_for_rounded_ones(mark):
    assert mark(student().round().astype(int).tolist())["first_difference"] == 1


def test_a_very_long_number_is_read_in_one_pass(mark):
    assert not mark("0 0\n1 np.float64(" + "1" * 1_000_000 + " x")["correct"]


@pytest.mark.parametrize("write", [str, list])
def test_a_long_check_comes_in_few_short_slices(client, request, write):
    request.addfinalizer(gc.enable)
    gc.disable()  # Its pauses depend on what the other tests have left behind.
    path = student(batch=1, steps=60_000)
    path[-9:] += 1
    setup = complete(
        client.app.state.lab.setup(Experiment(**experiment({"batch_size": 1, "steps": 10**5})))
    )
    complete(check_homework(setup, 0, path[:9].tolist()))  # Compiles.
    job, times = check_homework(setup, 0, write(path.tolist())), [time.thread_time()]
    with pytest.raises(StopIteration) as end:
        while True:
            next(job)
            times.append(time.thread_time())
    assert end.value.value.first_difference == 59_992
    assert len(times) < 2_000 and np.diff(times).max() < 0.4 * (times[-1] - times[0])


def test_the_last_theta_alone_is_not_enough(mark):
    assert "only one row" in mark(str(student()[-1]))["message"]


def test_no_cause_is_made_up(mark):
    for seed in range(2):
        path = np.random.default_rng(seed).normal(size=(8, 2))
        path[0] *= seed % 2
        marked = mark(path.tolist())
        assert (marked["correct"], marked["cause"]) == (False, None)


def test_logistic_regression(mark):
    labels = 1.0 * (Y > 3)
    problem = experiment(model={"kind": "logistic"})
    problem["data"]["y"] = labels.tolist()
    for slip in (None, "sum", "uphill", "θ0 first"):
        path = student(slip, y=labels, link=lambda z: 1 / (1 + np.exp(-z)))
        assert mark(path.tolist(), problem)["cause"] == SLIPS.get(slip)


def test_momentum_on_a_surface(mark):
    optimizer = {"label": "Ball", "rule": {"kind": "momentum"}, "learning_rate": 0.01}
    model = {"kind": "surface", "expression": "t0^2 + t0*t1 + 5*t1^2"}
    problem = {"model": model, "start": [2, 1], "optimizers": [{}, optimizer]}
    path, v = [np.array([2.0, 1.0])], 0
    for _ in range(20):
        v = 0.9 * v + np.array([[2, 1], [1, 10]]) @ path[-1]
        path.append(path[-1] - 0.01 * v)
    assert mark(str(path), problem, optimizer="Ball")["correct"]
    assert not mark(str(path), problem, optimizer=0)["correct"]


def test_rows_may_be_far_apart(mark):
    for slip in (None, "θ0 first"):
        path = student(slip, steps=100)
        every_tenth = "\n".join(f"{i} {path[i + 1]}" for i in range(0, 100, 10))
        assert mark(every_tenth)["cause"] == SLIPS.get(slip)
        each_pass = student(slip, 1, steps=230)[::23].tolist()
        marked = mark(each_pass, experiment({"batch_size": 1}))
        assert (marked["cause"], marked["step"][-1]) == (SLIPS.get(slip), 230)


def test_a_path_that_overflows_is_still_marked(client, mark):
    with np.errstate(all="ignore"):
        path = student("sum", rate=1, steps=300)
    problem = experiment({"learning_rate": 1})
    assert mark(str(path), problem)["cause"] == "missing_mean"
    body = json.dumps({"experiment": problem, "iterates": path.tolist()})
    assert client.post("/api/homework", content=body).json()["cause"] == "missing_mean"


def test_rows_past_the_end_are_said_to_be_unchecked(mark):
    marked = mark(student().tolist(), experiment({"steps": 10}))
    assert marked["correct"] and "ends at step 10" in marked["notes"][0]


@pytest.mark.parametrize(
    ("iterates", "field", "words"),
    [
        ("", "iterates", "no numbers"),
        ([], "iterates", "not be empty"),
        ({"theta": 1}, "iterates", "one θ for each step"),
        ([[0, 0]], "iterates", "no step to check"),
        ("step 5000: w=0.3\nstep 6000: w=0.4", "iterates", "no step to check"),
        ([[0, 0], [1]], "iterates.1", "the first has 2"),
        ([[0, "x"]], "iterates.0.1", "number"),
        ("0 0\n1 2 3\n4 5", "iterates", "Line 2 has a row of 3 numbers"),
        ("1 2 3 4 5 6 7", "iterates", "has 2 parameters"),
        (str(np.zeros((900, 2))), "iterates", "Line 4 has “...”"),
        ("1 " * (bounds.HOMEWORK_NUMBERS + 9), "iterates", "Send the first steps"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_iterates_name_their_fault(mark, iterates, field, words):
    error = mark(iterates, status=422)
    assert error["field"] == field and words in error["message"]


def test_an_unknown_optimizer_lists_the_known_ones(mark):
    for optimizer in (1, -1, "Adam"):
        assert mark([[0, 0]], status=422, optimizer=optimizer)["choices"] == ["Batch"]


def test_any_text_is_marked_or_refused(client):
    pieces = [*"[](),;\n\n   -.e", "0", "1", "2.5", "1e999", "1e-999", "nan", "θ1=", "٣", "9" * 400]
    for seed in range(80):
        text = "".join(np.random.default_rng(seed).choice(pieces, 3 + seed % 30))
        body = {"experiment": experiment({"batch_size": 5, "steps": 9}), "iterates": text}
        assert client.post("/api/homework", json=body).status_code in (200, 422), text


@pytest.mark.parametrize(
    "optimizer",
    [
        {"rule": {"kind": "lbfgs"}},
        {"rule": {"kind": "svrg"}, "order": "as_given"},
        {"rule": {"kind": "formula", "update": "v = 0.5*v + g; theta -= rate*v"}},
        {"clip": 0.5, "warmup": 3, "start": [2, -1]},
        {"noise": 0.5, "batch_size": 1},
    ],
)
def test_every_kind_of_optimizer_can_be_set(post, optimizer):
    scene = {"data": {"rows": 9, "features": 1}, "model": {"kind": "logistic"}}
    scene |= {"optimizers": [optimizer | {"learning_rate": 0.1, "steps": 6}]}
    right = post("runs", scene)["paths"][0]["trace"]["theta"]
    wrong = [*right[:3], *([a + 0.3, b] for a, b in right[3:])]
    for iterates, step in [(right, None), (wrong, 3)]:
        answer = post("homework", {"experiment": scene, "iterates": iterates})
        assert answer["first_difference"] == step
