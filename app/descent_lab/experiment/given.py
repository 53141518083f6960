"""A path that was made elsewhere. It has a plan and a descent of its own, which only read it out.

So a run measures, streams and draws it as it does any other. Whatever needs the path's rule asks
`seen_by` (analysis/shared.py), which refuses.
"""

from dataclasses import dataclass, field

import numpy as np

from descent_lab import bounds
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Reader
from descent_lab.engine.descent import SPENT, Descent, thinned_steps
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import NEVER, Plan, batching
from descent_lab.errors import Refusal
from descent_lab.experiment.problem import Problem
from descent_lab.experiment.spec import GivenPath

LABEL = "Mine"
UNKNOWN = ("batch_cost", "rate", "seconds")  # The columns that its iterates cannot tell.


@dataclass(frozen=True, kw_only=True)
class GivenPlan(Plan):
    """It has the points that a trace keeps. Its rule and its rate mean nothing."""

    iterates: Floats = field(compare=False)
    step_numbers: Ints = field(compare=False)
    true_costs: Floats | None = field(compare=False)
    standardized: bool
    counts_examples: bool
    lost_at: int | None  # The step of the first iterate that is no number, or too large a one.

    @property
    def is_plain(self) -> bool:
        return False


def usable_rows(iterates: Floats) -> int:
    """How many come before the first that is NaN or has left for infinity."""
    return int(np.append((np.abs(iterates) <= bounds.VALUE).all(axis=1), False).argmin())


def kept_rows(iterates: Floats, points: int) -> Ints:
    """Thins them as a trace is thinned. The first unusable one is kept too, to end the path."""
    usable = usable_rows(iterates)
    kept = thinned_steps(usable - 1, points) if usable else np.arange(0)
    return kept if usable == len(iterates) else np.append(kept, usable)


def first_theta(given: GivenPath, problem: Problem, place: str) -> Floats:
    first, size = np.array(given.iterates[:1], np.float64), problem.model.size
    if (width := first.shape[1]) != size:
        has = f"Each iterate of “{given.label or LABEL}” has {width:,} number{'s' * (width > 1)}"
        message = f"{has}, but the model has {size:,} parameter{'s' * (size > 1)}."
        raise Refusal(f"{place}.iterates", message)
    return np.asarray((first if given.standardized else problem.thetas(first))[0])


def given_plan(given: GivenPath, problem: Problem, points: int) -> GivenPlan:
    iterates = np.array(given.iterates, np.float64)
    numbers = np.array(given.step_numbers or range(len(iterates)), np.int64)
    kept, usable = kept_rows(iterates, points), usable_rows(iterates)
    kept = kept[kept < usable]
    return GivenPlan(
        *batching(max(problem.rows, 1), given.batch_size or "all", Order.as_given),
        rate=0,
        steps=int(numbers[kept[-1]]),
        iterates=iterates[kept],
        step_numbers=numbers[kept],
        true_costs=np.array(given.true_costs, np.float64)[kept] if given.true_costs else None,
        standardized=given.standardized,
        counts_examples=given.batch_size is not None or not problem.rows,
        lost_at=int(numbers[usable]) if usable < len(iterates) else None,
    )


class Retraced(Descent):
    """Moves along the given points. It reads no examples, so it never holds other paths back."""

    plan: GivenPlan

    def __init__(self, problem: Problem, plan: GivenPlan) -> None:
        self.problem, self.plan, self.reader = problem, plan, Reader(plan, 0, None, 1)
        self.marks, self.marked = np.append(plan.step_numbers, np.int64(NEVER)), 0
        self.trace = np.empty_like(plan.iterates)
        self.running, self.status, self.read = True, np.array(SPENT), 0
        self.examples_per_slice = self.most_per_slice = NEVER

    @property
    def step(self) -> int:
        return int(self.marks[max(self.marked - 1, 0)])

    @property
    def theta(self) -> Floats:
        return np.asarray(self.trace[self.marked - 1])

    def advance(self, examples: int, until: int = NEVER) -> None:
        plan = self.plan
        new = slice(self.marked, int(np.searchsorted(plan.step_numbers, until, "right")))
        given = plan.iterates[new]
        self.trace[new] = given if plan.standardized else self.problem.thetas(given)
        self.marked, self.running = new.stop, new.stop < len(plan.iterates)
        self.examples_per_slice = NEVER


def own_columns(plan: Plan, steps: Ints) -> dict[str, Floats | None]:
    """Where the trace of a given path differs from others', at these steps."""
    if not isinstance(plan, GivenPlan):
        return {}
    columns: dict[str, Floats | None] = {} if plan.counts_examples else {"examples": None}
    if plan.true_costs is not None:
        columns["true_cost"] = plan.true_costs[np.searchsorted(plan.step_numbers, steps)]
    return columns
