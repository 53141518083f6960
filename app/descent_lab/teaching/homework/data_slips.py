"""The usual ways to give right code the wrong rows, scaling, start or penalty."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import Plan, batching
from descent_lab.experiment.problem import Problem
from descent_lab.teaching.homework.attempt import Attempt, Cause, Slip, planning, setting

MOST_CELLS = 200_000  # Larger data is not copied to try a scaling.
AS_GIVEN = "You read the rows as they are given, but this optimizer has another order."


def other_start(start: Floats, fitted: int = 0) -> Slip:
    shown = ", ".join(f"{value:.4g}" for value in start[:4]) + (", …" if len(start) > 4 else "")
    words = f"You begin at ({shown}), and the task has another start."
    return Slip("wrong_start", words, "start", setting(start=np.array(start, float)), fitted)


def start_slips(start: Floats) -> Iterator[Slip]:
    for value in (0.0, 1.0):
        if (start != value).any():
            yield other_start(np.full(len(start), value))


def batch_slips(problem: Problem, plan: Plan) -> Iterator[Slip]:
    rows = problem.rows
    if plan.order != Order.as_given:
        given = planning(order=Order.as_given, epoch_rows=max(rows, 1))
        yield Slip("wrong_order", AS_GIVEN, "batch", given)
    if rows < 2 or plan.rule.needs_hessian:
        return

    def batches(size: int, stride: float, words: str) -> Slip:
        batch, epoch_rows, order = batching(rows, size, Order.as_given)
        steps = int(plan.steps * max(stride, 1))
        planned = planning(batch=batch, epoch_rows=epoch_rows, order=order, steps=steps)
        return Slip("wrong_batch", words, "batch", lambda a: replace(planned(a), stride=stride))

    wanted = "all the rows" if plan.batch == rows else f"{plan.batch:,} rows"
    if plan.batch > 1:
        words = (
            "You update θ after every row, which is SGD. This optimizer averages the gradient over "
            f"{wanted}, and then updates once."
        )
        yield batches(1, rows / plan.steps_per_epoch, words)
        yield batches(1, 1, words)
    if plan.batch < rows:
        words = f"Each of your steps reads all the rows, and this optimizer's reads {plan.batch:,}."
        yield batches(rows, 1, words)
        yield batches(rows, 1 / plan.steps_per_epoch, words)


def row_slips(problem: Problem, plan: Plan) -> Iterator[Slip]:
    if problem.rows < 2 or problem.streamed:
        return

    def reading(words: str, some: slice, mean: bool) -> Slip:
        def apply(attempt: Attempt) -> Attempt:
            assert isinstance(attempt.rows, np.ndarray)
            rows = attempt.rows[some]
            batch = min(attempt.plan.batch, len(rows))
            share = 1 if mean else batch / attempt.plan.batch
            changes = (*attempt.changes, lambda step, g: share * g)
            fewer = replace(attempt.plan, batch=batch, epoch_rows=len(rows))
            return replace(attempt, rows=rows, plan=fewer, changes=changes)

        return Slip("wrong_rows", words, "batch", apply)

    bounds, size = "Check the loop's bounds.", problem.model.size
    parts = {
        "Only the last example counts. Add to the sum with +=, inside the loop.": slice(-1, None),
        "Only the first example counts. Check the index, and any early return.": slice(1),
        f"You skip the first example. {bounds}": slice(1, None),
        f"You skip the last example. {bounds}": slice(-1),
    }
    if 1 < size < problem.rows:
        parts[f"You read only {size} examples, one for each parameter. {bounds}"] = slice(size)
    if 1 < plan.batch < problem.rows:
        parts["Every step reads the first batch. Move on to the next."] = slice(plan.batch)
    for words, some in parts.items():
        yield reading(words, some, mean=False)
        if plan.batch > 1:
            yield reading(words, some, mean=True)


def scaling_slips(problem: Problem) -> Iterator[Slip]:
    if problem.rows < 2 or problem.streamed or problem.with_data().data.rows.size > MOST_CELLS:
        return
    data = problem.with_data().data
    x, y = (data.rows * data.scaling.scale + data.scaling.centre)[:, :-1], data.rows[:, -1]

    def given(cause: Cause, words: str, x: Floats, y: Floats = y) -> Slip:
        return Slip(cause, words, "batch rows", setting(rows=np.column_stack([x, y])))

    def over(top: Floats, bottom: Any) -> Floats:
        return np.asarray(top / np.where(bottom, bottom, 1))

    centred = x - x.mean(axis=0)
    scalings: dict[str, Callable[[Floats], Floats]] = {
        "standardize x": lambda v: over(v - v.mean(axis=0), v.std(axis=0)),
        "scale x to lie between 0 and 1": lambda v: over(v - v.min(axis=0), np.ptp(v, axis=0)),
        "divide x by its range": lambda v: over(v - v.mean(axis=0), np.ptp(v, axis=0)),
        "divide x by its largest value": lambda v: over(v, np.abs(v).max(axis=0)),
        "standardize x with n − 1": lambda v: over(v - v.mean(axis=0), v.std(axis=0, ddof=1)),
    }
    if problem.standardized:
        task = "This task subtracts each column's mean and divides by its np.std."
        words = (
            "You scale x by the sample deviation, which divides by n − 1, as pandas and Octave do. "
            "This task divides by n: use np.std(x), or ddof=0."
        )
        by_sample = over(centred if problem.model.can_centre else x, x.std(axis=0, ddof=1))
        yield given("sample_deviation", words, by_sample)
        others = {
            "You use x as it is.": x,
            "You centre x, and do not scale it.": centred,
            "You scale x, and do not centre it.": over(x, x.std(axis=0)),
            "You divide x by its variance.": over(centred, x.var(axis=0)),
            "A bracket is missing: you have x − mean / std.": x - over(x - centred, x.std(axis=0)),
            "You scale all the columns together.": over(x - x.mean(), x.std()),
        }
    else:
        task, others = "This task uses x as it is.", {}
    for name, scale in scalings.items():
        yield given("wrong_scaling", f"You {name}. {task}", scale(x))
        if problem.task == "regression":
            words = f"You {name}, and y too. {task} It leaves y alone."
            yield given("wrong_scaling", words, scale(x), scale(y))
    for words, scaled in others.items():
        yield given("wrong_scaling", f"{words} {task}", scaled)
    if x.shape[1] == 1 and problem.task == "regression":
        words = "x and y have changed places: you predict x from y."
        yield given("swapped", words, y[:, None], data.rows[:, 0])


def penalty(words: str, fitted: int = 0, **fields: Any) -> Slip:
    def apply(attempt: Attempt) -> Attempt:
        return replace(attempt, objective=replace(attempt.objective, **fields))

    return Slip("wrong_penalty", words, " ".join(fields), apply, fitted)


def penalty_slips(problem: Problem, plan: Plan) -> Iterator[Slip]:
    l1, l2 = problem.watched.l1, problem.watched.l2
    if not (l1 or l2):
        return
    yield penalty("Your gradient leaves the penalty out.", l1=0, l2=0)
    model = copy(problem.model)
    model.penalized = np.ones(model.size)
    yield penalty("The penalty should leave the intercept alone.", model=model)
    for words, factor in (
        ("You divide the penalty by m, and this task does not.", 1 / plan.batch),
        ("You add the penalty once for each example.", plan.batch),
        ("Your penalty's gradient is twice the right one.", 2),
        ("Your penalty has the wrong sign, so it makes θ grow.", -1),
    ):
        yield penalty(words, l1=l1 * factor, l2=l2 * factor)
    weights = problem.model.penalized
    terms: dict[str, Callable[[Floats], Any]] = {
        "You add λ times the sum of θ to every parameter's gradient.": lambda t: t.sum(),
        "You add the weights' penalty to θ0's gradient too.": lambda t: t @ weights,
        "You add λ itself to θ0's gradient.": lambda t: np.where(weights, t, 1),
        "You add λ without θ.": lambda t: weights,
        "You add λθ², which is the penalty and not its gradient.": lambda t: weights * t**2,
        "Your penalty is L1, and this one is L2.": lambda t: weights * np.sign(t),
        "You penalize the intercept too.": lambda t: t,
    }
    for words, term in terms.items() if l2 else ():
        for more, strength in (("", l2), (" You also divide λ by m.", l2 / plan.batch)):
            yield _other_term(f"{words}{more} Add λθj for each weight alone.", term, strength)


def _other_term(words: str, term: Callable[[Floats], Any], strength: float) -> Slip:
    def apply(attempt: Attempt) -> Attempt:
        return replace(attempt, objective=replace(attempt.objective, l2=0), penalty=added)

    def added(theta: Floats) -> Any:
        return strength * term(theta)

    return Slip("wrong_penalty", words, "l1 l2", apply)
