"""Each path beside the exact answer, and beside what scikit-learn really gives."""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from descent_lab.analysis import budgets
from descent_lab.engine.arrays import Floats
from descent_lab.engine.objective import MeanLoss
from descent_lab.experiment.results import Vector
from descent_lab.experiment.run import run
from descent_lab.experiment.scores import measure
from descent_lab.experiment.setup import Setup
from descent_lab.fields import Limited, Strict
from descent_lab.jobs import Job
from descent_lab.notes import Note, Noted

# A fit cannot be stopped, so its rows are cut until even `max_iter` passes take a few seconds.
FIT_EFFORT = 6_000_000_000


class ScikitLearn(Strict):
    """Arguments for scikit-learn's estimator. Omitted ones keep its own defaults."""

    max_iter: Annotated[int, Field(ge=1), Limited("COMPARED_PASSES")] = 1_000
    tol: float | None = Field(1e-3, ge=0)
    fit_intercept: bool = Field(True, description="If false, an intercept is a column of ones.")


@dataclass
class Entry:
    """`cost` is the experiment's J, and `distance` is in the coordinates that are optimized."""

    label: str
    source: Literal["path", "exact", "scikit-learn"]
    stopped_because: str
    theta: Vector | None = None
    coefficients: Vector | None = None
    cost: float | None = None
    distance: float | None = None
    steps: int | None = None
    examples: int | None = None
    call: str | None = None


@dataclass
class Term:
    term: str
    meaning: str


@dataclass
class Comparison(Noted):
    rows: int  # That scikit-learn was given.
    sampled: bool
    names: list[str]
    entries: list[Entry]
    glossary: list[Term]


GLOSSARY = [
    Term(
        "alpha",
        "The strength of a ridge penalty, 0.0001 by default. It is not the learning rate, which is "
        "eta0. With penalty=None the cost is the plain one.",
    ),
    Term(
        "tol",
        "Watches the loss, and not the step: the fit stops once five passes in a row have failed "
        "to lower the loss by this much.",
    ),
    Term("max_iter", "The most passes over the data. It counts epochs, and not steps."),
]
SOFTMAX_GLOSSARY = [
    Term(
        "solver",
        "SGDClassifier fits each class against the rest, which is another model. The solver saga "
        "fits softmax itself, one example at a time, and remembers each one's last gradient.",
    ),
    Term("C", "One over the penalty's strength times the number of rows. It is 1 by default."),
    Term("tol", "The fit stops once a pass changes no weight by this share of the largest."),
    GLOSSARY[-1],
]
LOSS_ARGUMENTS: dict[str | None, dict[str, Any]] = {
    "log_loss": {"loss": "log_loss"},
    "hinge": {"loss": "hinge"},
    "huber": {"loss": "huber", "epsilon": 1.0},
    "absolute": {"loss": "epsilon_insensitive", "epsilon": 0.0},
}


def compare(setup: Setup, options: ScikitLearn) -> Job[Comparison]:
    problem = setup.problem
    result = yield from run(setup)
    entries = [
        Entry(
            path.label,
            "path",
            path.message,
            path.theta,
            path.coefficients,
            path.cost,
            setup.problem.distance(path.theta),
            path.steps,
            path.examples,
        )
        for path in result.paths
    ]
    if best := problem.optimum:
        entries.append(Entry(*_exact(setup), best.theta, best.coefficients, best.cost, 0.0))
    names, notes = problem.description.parameters, list(problem.description.notes)
    if obstacle := _obstacle(setup):
        return Comparison(problem.rows, False, names, entries, [], notes=[*notes, obstacle])

    affordable = FIT_EFFORT // (options.max_iter * (50 + 4 * problem.model.size))
    rows = problem.with_data().data.sample(min(budgets.COMPARED_ROWS, affordable))
    for name, penalty in _penalties(setup, len(rows)).items():
        entries.append((yield from _fit(setup, rows, options, name, penalty)))
        yield None
    if problem.model.intercept and not options.fit_intercept and setup.experiment.penalty:
        words = "scikit-learn penalizes a column of ones, though J leaves the intercept free."
        notes.append(Note("intercept_penalized", words))
    glossary = GLOSSARY if problem.model.outputs == 1 else SOFTMAX_GLOSSARY
    sampled = len(rows) < problem.rows
    if sampled:
        words = f"scikit-learn was given a sample: {len(rows):,} of {problem.rows:,} rows."
        notes.append(Note("sampled", words))
    if problem.standardized:
        words = "X is standardized, as for the paths. Coefficients are in the data's units."
        notes.append(Note("standardized", words))
    return Comparison(len(rows), sampled, names, entries, glossary, notes=notes)


def _obstacle(setup: Setup) -> Note | None:
    """Why there are no fits by scikit-learn."""
    if not setup.problem.model.is_linear:
        words = "scikit-learn's SGD estimators fit only linear and logistic models."
        return Note("not_linear", words)
    if not find_spec("sklearn"):
        words = "scikit-learn does not run in a browser. For its fits, use “descent-lab serve”."
        return Note("no_scikit_learn", words)
    return None


def _exact(setup: Setup) -> tuple[str, Literal["exact"], str]:
    problem = setup.problem
    label, how = "Exact optimum", "Solved to full precision, without gradient descent."
    if problem.whole.is_least_squares and not problem.whole.l1:
        label, how = "Normal equations", "Solved directly, with no steps."
    if problem.optimum and problem.optimum.estimate:
        label, how = f"{label} (estimate)", "Worked out without reading every row."
    return label, "exact", how


def _penalties(setup: Setup, rows: int) -> dict[str, dict[str, Any]]:
    """The arguments for each fit, by its name."""
    objective = setup.problem.with_data().whole
    if objective.model.outputs > 1:
        return _softmax_penalties(objective, rows)
    if not (objective.l1 or objective.l2):
        return {"default penalty": {}, "penalty=None": {"penalty": None}}
    # Its loss has the half, so beside the MSE the same penalty is half as strong.
    alpha = (objective.l1 or objective.l2) / objective.loss.weight
    return {"same penalty": {"penalty": "l1" if objective.l1 else "l2", "alpha": alpha}}


def _softmax_penalties(objective: MeanLoss, rows: int) -> dict[str, dict[str, Any]]:
    from sklearn.linear_model import LogisticRegression

    by_name = LogisticRegression().get_params().get("penalty") == "l2"  # Before version 1.8.
    if objective.l1:
        l1 = {"penalty": "l1"} if by_name else {"l1_ratio": 1}
        return {"same penalty": l1 | {"C": 1 / (rows * objective.l1)}}
    if objective.l2:
        # For two classes it fits one set of weights, of which each class here has a half.
        halves = 2 if objective.model.outputs == 2 else 1
        return {"same penalty": {"C": halves / (rows * objective.l2)}}
    return {"default penalty": {}, "next to no penalty": {"C": 1e12}}


def _fitted_theta(fit: Any, has_intercept: bool, outputs: int) -> Floats:
    weights = np.atleast_2d(fit.coef_).T
    table = np.vstack([fit.intercept_, weights]) if has_intercept else weights
    return np.outer(table, [-0.5, 0.5]).ravel() if outputs == 2 else table.ravel()


def _fit(
    setup: Setup, rows: Floats, options: ScikitLearn, name: str, penalty: dict[str, Any]
) -> Job[Entry]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor

    problem, model = setup.problem.with_data(), setup.problem.model
    estimator = SGDClassifier if problem.task == "classes" else SGDRegressor
    own_intercept = model.intercept and options.fit_intercept
    arguments = LOSS_ARGUMENTS.get(problem.cost_name, {}) | penalty
    if model.outputs > 1:
        estimator, arguments = LogisticRegression, {"solver": "saga"} | penalty
    arguments |= {} if own_intercept else {"fit_intercept": False}
    arguments |= options.model_dump(exclude_defaults=model.outputs == 1, exclude={"fit_intercept"})
    if model.outputs > 1:
        arguments["tol"] = options.tol or 0.0
    arguments["random_state"] = setup.seed % 2**32
    x: Any = rows[:, :-1] if own_intercept else model.basis(rows[:, :-1])

    written = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
    with_ones = "X_with_ones" if x.shape[1] == rows.shape[1] else "X"
    call = f"{estimator.__name__}({written}).fit({with_ones}, y)"
    label = f"{estimator.__name__}, {name}"
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fit = estimator(**arguments).fit(x, rows[:, -1])  # The entry says why it stopped.
    except ValueError as error:  # It overflows on unscaled data, for one.
        return Entry(label, "scikit-learn", f"It failed: {error}", call=call)

    if model.outputs > 1 and len(fit.classes_) < model.outputs:
        return Entry(label, "scikit-learn", "Its rows lack one of the classes.", call=call)
    theta, passes = _fitted_theta(fit, own_intercept, model.outputs), int(np.max(fit.n_iter_))
    cost, examples = problem.whole.cost(theta), passes * len(rows)
    if not problem.whole.is_least_squares:
        cost, _ = yield from measure(problem.whole, theta, [problem.data.rows])
    why = f"After {passes:,} passes, the last five had not lowered the loss by tol."
    if model.outputs > 1:
        why = f"After {passes:,} passes, the last had changed the weights by less than tol."
    if passes == options.max_iter:
        why = f"It reached max_iter, {passes:,} passes."
    if cost > problem.whole.cost(np.zeros(model.size)):
        cause = (
            "needs standardized features" if problem.is_badly_scaled else "is too high to settle"
        )
        why += f" It ended worse than it began: its rate {cause}."
    coefficients, distance = problem.coefficients(theta), setup.problem.distance(theta)
    return Entry(
        label, "scikit-learn", why, theta, coefficients, cost, distance, examples, examples, call
    )
