"""Runs one plan from many starts, with many seeds or at many rates, a group at a time."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from descent_lab.analysis.views import in_slices
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.descent import ESCAPED, Descent
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import Plan
from descent_lab.experiment.loops import choose_loop, fastest_loop, numpy_step_time, stacks
from descent_lab.experiment.problem import Problem
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import SLICE, Job

SHUFFLE_TIME = 3  # Nanoseconds for each row, paid in full however little of an epoch is read.
STACKED = 1_000  # Runs that NumPy makes at once, if its arrays then stay this small:
STACKED_ROWS = 1 << 20


@dataclass
class Ensemble:
    """The runs share everything but what is listed for each."""

    setup: Setup
    problem: Problem
    plan: Plan
    loop: type[Descent] | None = None  # Omitted, whichever suits the whole of the work.
    stacked: int = STACKED  # How many runs will share the overhead of NumPy's steps.
    read: Ints = field(init=False)  # After `run`, the examples that each had read at each mark.

    def effort(self, steps: int, loop: type[Descent] | None = None) -> float:
        """Roughly the nanoseconds that each run takes, by default in the fastest loop."""
        plan, loop = self.plan, loop or self.loop or fastest_loop(self.problem.watched, self.plan)
        epochs = 0 if plan.order == Order.as_given else -(-steps // plan.steps_per_epoch)
        step = self.problem.step_time(loop, plan, self.stacked) / self.stacked
        return steps * step + epochs * plan.epoch_rows * SHUFFLE_TIME

    def run(
        self, starts: Floats, seeds: Ints, marks: Ints, rates: Floats | None = None
    ) -> Job[Floats]:
        """θ for each run at each mark. One that settles stays put, and one that escapes is NaN."""
        problem, plan, last = self.problem, self.plan, int(marks[-1])
        work = last * numpy_step_time(problem.watched, plan, len(starts))
        loop = self.loop or (yield from choose_loop(problem.watched, plan, None, work))
        together = max(1, int(SLICE / self.effort(last, loop)))
        if loop is Descent:
            room = STACKED_ROWS // (plan.epoch_rows * (1 + problem.model.size // 8))
            together = max(1, min(STACKED, room)) if stacks(problem.watched, plan) else 1
        elif plan.rule.probes:  # Each counts its own examples, and may keep a large table.
            together = 1

        traces = np.empty((len(starts), len(marks), starts.shape[1]))
        self.read = np.zeros((len(starts), len(marks)), np.int64)
        for first in range(0, len(starts), together):
            group: Any = slice(first, first + together) if together > 1 else first
            rate: Any = plan.rate
            if rates is not None:
                rate = rates[group, None] if together > 1 else float(rates[first])
            descent = problem.descent(
                loop, replace(plan, rate=rate), starts[group], seeds[group], marks
            )
            yield from descent.go_to(last)
            traces[group] = descent.trace
            self.read[group] = descent.examples(marks)
            if together == 1:
                traces[group, descent.marked :] = (
                    np.nan if descent.status == ESCAPED else descent.theta
                )
        return traces

    def costs(self, thetas: Floats) -> Job[Floats]:
        """J for each θ, in whatever shape they come."""
        flat, problem = thetas.reshape(-1, thetas.shape[-1]), self.problem
        costs = yield from in_slices(problem.watched.costs, flat, problem.point_effort)
        return costs.reshape(thetas.shape[:-1])
