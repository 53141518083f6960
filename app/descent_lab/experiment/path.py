"""A descent that is being watched: it gathers a trace, with the cost at each of its points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.descent import Descent, thinned_steps
from descent_lab.engine.plan import NEVER, Plan
from descent_lab.engine.surfaces import FunctionSurface
from descent_lab.experiment.columns import Columns, efforts
from descent_lab.experiment.given import GivenPlan, own_columns
from descent_lab.experiment.results import Trace
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import SLICE, Job

TRIAL_EFFORT = 30_000_000  # Nanoseconds.


def kept_steps(setup: Setup, plan: Plan) -> Job[Ints]:
    """The steps in a trace. A short trial tells whether a tolerance ends it before it is full."""
    most = setup.max_points - 1
    is_quick = most * setup.problem.step_effort(plan) < TRIAL_EFFORT
    if plan.tolerance and plan.steps > most and is_quick:
        trial = yield from setup.begin(plan, np.arange(1))
        yield from trial.go_to(most)
        if not trial.running:
            return np.arange(setup.max_points)
    return thinned_steps(plan.steps, setup.max_points)


def start_alone(setup: Setup, plan: Plan) -> Trace:
    """The trace of a path that has yet to make a step."""
    theta, held_out = setup.start[None].copy(), setup.problem.held_out
    step = plan.step_numbers[:1] if isinstance(plan, GivenPlan) else np.zeros(1, np.int64)
    columns: dict[str, Any] = {"step": step, "examples": plan.examples(step), "theta": theta}
    columns |= {"cost": np.array([setup.start_cost])}
    columns |= {"held_out_cost": held_out and held_out.costs(theta)}
    columns |= {name: np.full(1, np.nan) for name in setup.experiment.record}
    return Trace(**columns | own_columns(plan, step))


class Path:
    """`setup` has this path's own start. A trial leaves out the columns to `record`."""

    def __init__(self, setup: Setup, descent: Descent, record: Sequence[str] = ()) -> None:
        self.setup, self.descent, self.plan = setup, descent, descent.plan
        problem, self.columns = setup.problem, Columns(record, setup.problem, descent)
        step_effort, point_effort = efforts(record, problem, self.plan)
        self.points_per_slice = max(1, int(SLICE / (problem.point_effort + point_effort)))
        if step_effort:
            most = min(max(1, int(SLICE / step_effort * self.plan.batch)), descent.most_per_slice)
            descent.examples_per_slice = descent.most_per_slice = most
        if not self.plan.rule.stacks or isinstance(problem.watched, FunctionSurface):
            descent.examples_per_slice = 1  # A user's function may be slow. Slices grow if not.
        self.pieces: list[Trace] = []
        self.measured = 0  # How many of the descent's marks are in the pieces.
        self.undefined: Trace | None = None  # The first point at which J had no value.

    @property
    def ended(self) -> bool:
        return self.undefined is not None or not self.descent.running

    @property
    def is_complete(self) -> bool:
        """Whether its trace has reached its end, which Ctrl-C can come just before."""
        if not (self.ended and self.pieces):
            return False
        return self.undefined is not None or self.pieces[-1].step[-1] == self.descent.step

    @property
    def trace(self) -> Trace:
        return Trace.join(self.pieces)

    def next_piece(self, examples: int, until: int = NEVER) -> Trace | None:
        """Advance, and return the points that this adds to the trace."""
        descent, marks = self.descent, self.descent.marks
        affordable = marks[min(self.measured + self.points_per_slice, len(marks) - 1)]
        descent.advance(examples, min(int(affordable), until))
        new = slice(self.measured, descent.marked)
        steps, thetas, self.measured = marks[new], descent.trace[new], descent.marked
        if not descent.running and marks[descent.marked - 1] != descent.step:
            steps, thetas = np.append(steps, descent.step), np.vstack([thetas, descent.theta])

        recorded = self.columns.at(steps, thetas)
        piece = self._measure(steps, thetas, recorded) if len(steps) else None
        if piece:
            self.pieces.append(piece)
        if self.ended:
            descent.reader.rows = None  # Frees streamed blocks while other paths go on.
        return piece

    def _measure(self, steps: Ints, thetas: Floats, recorded: dict[str, Floats]) -> Trace | None:
        """The points up to the first one where J has no value."""
        problem = self.setup.problem
        costs = problem.watched.costs(thetas)
        held_out = problem.held_out.costs(thetas) if problem.held_out else None
        where = {"step": steps, "examples": self.descent.examples(steps), "theta": thetas}
        columns = where | {"cost": costs, "held_out_cost": held_out} | recorded
        piece = Trace(**columns | own_columns(self.plan, steps))
        defined = np.isfinite(costs) & np.isfinite(thetas).all(axis=1)
        if defined.all():
            return piece
        first = int(defined.argmin())
        self.undefined = piece[first : first + 1]
        return piece[:first] if first else None
