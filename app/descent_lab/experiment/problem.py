"""A problem is the part of an experiment that makes its surface: data, model, cost and penalty.

It is built once and then shared by every run on it, so nothing in it changes afterwards.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from descent_lab.engine import random
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Reader, Stream
from descent_lab.engine.descent import Descent
from descent_lab.engine.model import Model
from descent_lab.engine.named_surfaces import Surface
from descent_lab.engine.objective import Objective
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import NEVER, Plan
from descent_lab.errors import Refusal
from descent_lab.experiment.loops import choose_loop, numpy_step_time, numpy_work
from descent_lab.experiment.results import Description, Optimum, Task
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import Job

if TYPE_CHECKING:
    from descent_lab.experiment.data_problem import DataProblem

BLOW_UP = 1_000  # A cost this many times a sound path's has blown up.


class Problem(ABC):
    """A `DataProblem` fits a model to rows. A `SurfaceProblem` has none."""

    task: Task
    # `whole` has as many rows as an occasional look can afford, and `watched` a frequent one.
    whole: Objective
    watched: Objective
    held_out: Objective | None = None
    description: Description
    optimum: Optimum | None = None
    no_optimum = ""  # Why there is none, where one would be expected.
    named: Surface | None = None
    cost_name: str | None = None
    rows = 0
    y_size: float | None = None  # In regression.
    streamed = standardized = has_raw_powers = False
    has_floor = True  # J is known not to fall for ever.
    nbytes = 100_000

    def __init__(self) -> None:
        self.identity = object()  # Stands for it as a key, without keeping its rows alive.

    @property
    def model(self) -> Model:
        return self.whole.model

    @property
    def has_own_names(self) -> bool:
        """Whether a formula has named its parameters."""
        return bool(getattr(self.model, "own_names", None))

    def with_data(self) -> DataProblem:
        """This problem, for work that needs rows. A surface refuses."""
        raise Refusal("experiment.model", "This needs examples, and a surface has none.")

    def on_sample(self, size: int) -> Problem:
        """The problem cut down to at most this many of its rows."""
        return self

    def supply(self, plan: Plan, seed: Any) -> Floats | Stream | None:
        """The rows for one run to read."""
        return None

    def begin(self, plan: Plan, start: Floats, seed: int, marks: Ints) -> Job[Descent]:
        """A run that has yet to make its first step."""
        loop = yield from self.loop(plan, start, seed, numpy_work(self.watched, plan))
        return self.descent(loop, plan, start, seed, marks)

    def loop(self, plan: Plan, start: Floats, seed: int, work: float) -> Job[type[Descent]]:
        run = self.rows, self.model.effort, start.tobytes(), seed, self.signature
        return choose_loop(self.watched, plan, run, work)

    def descent(
        self, loop: type[Descent], plan: Plan, start: Floats, seed: Any, marks: Ints
    ) -> Descent:
        reader = Reader(plan, seed, self.supply(plan, seed), self.watched.at_once)
        time = self.step_time(loop, plan, start.size // self.model.size)
        return loop(self.watched, reader, start, marks, time / plan.batch)

    def step_time(self, loop: type[Descent], plan: Plan, runs: int = 1) -> float:
        """Roughly the nanoseconds that this loop takes for a step of so many runs."""
        if loop is Descent:
            return numpy_step_time(self.watched, plan, runs)
        return runs * self.step_work(plan)

    def step_work(self, plan: Plan) -> float:
        """Roughly the nanoseconds of a step in the fastest loop. A host's limit counts these."""
        hard_searches = 5 if plan.rule.searches else 1  # At a kink, each makes all of its tries.
        return hard_searches * self.step_effort(plan) + self.model.overheads[0]

    def step_effort(self, plan: Plan) -> float:
        """The nominal nanoseconds of one step. Default budgets rest on it, so it never changes."""
        model = self.model
        example = model.effort + (6 if self.task == "classes" else 0)
        step = 4 + model.size + 100 // plan.steps_per_epoch
        if plan.order != Order.as_given:
            example += 3 + model.effort
        if self.streamed:
            example += 2 * self.with_data().data.width
        if not plan.schedule.is_constant:
            step += 20
        if not plan.rule.is_plain or self.whole.l1 or plan.average_from != NEVER:
            step += 25 + 4 * model.size
        if not plan.rule.built_in or plan.alters_gradient:  # These are never compiled.
            step += 20_000
        if plan.rule.probes or plan.rule.operations:
            return numpy_step_time(self.watched, plan)
        if plan.rule.needs_hessian:
            step += 300_000
            if not model.is_linear:
                example += 2 * model.size * (5 + model.effort / 2)
            elif not self.whole.is_least_squares:
                example += 30 + model.size**2 / 8
        return plan.batch * example + step

    @property
    def signature(self) -> float:
        """A number that tells most problems of the same size apart."""
        return 0

    @property
    def point_effort(self) -> float:
        """Roughly the nanoseconds that one cost takes."""
        return 5 + self.model.effort / 2

    @abstractmethod
    def usual_start(self) -> Sequence[float] | Literal["random"]: ...

    def start_at(self, start: Sequence[float] | Literal["random"], seed: int) -> Floats:
        if start != "random":
            return np.array(start, np.float64)
        noise = random.uniform(random.stream(seed, random.START), np.arange(self.model.size))
        if self.named:
            low, high = np.transpose(self.named.window)
            return low + noise * (high - low)
        return self.model.random_start(2 * noise - 1)

    @abstractmethod
    def ceiling(self, start_cost: float) -> float:
        """A cost far beyond any that a sound path would have."""

    @abstractmethod
    def distance(self, theta: Floats) -> float | None:
        """From θ to the nearest optimum, if one is known."""

    def coefficients(self, theta: Floats) -> Floats:
        """θ in the data's own units."""
        return theta

    def thetas(self, coefficients: Floats) -> Floats:
        """The inverse of `coefficients`, for a row of them for each of many."""
        return coefficients

    @property
    def reachable_size(self) -> float:
        """The optimum's largest parameter."""
        return float(np.abs(self.optimum.theta).max()) if self.optimum else 0

    def is_estimate(self, objective: Any) -> bool:
        """Whether `whole` or `watched` comes from a sample of the rows."""
        return False

    def stable_below(self, plan: Plan) -> float | None:
        """The rate above which plain descent diverges or, on batches, has no finite variance."""
        return None

    def is_zeroed(self, start: Floats, theta: Floats) -> bool:
        """Whether the penalty has taken every weight to zero."""
        return False

    @property
    def is_badly_scaled(self) -> bool:
        """Whether the features are so far from unit size that no one rate suits every θ."""
        return False

    @property
    def has_alike_powers(self) -> bool:
        """Whether a polynomial's x is so far from zero that centring it would widen the valley."""
        return False


def strengths(experiment: Experiment) -> dict[str, Any]:
    """The penalty, as an objective takes it."""
    return {experiment.penalty.kind: experiment.penalty.strength} if experiment.penalty else {}
