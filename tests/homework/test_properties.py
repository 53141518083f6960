"""Right work is never marked wrong, junk gets no cause, and each kind of mistake gets its own."""

import io

import numpy as np
import pytest

from descent_lab import operations
from descent_lab.lab import Lab
from tests.homework import questions
from tests.homework.test_check import FORMS

LAB = Lab(None)
X = np.c_[np.ones(7), np.arange(1.0, 8)]
Y = np.array([2.1, 3.9, 6.2, 7.8, 10.1, 12.2, 13.8])
PRINTS = [
    lambda i, t, j: f"step {i + 1}: theta0 = {t[0]:.4f}, theta1 = {t[1]:.4f}, J = {j:.4f}",
    lambda i, t, j: f"theta 0 = {t[0]:.5g}\ntheta 1 = {t[1]:.5g}",
    lambda i, t, j: f"theta(1): {t[0]:.3f}  theta(2): {t[1]:.3f}",
    lambda i, t, j: f"θ₁={t[1]:.3f} θ₀={t[0]:.3f}",
    lambda i, t, j: f"Epoch {i}, w: {t[1]:.4f}, loss: {j:.4f}, lr: 0.02, b: {t[0]:.4f}",
    lambda i, t, j: (
        f"Iteration {i:4}: Cost {j:.2e} dj_dw: 1.5, dj_db: 0.5 w: {t[1]: .3e}, b:{t[0]: .5e}"
    ),
    lambda i, t, j: f"y = {t[1]:.4f}x {'+-'[int(t[0] < 0)]} {abs(t[0]):.4f}",
    lambda i, t, j: f"[1] {t[0]:.7g} {t[1]:.7g}",
    lambda i, t, j: f"{{'slope': {t[1]}, 'cost': {j}, 'intercept': {t[0]}}}",
    lambda i, t, j: "step,w,loss,b\n" * (i == 0) + f"{i},{t[1]:.4f},{j:.4f},{t[0]:.4f}",
    lambda i, t, j: f"step {i + 1}: {t}" * (i % 5 == 4),
    lambda i, t, j: str(t) * (i % 10 == 0),
]


def mark(iterates, optimizer=None, x=X, y=Y, **more):
    usual = {"learning_rate": 0.02, "steps": 30, "order": "as_given"} | (optimizer or {})
    data = {"kind": "inline", "x": x[:, 1].tolist(), "y": y.tolist()}
    ask = {"experiment": {"data": data, "optimizers": [usual], **more}, "iterates": iterates}
    return operations.call(LAB, "homework", ask)


def grad(t, x=X, y=Y):
    return x.T @ (x @ t - y) / len(y)


def walk(step, start=(0.0, 0.0), steps=30):
    path, kept = [np.array(start, float)], {"m": 0, "v": 0}
    for kept["t"] in range(1, steps + 1):
        path.append(step(path[-1], kept))
    return np.array(path)


def plain(rate=0.02, **more):
    return walk(lambda t, k: t - rate * grad(t), **more)


def printed(show, path, x=X, y=Y):
    return "\n".join(show(i, t, np.mean((x @ t - y) ** 2) / 2) for i, t in enumerate(path[1:]))


@pytest.mark.parametrize("seed", range(4))
def test_right_work_is_never_marked_wrong(seed):
    rng = np.random.default_rng(seed)
    x = np.c_[np.ones(rows := rng.integers(5, 30)), rng.normal(1, 1, rows).round(2)]
    y = (x @ rng.normal(0, 3, 2) + rng.normal(size=rows)).round(2)
    start, rate = rng.integers(-2, 3, 2).tolist(), float(rng.choice([0.01, 0.037, 0.2]))
    path = walk(lambda t, k: t - rate * grad(t, x, y), start)
    texts = [printed(show, path, x, y) for show in PRINTS] + [form(path) for form in FORMS.values()]
    for text in texts:
        marked = mark(text, {"learning_rate": rate}, x, y, start=start)
        assert marked.correct, (text, marked.message)


@pytest.mark.parametrize("show", PRINTS[:-1])
def test_a_start_from_zeros_is_named_however_it_is_printed(show):
    assert mark(printed(show, plain()), start=[-2, 1]).causes == ["wrong_start"]


@pytest.mark.parametrize("seed", range(8))
def test_junk_gets_no_cause(seed):
    rng = np.random.default_rng(seed)
    junk = rng.normal(size=(rng.integers(2, 12), 1 + (seed > 0))) * 10.0 ** rng.integers(-1, 2)
    junk = (junk.cumsum(axis=0) if seed % 2 else junk).round(1 + seed % 4)
    optimizer = [{}, {"batch_size": 1, "order": "shuffle_once"}, {"rule": {"kind": "adam"}}][
        seed % 3
    ]
    marked = mark(junk.tolist(), optimizer)
    assert (marked.correct, marked.cause) == (False, None), marked.message


def look_ahead(t, k):
    k["v"] = 0.9 * k["v"] - 0.02 * grad(t + 0.9 * k["v"])
    return t + k["v"]


def averaged(t, k):
    k["v"] = 0.9 * k["v"] + 0.1 * grad(t)
    return t - 0.02 * k["v"]


def root_inside(t, k):
    k["v"] = 0.9 * k["v"] + 0.1 * grad(t) ** 2
    return t - 0.02 * grad(t) / np.sqrt(k["v"] + 0.1)


def whole_batches(t, k):
    rows = slice(3 * ((k["t"] - 1) % 2), 3 * ((k["t"] - 1) % 2) + 3)
    return t - 0.02 * grad(t, X[rows], Y[rows])


@pytest.mark.parametrize(
    ("step", "optimizer"),
    [
        (look_ahead, {"rule": {"kind": "nesterov"}}),
        (averaged, {"rule": {"kind": "momentum"}}),
        (root_inside, {"rule": {"kind": "rmsprop", "epsilon": 0.1}}),
        (whole_batches, {"batch_size": 3}),
    ],
)
def test_other_conventions_are_right(step, optimizer):
    path = walk(step)
    marked = mark(str(path), optimizer)
    assert marked.correct and marked.note_codes == ["convention"]
    np.testing.assert_allclose(marked.expected, path)


def shuffled(seed, batch, replacing=False, factor=1):
    rng = np.random.default_rng(seed)
    orders = [rng.integers(0, 7, 7) if replacing else rng.permutation(7) for _ in range(30)]
    size = 7 - 7 % batch if replacing else 7
    batches = iter([order[i : i + batch] for order in orders for i in range(0, size, batch)])
    return walk(lambda t, k: t - factor * 0.02 * grad(t, X[rows := next(batches)], Y[rows]))


@pytest.mark.parametrize("seed", range(12))
def test_a_students_own_shuffle_is_followed(seed):
    batch, replacing = 1 + seed % 3, seed % 4 == 0
    order = "with_replacement" if replacing else "shuffle_each_epoch"
    task, path = {"batch_size": batch, "order": order}, shuffled(seed, batch, replacing)
    marked = mark(path.round(4 + seed % 5).tolist(), task)
    assert marked.correct and marked.complete and "own_shuffle" in marked.note_codes


def test_a_shuffle_hides_no_mistake():
    task, path = {"batch_size": 1, "order": "shuffle_each_epoch"}, shuffled(1, 1)
    assert mark(str(shuffled(1, 1, factor=2)), task).causes == ["factor_of_two"]
    assert mark(str(path), {"batch_size": 1}).causes == ["wrong_order"]
    path[12:, 0] += 0.0123
    marked = mark(str(path), task)
    assert (marked.first_difference, marked.cause) == (12, None)


def unreset(t, k):
    k["m"] = k["m"] + grad(t)
    return t - 0.02 * k["m"]


def by_row(t, k):
    for i in range(7):
        t = t - 0.02 * grad(t, X[[i]], Y[[i]])
    return t


def uncorrected(t, k):
    k["m"], k["v"] = 0.9 * k["m"] + 0.1 * grad(t), 0.999 * k["v"] + 0.001 * grad(t) ** 2
    return t - 0.02 * k["m"] / (np.sqrt(k["v"]) + 1e-8)


def summed_in_turn(t, k):
    t = t - [0.002 * 7 * grad(t)[0], 0]
    return t - [0, 0.002 * 7 * grad(t)[1]]


def test_the_causes():
    sample = np.c_[X[:, 0], (X[:, 1] - 4) / X[:, 1].std(ddof=1)]
    table = lambda t, k: t - 0.02 * ((X @ t)[:, None] - Y).sum(axis=1) @ X / 7  # noqa: E731
    for step, causes, task in [
        (unreset, ["gradient_not_reset"], {}),
        (by_row, ["wrong_batch"], {}),
        (table, ["broadcast"], {}),
        (lambda t, k: t, ["never_moves"], {}),
        (lambda t, k: t - 0.02 * grad(t) / 7, ["wrong_mean"], {}),
        (lambda t, k: t - 0.02 * grad(t) * [7, 1], ["missing_mean"], {}),
        (lambda t, k: t - 0.02 * grad(t, sample), ["sample_deviation"], {"standardize": True}),
        (uncorrected, ["no_bias_correction"], {"optimizer": {"rule": {"kind": "adam"}}}),
        (
            summed_in_turn,
            ["sequential_update", "missing_mean"],
            {"optimizer": {"learning_rate": 0.002}},
        ),
    ]:
        assert mark(walk(step).tolist(), **task).causes == causes
    assert "theta.copy()" in mark([plain()[-1].tolist()] * 9).message


@pytest.mark.parametrize("rate", [0.3, 0.0123, 0.0456789, 7.5e-5])
def test_a_wrong_rate_is_given_with_all_its_digits(rate):
    marked = mark(printed(PRINTS[8], plain(rate)))
    assert marked.causes == ["wrong_rate"] and f"α = {rate:g}," in marked.message


def test_labels_are_trusted():
    assert not mark("\n".join(f"w={b} b={w}" for b, w in plain())).correct
    read = mark(printed(PRINTS[4], plain())).read
    assert read.columns == ["step", "θ1", "cost", "", "θ0"] and read.step.tolist() == [1, 2, 3, 4]


def test_with_no_cause_the_parameter_is_named():
    marked = mark(walk(lambda t, k: t - 0.02 * grad(t) + [0, 0.01 * np.sin(k["t"])]).tolist())
    assert marked.cause is None and "θ1 goes wrong first" in marked.message
    assert "the update of θ0 is right" in marked.message


def test_right_steps_get_advice_only_if_they_diverge_or_crawl():
    limit = 2 / np.linalg.eigvalsh(X.T @ X / 7)[-1]
    for rate, words in ((0.2, f"above the limit {limit:.3g}"), (1e-6, "too small")):
        marked = mark(plain(rate).tolist(), {"learning_rate": rate})
        assert marked.correct and words in marked.advice
    assert mark(plain().tolist()).advice is None


def test_theta_in_the_datas_own_units_is_not_said_to_diverge():
    years = X + np.array([0, 2000])
    mean, deviation = years[:, 1].mean(), years[:, 1].std()
    scaled = np.c_[X[:, 0], (years[:, 1] - mean) / deviation]
    intercepts, slopes = walk(lambda t, k: t - 0.2 * grad(t, scaled)).T
    own = np.c_[intercepts - slopes * mean / deviation, slopes / deviation]
    marked = mark(own.tolist(), {"learning_rate": 0.2}, years, standardize=True)
    assert (marked.correct, marked.note_codes, marked.advice) == (True, ["convention"], None)


def test_only_every_step_is_complete():
    sparse = printed(PRINTS[-2], plain())
    answers = [mark(rows) for rows in (plain().tolist(), plain()[:2].tolist(), sparse)]
    assert [(a.correct, a.complete) for a in answers] == [
        (True, True),
        (True, False),
        (True, False),
    ]


@pytest.mark.parametrize(
    "show", [lambda i, t, j: f"Cost after step {i}: {j}", lambda i, t, j: str(2 * j)]
)
def test_costs_alone_are_not_taken_for_theta(show):
    right, wrong = (mark(printed(show, plain(rate))) for rate in (0.02, 0.04))
    assert (right.correct, right.complete, wrong.cause) == (True, False, "factor_of_two")
    assert all(each.costs_only and "These are costs" in each.message for each in (right, wrong))


def test_a_wrong_cost_beside_a_right_theta_is_pointed_out():
    for factor, codes in ((2, []), (3.3, ["wrong_cost"])):
        text = printed(lambda i, t, j, by=factor: f"theta: {t} cost: {by * j}", plain())
        assert mark(text).note_codes == codes


UNSOLVED = ("q/26656640", "in logistic regression", "issues/336", "issues/14", "issues/76")
UNSOLVED += ("q/35419882", "issues/56", "pull/79", "issues/149")
SOLVED = [question for question in questions.BUILT_FOR if not question.source.endswith(UNSOLVED)]


@pytest.mark.parametrize("question", SOLVED, ids=lambda q: q.source[-40:])
def test_public_questions(question):
    marked = vars(operations.call(LAB, "homework", question.request()))
    assert question.outcome(marked) == "named", marked["message"]


def test_the_data_comes_whole_and_without_the_held_out_rows():
    experiment = {"data": {"rows": 150_000}, "holdout": 0.2, "optimizers": [{"steps": 1}]}
    pieces, first = [], 0
    while first is not None:
        piece = operations.call(LAB, "homework/data", {"experiment": experiment, "first": first})
        pieces, first = [*pieces, piece.csv], piece.next
    x, y = np.loadtxt(io.StringIO("".join(pieces)), delimiter=",", skiprows=1).T
    best = operations.call(LAB, "runs", experiment).optimum.coefficients
    assert len(pieces) > 1 and len(x) == 120_000
    np.testing.assert_allclose(np.polyfit(x, y, 1)[::-1], best, rtol=1e-9)
