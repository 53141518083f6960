"""Steps, explained: what each one read, its arithmetic, and what it did to J."""

from collections.abc import Generator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from descent_lab.analysis import budgets
from descent_lab.analysis.replay import replay_to, save
from descent_lab.analysis.shared import seen_by, went_up
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Batch as Examples
from descent_lab.engine.descent import Descent
from descent_lab.engine.gradients import adjusted
from descent_lab.engine.objective import MeanLoss
from descent_lab.engine.state import State
from descent_lab.errors import Refusal
from descent_lab.experiment.data_problem import DataProblem
from descent_lab.experiment.results import Counts, Matrix, Vector
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import SLICE, Job, paced

LISTED = 32  # Examples of one batch.
VALLEY_ROWS = 256  # Stand in for a larger batch, where its cost is drawn.
PYTHON_EFFORT = 200_000  # Nanoseconds to explain even the smallest step.


@dataclass
class Batch:
    """What a step read. The lists have its first few examples, unless it read every row."""

    size: int
    index: Counts | None  # Row numbers from 0. Streamed data has none.
    x: Matrix  # In the data's own units.
    y: Vector
    prediction: Vector  # Before the step: h(x), or a probability.
    # For one example of a linear or logistic model, its gradient is `error` times its `basis`.
    error: Vector
    basis: Matrix | None
    cost_before: float | None  # Of the whole batch, if it is all listed.
    cost_after: float | None
    # Of each class, if each has an output. `prediction` and `error` are then the own class's.
    probabilities: Matrix | None = None


@dataclass
class Parts:
    """They add up to the step. `fresh` is the step that the rule would make with no momentum."""

    carried: Vector
    fresh: Vector


@dataclass
class Step:
    """With plain descent, `after` = `before` − `learning_rate` × `gradient`."""

    step: int
    examples: int
    learning_rate: float
    before: Vector
    gradient: Vector  # The batch's mean, with any penalty, noise and clipping.
    after: Vector
    theta: Vector  # What the trace has: `after`, or its running average.
    cost_before: float
    cost: float
    held_out_cost: float | None
    uphill: bool
    batch: Batch | None  # Null on a surface.
    parts: Parts | None  # Null for plain descent.


@dataclass
class Steps:
    """Fewer than were asked for if the path ends, or if more would not be quick."""

    steps: list[Step]
    estimate: bool  # J comes from a sample.


def explain(setup: Setup, optimizer: int, first: int, count: int) -> Job[Steps]:
    setup, plan = seen_by(setup, optimizer)
    problem = setup.problem
    each = PYTHON_EFFORT + 3 * problem.step_effort(plan) + 2 * problem.point_effort
    listed = 0 if plan.reads_everything or not problem.rows else min(plan.batch, LISTED)
    numbers = 6 * problem.model.size + 3 * listed * (
        problem.with_data().data.width if listed else 0
    )
    count = max(1, min(count, int(20 * SLICE / each), budgets.EXPLAINED_NUMBERS // numbers))
    descent, steps = (yield from replay_to(setup, plan, first, "first")), list[Step]()
    while len(steps) < count and descent.running:
        steps.append((yield from paced(next_step(setup, descent))))
        if len(steps) % max(1, int(SLICE / each)) == 0:
            yield None
    save(setup, descent)
    return Steps(steps, problem.is_estimate(problem.watched))


def rate_at(setup: Setup, optimizer: int, step: int) -> float:
    plan = seen_by(setup, optimizer)[1]
    if step > plan.steps:
        raise Refusal("step", f"This path has at most {plan.steps:,} steps.")
    with np.errstate(over="ignore"):
        return float(plan.rate_at(step, setup.seed))


def batch_objective(setup: Setup, optimizer: int, step: int) -> Job[tuple[MeanLoss, bool]]:
    """The cost of the examples that one step reads, and whether it has only the first of them."""
    watched = setup.problem.with_data().watched
    descent = yield from replay_to(*seen_by(setup, optimizer), step, "step")
    examples = descent.reader.batch(step)
    rows, _ = first_rows(examples, VALLEY_ROWS)
    return watched.over(rows), examples.last - examples.first > len(rows)


def next_step(setup: Setup, descent: Descent) -> Job[Step]:
    """Work the next step's gradient out from the rows that it will read, and then make it."""
    problem, objective, plan = setup.problem, descent.objective, descent.plan
    cost_before = objective.costs(descent.theta[None])
    # The compiled loop changes its state in place. Only `parts` needs the memory, for momentum.
    before = deepcopy(descent.state if plan.rule.momentum else replace(descent.state, memory={}))
    t, examples = before.step + 1, descent.reader.batch(before.step + 1)
    listed = first_rows(examples, 0 if plan.reads_everything else LISTED) if problem.rows else None
    g = yield from quietly(examples.mean(objective.gradient, before.theta))
    yield from descent.go_to(t)

    with np.errstate(all="ignore"):
        g = adjusted(g, before.theta, objective, plan, setup.seed, t)
        rate, cost = float(descent.rates(now := np.array([t]))[0]), objective.cost(descent.theta)
        ends = np.array([before.theta, descent.state.theta])
        return Step(
            step=t,
            examples=int(descent.examples(now)[0]),
            learning_rate=rate,
            before=ends[0],
            gradient=g,
            after=ends[1],
            theta=descent.theta.copy(),
            cost_before=float(cost_before[0]),
            cost=cost,
            held_out_cost=problem.held_out.cost(descent.theta) if problem.held_out else None,
            uphill=bool(went_up(setup, cost_before, np.array(cost))[0]),
            batch=listed and describe(problem.with_data(), examples, *listed, ends),
            parts=None if plan.rule.is_plain else parts(descent, before, g, rate),
        )


def quietly(work: Generator[int, None, Floats]) -> Job[Floats]:
    """The engine's own pauses as a job's, with no warnings about a path that is diverging."""
    while True:
        try:
            with np.errstate(all="ignore"):
                next(work)
        except StopIteration as end:
            return end.value
        yield None


def first_rows(examples: Examples, count: int) -> tuple[Floats, Ints]:
    """Up to this many of a batch's rows, and their numbers."""
    last = min(examples.last, examples.first + max(count, 1))
    rows, numbers = zip(*replace(examples, last=last).parts(), strict=True)
    return np.vstack(rows)[:count], np.concatenate(numbers, dtype=np.int64)[:count]


def describe(
    problem: DataProblem, examples: Examples, rows: Floats, index: Ints, ends: Floats
) -> Batch:
    data, objective, size = problem.data, problem.watched.over(rows), examples.last - examples.first
    h, y, loss = objective.outputs(rows, ends[0]), rows[:, -1].copy(), objective.loss
    costs = objective.costs(ends).tolist() if len(rows) == size else [None, None]
    numbers = None if data.streamed else data.row_numbers(index)
    error, basis = loss.weight * loss.slope(h, y), problem.model.basis(rows[:, :-1])
    x, prediction, probabilities = data.own_units(rows), loss.prediction(h), None
    if problem.model.outputs > 1:
        own, probabilities = (np.arange(len(y)), y.astype(int)), prediction
        prediction, error = prediction[own], error[own]
    return Batch(size, numbers, x, y, prediction, error, basis, costs[0], costs[1], probabilities)


def parts(descent: Descent, before: State, g: Floats, rate: float) -> Parts:
    """Take the step again with the rule's momentum wiped."""
    rule, move = descent.plan.rule, descent.state.theta - before.theta
    if not (rule.momentum and before.memory[rule.momentum].any()):
        return Parts(np.zeros_like(move), move)
    memory = before.memory | {rule.momentum: np.zeros_like(move)}
    fresh = rule.step(before.theta, g, rate, descent.step, memory, {})[0] - before.theta
    return Parts(move - fresh, fresh)
