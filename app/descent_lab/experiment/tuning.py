"""Tries each automatic rate before it is used, and lowers it until its path only does good."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.descent import thinned_steps
from descent_lab.engine.plan import Plan
from descent_lab.experiment.defaults import DEFAULT_EFFORT, rounded
from descent_lab.experiment.diagnosis import Diagnosis, Trouble
from descent_lab.experiment.path import Path
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Optimizer
from descent_lab.jobs import Job

QUICK_TRIAL = 100_000_000  # Nanoseconds. Only a run that is this quick is tried again and again.
SHORT_TRIAL = 20_000_000
LONG_TRIAL = 1.5 * DEFAULT_EFFORT  # Takes any run with a default budget to its end.
TRIAL_POINTS = 40
MANY_STEPS = 10_000  # After this many random batches, a path has shown how it will go on.
NEAR = 0.08  # A cost within this share of the optimum's needs no improving.
POLISHES = 4
LOWERINGS = [2, 5, 10, 30, *np.geomspace(1e2, 1e9, 8), *np.geomspace(1e12, 1e33, 8)]


class Tuned(NamedTuple):
    optimizer: Optimizer
    sound: bool  # A trial, or the theory, shows that it ends no higher than it begins.


def tune(setup: Setup, trials: Job[dict[int, Tuned]] | None = None) -> Job[None]:
    """Give the setup's optimizers rates and budgets that have been seen to work."""
    tuned = yield from trials or tried(setup)
    if tuned:
        setup.use(
            [tuned[n].optimizer if n in tuned else each for n, each in enumerate(setup.optimizers)]
        )
    setup.all_sound = sum(each.sound for each in tuned.values()) == len(setup.optimizers)


def automatic(setup: Setup) -> dict[int, Optimizer]:
    """The optimizers that were asked for with no rate, by their places."""
    ours = {n: each for n, each in enumerate(setup.asked) if isinstance(each, Optimizer)}
    return {n: each for n, each in ours.items() if each.learning_rate is None}


def tried(setup: Setup) -> Job[dict[int, Tuned]]:
    tuned = {}
    for n, asked in automatic(setup).items():
        if np.isfinite(setup.at(n).start_cost):
            # Rates that the user brings in later must not change the path before them.
            first = setup.optimizer(n).model_copy(update={"rate_changes": []})
            best, sound = yield from Tuning(setup.at(n), asked).best(first)
            best = best.model_copy(update={"rate_changes": asked.rate_changes})
            tuned[n] = Tuned(best, sound and not asked.rate_changes)
    return tuned


def trial(setup: Setup, plan: Plan, effort: float) -> Job[Diagnosis]:
    """The very path that the plan gives, cut short if it takes over `effort` nanoseconds."""
    steps = min(plan.steps, max(1, int(effort / setup.problem.step_effort(plan))))
    # The plan keeps its own length, on which a schedule depends.
    path = Path(setup, (yield from setup.begin(plan, thinned_steps(steps, TRIAL_POINTS))))
    while not path.ended and path.measured < min(steps + 1, TRIAL_POINTS):
        path.next_piece(path.descent.examples_per_slice, until=steps)
        yield None
    return Diagnosis(path)


class Tuning:
    def __init__(self, setup: Setup, asked: Optimizer) -> None:
        self.setup, self.problem, self.asked = setup, setup.problem, asked
        self.plain = asked.rule.chosen().is_plain and not (asked.noise or asked.clip)
        # Plain descent cannot follow the valley of raw powers, and links to them keep their paths.
        hopeless = self.plain and self.problem.has_raw_powers
        within_reach = self.problem.model.is_linear and not hopeless
        self.optimum = self.problem.optimum if within_reach else None

    def best(self, first: Optimizer) -> Job[Tuned]:
        plan = self.setup.plan(first)[1]
        if self._may_lengthen(first) and not self.problem.whole.has_straight_sides:
            first = first.model_copy(update=self._to_arrive(plan))
            plan = self.setup.plan(first)[1]
        if self._is_sure(plan):
            return Tuned(first, True)
        if self.problem.step_effort(plan) > LONG_TRIAL:  # Not even one step can be tried.
            return Tuned(first, False)
        # Part of a pass over sorted rows can lead uphill at any rate.
        excused = not plan.order.is_random and plan.steps < plan.steps_per_epoch
        for optimizer in self._ever_gentler(first):
            diagnosis = yield from self._try(optimizer)
            if is_sound(diagnosis):
                return Tuned((yield from self._polish(optimizer, diagnosis)), True)
            if diagnosis.trouble in (Trouble.NO_FLOOR, Trouble.UPHILL) or (
                excused and diagnosis.status != "diverged"
            ):
                return Tuned(optimizer, False)
        return Tuned(first, False)  # The rate is not the trouble, and the run will say what is.

    def _is_sure(self, plan: Plan) -> bool:
        """Whether a search, or the theory of plain descent on a bowl, leaves nothing to try."""
        if plan.rule.searches:
            return True
        bowl = self.problem.model.is_linear and not self.problem.whole.has_straight_sides
        if not (self.plain and bowl):
            return False
        if plan.reads_everything:
            return True
        if not self.optimum or plan.steps < plan.steps_per_epoch or not plan.order.is_random:
            return False
        last_batch = plan.epoch_rows % plan.batch or plan.batch
        wandering = plan.rate * self.setup.defaults.curvature[1] / (2 * last_batch)
        return 10 * wandering < NEAR and self.setup.defaults.excess > NEAR * self.optimum.cost

    def _ever_gentler(self, first: Optimizer) -> Iterator[Optimizer]:
        yield first
        rate, stated = first.learning_rate or 1, self.asked.rule.model_fields_set
        if hasattr(first.rule, "damping") and "damping" not in stated:
            # Where Newton's direction leads uphill no rate helps, but damping turns it downhill.
            for k in range(-4, 20):
                damping = rounded(4.0**k / self.setup.defaults.safe_rate(self.problem.rows))
                rule = first.rule.model_copy(update={"damping": damping})
                yield first.model_copy(update={"rule": rule})
            return
        for less in LOWERINGS:
            yield first.model_copy(update={"learning_rate": rounded(rate / less)})

    def _polish(self, optimizer: Optimizer, diagnosis: Diagnosis) -> Job[Optimizer]:
        """Go on while the path ends well above the optimum, and a change clearly helps."""
        for _ in range(POLISHES):
            took = diagnosis.trace.step[-1] * self.problem.step_effort(diagnosis.plan)
            quick = diagnosis.path.ended and took <= QUICK_TRIAL
            if not (quick and self.optimum and diagnosis.excess > NEAR * self.optimum.cost):
                break
            if diagnosis.settled or diagnosis.excess < 1e-20 * self.setup.start_cost:
                break
            changes: dict[str, float] = {}
            if not diagnosis.is_still_falling:
                changes["learning_rate"] = rounded(diagnosis.plan.rate / 3)
            if self._may_lengthen(optimizer) and 3 * took < QUICK_TRIAL:
                changes["epochs"] = 3 * (optimizer.epochs or 1)
            if not changes:
                break
            other = optimizer.model_copy(update=changes)
            after = yield from self._try(other)
            if not (is_sound(after) and after.excess < 0.8 * diagnosis.excess):
                break
            optimizer, diagnosis = other, after
        return optimizer

    def _may_lengthen(self, optimizer: Optimizer) -> bool:
        open_ended = not (self.asked.steps or self.asked.epochs) and optimizer.epochs
        steady = optimizer.schedule.kind == "constant"
        return bool(open_ended and steady and self.plain and self.optimum)

    def _to_arrive(self, plan: Plan) -> dict[str, float]:
        """Enough epochs for the mean path to come near the optimum, as far as they can be afforded.

        If that is not far enough, a higher rate may gain more than its wandering loses.
        """
        assert self.optimum
        epochs = plan.steps // plan.steps_per_epoch
        most = math.floor(DEFAULT_EFFORT / self._effort(plan))
        if most < 2:
            return {}
        curvatures, axes = np.linalg.eigh(self.problem.watched.hessian(self.optimum.theta))
        curvatures = curvatures.clip(0)
        heights = curvatures / 2 * ((self.setup.start - self.optimum.theta) @ axes) ** 2

        def left(times: Ints) -> Floats:
            """Along each axis of the bowl, a step leaves 1 − αλ of the way still to go."""
            return np.exp(-2 * plan.rate * plan.steps * np.outer(times, curvatures)) @ heights

        longer = np.append(2 ** np.arange(most.bit_length()), most)
        goal = NEAR / 4 * self.optimum.cost + 1e-20 * self.setup.start_cost
        least = left(longer)[-1]
        if least <= goal:
            return {"epochs": epochs * int(longer[np.argmax(left(longer) <= goal)])}

        noise = 2 * self.optimum.cost if self.problem.whole.is_least_squares else 1
        wandering = plan.rate * curvatures.sum() * noise / (4 * plan.batch)
        stable = 1 / max(self.setup.defaults.curvature[2] / plan.batch, 2 * curvatures[-1])
        faster = np.arange(1, min(max(stable / plan.rate, 1), 30) // 1 + 1, dtype=np.int64)
        times = int(faster[np.argmin(left(most * faster) + wandering * faster)])
        enough = left(longer * times) <= 1.02 * left(longer * times)[-1]
        epochs *= int(longer[np.argmax(enough)])
        return {"epochs": epochs, "learning_rate": rounded(times * plan.rate)}

    def _effort(self, plan: Plan) -> float:
        return plan.steps * self.problem.step_effort(plan)

    def _try(self, optimizer: Optimizer) -> Job[Diagnosis]:
        plan = self.setup.plan(optimizer)[1]
        steps = SHORT_TRIAL / self.problem.step_effort(plan)
        brief = steps > MANY_STEPS and plan.order.is_random
        # A formula's path can turn anywhere, so a part of it says little.
        brief = brief and not self.problem.model.is_arbitrary
        effort = SHORT_TRIAL if brief and self._effort(plan) > QUICK_TRIAL else LONG_TRIAL
        return (yield from trial(self.setup, plan, effort))


def is_sound(diagnosis: Diagnosis) -> bool:
    """Whether a trial ended no higher than it began, and not by luck."""
    plan, costs = diagnosis.plan, diagnosis.trace.cost
    plain = plan.rule.is_plain and not (plan.random_rate or plan.noise)
    if plan.reads_everything and not plan.noise and (plain or not diagnosis.path.ended):
        checked = costs  # Any rise is an overshoot, or has not been seen to be made good.
    else:
        checked = costs[-1:] if diagnosis.path.ended else costs[-3:]
    return diagnosis.status != "diverged" and bool(
        checked.max() <= costs[0] + 1e-14 * abs(costs[0])
    )
