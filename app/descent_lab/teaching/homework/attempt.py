"""A way to descend: the engine's own, with some of its parts swapped for a student's."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Reader, Stream
from descent_lab.engine.descend import descend
from descent_lab.engine.descent import Descent
from descent_lab.engine.plan import Plan
from descent_lab.engine.state import State
from descent_lab.experiment.loops import numpy_step_time
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.notes import Note

Cause = Literal[
    "missing_mean",
    "factor_of_two",
    "wrong_sign",
    "sequential_update",
    "missing_intercept",
    "wrong_mean",
    "wrong_rate",
    "wrong_start",
    "wrong_order",
    "wrong_penalty",
    "wrong_batch",
    "wrong_rows",
    "wrong_error",
    "wrong_gradient",
    "wrong_update",
    "wrong_rule",
    "wrong_schedule",
    "wrong_scaling",
    "sample_deviation",
    "gradient_not_reset",
    "stale_gradient",
    "no_bias_correction",
    "broadcast",
    "never_moves",
    "rounding",
    "swapped",
]
FAR = 1e150  # A path that gets this far is over.
START = np.zeros(1, np.int64)  # Marks that keep no step but the start.


@dataclass(frozen=True)
class Attempt:
    objective: Any
    plan: Plan
    start: Floats
    rows: Floats | Stream | None
    seed: int
    where: Callable[[Step], Floats] | None = None  # The θ at which the gradient is taken.
    error: Callable[[Step], Floats] | None = None  # Each example's h − y, in a linear model.
    total: Callable[[Step, Floats], Floats] | None = None  # From those errors to the gradient.
    changes: tuple[Callable[[Step, Floats], Floats], ...] = ()  # To the gradient, in order.
    penalty: Callable[[Floats], Floats] | None = None  # Its gradient, if that is not the usual.
    turns: Callable[[int], list[list[int]]] | None = None  # The groups that step t moves in turn.
    stride: float = 1  # Its steps for each one of the task.
    shown: Callable[[Floats], Floats] | None = None  # What is printed for θ.

    @staticmethod
    def right(setup: Setup, plan: Plan) -> Attempt:
        rows = setup.problem.supply(plan, setup.seed)
        return Attempt(setup.problem.watched, plan, setup.start, rows, setup.seed)

    def but(self, slips: Iterable[Slip]) -> Attempt:
        attempt = self
        for slip in slips:
            attempt = slip.apply(attempt)
        return attempt


@dataclass(frozen=True, eq=False)
class Slip:
    """One way to depart from the task. Without a `cause` it is only another convention.

    Two slips in the same `part` of the code cannot both be made.
    """

    cause: Cause | None
    words: str
    part: str
    apply: Callable[[Attempt], Attempt]
    fitted: int = 0  # How many numbers were taken from the student's rows to make it.

    @property
    def note(self) -> Note:
        """For a convention."""
        return Note("convention", f"{self.words} That is right too.")


def setting(**fields: Any) -> Callable[[Attempt], Attempt]:
    return lambda attempt: replace(attempt, **fields)


def planning(**fields: Any) -> Callable[[Attempt], Attempt]:
    return lambda attempt: replace(attempt, plan=replace(attempt.plan, **fields))


def changing(change: Callable[[Step, Floats], Floats]) -> Callable[[Attempt], Attempt]:
    return lambda attempt: replace(attempt, changes=(*attempt.changes, change))


@dataclass
class Step:
    """What a student's code has in hand when it works out a gradient."""

    attempt: Attempt
    state: State
    theta: Floats
    rows: Any
    kept: dict[str, Any] = field(default_factory=dict)  # From one step to the next.

    @property
    def t(self) -> int:
        return self.state.step + 1

    @property
    def rate(self) -> float:
        return float(self.attempt.plan.rate_at(self.t, self.attempt.seed))

    @property
    def m(self) -> int:
        plan = self.attempt.plan
        return int(plan.examples(self.t) - plan.examples(self.t - 1))

    @property
    def x(self) -> Floats:
        """The design matrix, with its column of ones."""
        return np.asarray(self.attempt.objective.model.basis(self.rows[:, :-1]))

    @property
    def y(self) -> Floats:
        return np.asarray(self.rows[:, -1])

    @property
    def h(self) -> Floats:
        return np.asarray(self.attempt.objective.model.predict(self.theta, self.rows[:, :-1]))

    def error(self, h: Any, y: Any) -> Floats:
        return np.asarray(self.attempt.objective.loss.slope(h, y))


class Tampered:
    """Stands for the objective in `descend`, and gives the attempt's gradient."""

    def __init__(self, attempt: Attempt, state: State) -> None:
        self.attempt, self.state, self.kept = attempt, state, dict[str, Any]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.attempt.objective, name)

    def gradient(self, theta: Floats, rows: Floats | None = None) -> Floats:
        attempt = self.attempt
        step = Step(attempt, self.state, theta, rows, self.kept)
        g = self._gradient(step)
        if attempt.turns:
            done, *later = attempt.turns(step.t)
            for group in later:
                moved, _ = attempt.plan.rule.step(
                    theta, g, step.rate, step.t, self.state.memory, {}
                )
                step.theta, g = theta.copy(), g.copy()
                step.theta[done] = moved[done]
                g[group], done = self._gradient(step)[group], done + group
        return g

    def _gradient(self, step: Step) -> Floats:
        attempt, objective = self.attempt, self.attempt.objective
        if attempt.where:
            step.theta = attempt.where(step)
        if attempt.error or attempt.total:
            errors = attempt.error(step) if attempt.error else step.error(step.h, step.y)
            g = attempt.total(step, errors) if attempt.total else errors @ step.x / len(errors)
            g = objective.loss.weight * g
        else:
            g = objective.slope(step.theta, step.rows)
        for change in attempt.changes:
            g = change(step, g)
        if attempt.penalty:
            g = g + attempt.penalty(step.theta)
        elif objective.l2:
            g = g + objective.l2 * objective.penalized * step.theta
        return np.asarray(g)


class Budget:
    """Nominal nanoseconds, so that the same homework gets the same answer on any machine."""

    def __init__(self, left: float) -> None:
        self.left = left

    def spend(self, time: float) -> bool:
        """Whether there is that much. Nothing may take more than half of what is left."""
        if time > self.left / 2:
            return False
        self.left -= time
        return True


class Trial:
    """An attempt's path, which is made only as far as it is asked for."""

    OVERHEAD = 100_000.0  # Nanoseconds to set a path up and compare it, besides its steps.

    def __init__(self, attempt: Attempt, budget: Budget) -> None:
        self.attempt, self.budget = attempt, budget
        plan, objective = attempt.plan, attempt.objective
        self._state = State.at(attempt.start, plan)
        reader = Reader(plan, attempt.seed, attempt.rows, objective.at_once)
        tampered: Any = Tampered(attempt, self._state)
        self._steps = descend(tampered, plan, self._state, reader)
        self._step_time = numpy_step_time(objective, plan) * (3 if attempt.turns else 1)
        self._thetas = [attempt.start]

    def at(self, steps: Ints) -> Job[Floats | None]:
        """θ at each of these steps, unless the last is out of reach."""
        attempt, state, thetas = self.attempt, self._state, self._thetas
        own = steps if attempt.stride == 1 else np.ceil(steps * attempt.stride - 1e-9).astype(int)
        time = self.OVERHEAD
        if own[-1] > state.step:
            time += (int(own[-1]) - state.step) * self._step_time
        if own[-1] > attempt.plan.steps or not self.budget.spend(time):
            return None
        while state.step < own[-1]:
            try:
                with np.errstate(all="ignore"):
                    next(self._steps)
            except ArithmeticError:  # Python's own floats raise where NumPy's give infinity.
                self._step_time = np.inf
                return None
            if state.step == len(thetas):
                if np.shape(state.theta) != attempt.start.shape:  # A typo may leave one number.
                    state.theta = state.theta + np.zeros_like(attempt.start)
                averaged = state.step >= attempt.plan.average_from
                thetas.append(state.average if averaged else state.theta)
            yield None
        path = np.array([thetas[step] for step in own])
        return np.array([attempt.shown(theta) for theta in path]) if attempt.shown else path


def run_task(setup: Setup, plan: Plan, steps: int, marks: Ints = START) -> Job[Descent]:
    """The task's own descent, after at most this many steps. It may be compiled."""
    problem = setup.problem
    work = steps * numpy_step_time(problem.watched, plan)
    loop = yield from problem.loop(plan, setup.start, setup.seed, work)
    descent = problem.descent(loop, plan, setup.start, setup.seed, marks)
    yield from descent.go_to(steps)
    return descent


def right_path(setup: Setup, plan: Plan, steps: Ints) -> Job[tuple[Ints, Floats]]:
    """Those of these steps, from 0, that the task gets to, and θ at each."""
    endless = replace(plan, tolerance=0, escape=FAR)
    descent = yield from run_task(setup, endless, int(steps[-1]), steps)
    return steps[: descent.marked], descent.trace[: descent.marked]
