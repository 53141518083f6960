"""Says honestly how a path ended, and why."""

from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.descent import ESCAPED, SETTLED
from descent_lab.engine.plan import NEVER, Plan
from descent_lab.engine.rules import RULES
from descent_lab.engine.state import State
from descent_lab.experiment.path import Path
from descent_lab.experiment.problem import BLOW_UP
from descent_lab.experiment.results import Status
from descent_lab.experiment.setup import Setup

FEW_PARAMETERS = 50  # Newton's method is quick for so many, and every host allows it.
NO_CURVATURE = "J is straight here, so this rule has no curvature to go by. Try some damping."
HOPS = (
    "J has kinks, where its slope does not shrink, so a constant rate hops to and fro. "
    "A falling rate would settle."
)
RATE_DIED = "The schedule drove the rate to zero before it arrived."
KINK = "It is at a kink or at the edge of a hole, which need not be a minimum."
NO_EXAMPLES = (
    "A surface has no examples, so its gradient is exact at any batch size. Add noise to the "
    "gradient to see it wander as SGD does."
)


class Trouble(Enum):
    NO_FLOOR = auto()  # It ran off downhill.
    HOLE = auto()  # It came to where the formula has no value.
    UPHILL = auto()  # A user's rule or gradient has the wrong sign.
    BLOW_UP = auto()
    ZEROED = auto()  # The penalty left a network no weights.
    STUCK = auto()  # A search found nothing lower, on ground that slopes.
    FAR = auto()  # It ended far from the optimum,
    ABOVE_START = auto()  # or, with none known, above its start.


def blown_up(setup: Setup, costs: Floats) -> np.ndarray:
    """Which of these costs are far beyond any that a sound path would have, or have no value."""
    return ~(costs <= setup.problem.ceiling(setup.start_cost))


@np.errstate(all="ignore")
def climbs(setup: Setup, plan: Plan) -> bool:
    """Whether a user's own rule or gradient points up the slope at the start."""
    objective, start, rule = setup.problem.watched, setup.start, plan.rule
    if rule.extras or (rule.built_in and not getattr(objective, "derivative", None)):
        return False
    g, memory = objective.gradient(start), State.at(start, plan).memory
    move = rule.step(start, g, plan.rate, 1, memory, {})[0] - start
    nudge = 1e-6 * max(np.abs(start).max(), 1) * move / np.abs(move).max()
    if not np.isfinite(nudge).all():
        return False
    ahead, behind = replace(objective, l1=0).costs(start + np.array([nudge, -nudge]))
    return bool(ahead - behind > 1e-12 * abs(behind))


class Diagnosis:
    """`cost` is the path's last one, which may be more exact than its trace's."""

    def __init__(self, path: Path, cost: float | None = None) -> None:
        self.path, self.setup, self.plan = path, path.setup, path.plan
        self.problem, self.trace = path.setup.problem, path.trace
        self.theta = self.trace.theta[-1]
        self.cost = float(self.trace.cost[-1]) if cost is None else cost
        self.settled = bool(path.descent.status == SETTLED)

    @cached_property
    def trouble(self) -> Trouble | None:
        if self.has_risen and climbs(self.setup, self.plan):
            return Trouble.UPHILL
        if self._is_stuck and climbs(self.setup, replace(self.plan, rule=RULES["gradient"])):
            return Trouble.UPHILL
        if self._ran_off_downhill():
            return Trouble.NO_FLOOR
        exploded = blown_up(self.setup, self.trace.cost[-1:])[0]
        written_by_user = self.problem.model.is_arbitrary or not self.plan.rule.built_in
        if self.path.undefined and written_by_user and not exploded:
            return Trouble.HOLE
        escaped = self.path.undefined or self.path.descent.status == ESCAPED
        if escaped or exploded or self._is_leaving() or (not self.settled and self._is_unstable()):
            return Trouble.BLOW_UP
        if self.zeroed and not self.problem.model.is_linear:
            return Trouble.ZEROED
        if self._is_far():
            return Trouble.FAR
        if self._is_stuck and not self.problem.optimum:
            return Trouble.STUCK
        return Trouble.ABOVE_START if self.has_risen and not self.problem.optimum else None

    @property
    def status(self) -> Status:
        if self.trouble in (Trouble.NO_FLOOR, Trouble.HOLE, Trouble.UPHILL, Trouble.BLOW_UP):
            return "diverged"
        if not self.settled:
            return "finished"
        return "stalled" if self.trouble else "converged"

    @property
    def excess(self) -> float:
        """The last cost, less the optimum's if that is known."""
        return self.cost - (self.problem.optimum.cost if self.problem.optimum else 0)

    @property
    def has_risen(self) -> bool:
        return self._is_above(self.trace.cost[0])

    @property
    def is_still_falling(self) -> bool:
        earlier = self.trace.cost[self.trace.step <= self.trace.step[-1] // 2]
        return bool(self.trace.cost[-1] < earlier.min() - 1e-14 * abs(earlier.min()))

    @property
    def rate_died(self) -> bool:
        """Whether a schedule has left next to nothing of the rate."""
        plan, step = self.plan, max(self.path.descent.step, 1)
        return plan.schedule.share(step - 1, plan.steps) < 0.01

    @cached_property
    def zeroed(self) -> bool:
        return self.problem.is_zeroed(self.setup.start, self.theta)

    @cached_property
    @np.errstate(all="ignore")
    def _is_stuck(self) -> bool:
        if not (self.plan.rule.searches and self.settled):
            return False
        here, at_start = self.path.descent.state.memory["here"], self.setup.start
        first, last = np.linalg.norm([self.problem.watched.gradient(at_start), here.g], axis=1)
        moved = here.rate * last / max(np.linalg.norm(here.theta), 1)
        return bool(last > max(1e-4 * first, 1e-8) and moved < 1e-8)

    def _is_above(self, cost: float) -> bool:
        return bool(self.trace.cost[-1] > cost + 1e-9 * abs(cost))

    def _ran_off_downhill(self) -> bool:
        if self.problem.has_floor:
            return False
        start, last = self.trace.cost[[0, -1]].tolist()
        if self.path.undefined:
            return bool(last < start - BLOW_UP * max(abs(start), 1) and self._is_far_out())
        return bool(last < start and (self.path.descent.status == ESCAPED or self._is_leaving()))

    def _is_far_out(self) -> bool:
        return bool(np.abs(self.theta).max() > np.abs(self.setup.start).max())

    def _is_leaving(self) -> bool:
        """Whether a path on a surface is very far away, and has gathered speed."""
        far = np.abs(self.theta).max() > 1e6 * self.setup.defaults.distance
        if not far or self.problem.rows:
            return False
        speeds = np.abs(np.diff(self.trace.theta, axis=0)).max(axis=1) / np.diff(self.trace.step)
        return bool(len(speeds) and speeds[-1] > 2 * speeds[0])

    @property
    def _limit(self) -> float | None:
        plan = self.plan
        plain = plan.reads_everything and not plan.rate_changes and plan.average_from == NEVER
        return self.problem.stable_below(plan) if plain else None

    def _is_unstable(self) -> bool:
        """Whether batch descent is past its limit, and its cost has begun to show it."""
        rising = self._is_above(self.trace.cost.min())
        return bool(rising and self._limit and self.plan.rate > self._limit)

    def _is_far(self) -> bool:
        optimum, gone = self.problem.optimum, self.problem.distance(self.setup.start) or 0
        if not optimum or self.excess <= 1e-14 * abs(self.trace.cost[0]):
            return False
        if self.problem.whole.has_straight_sides:  # Many θ may be best, so only J can tell.
            return self.excess > 0.05 * max(self.trace.cost[0] - optimum.cost, optimum.cost)
        slack = 0.05 if optimum.estimate else 1e-9
        if self._gap <= max(10 * self.plan.tolerance, slack * np.linalg.norm(optimum.theta)):
            return False
        # A large intercept can be most of the way, and yet leave the slopes quite wrong.
        poor_fit = self.problem.whole.is_least_squares and (
            0 < 0.05 * self.problem.with_data().data.moments.deviation[-1] ** 2 < self.excess
        )
        return bool(self._gap > 0.05 * gone or poor_fit)

    @cached_property
    def _gap(self) -> float:
        return self.problem.distance(self.theta) or 0.0

    def account(self) -> str:
        """What happened. Advice for a path that diverged or stalled comes with its tried fix."""
        if self.status == "diverged":
            return self._why_diverged()
        steps = f"{self.trace.step[-1]:,} step{'' if self.trace.step[-1] == 1 else 's'}"
        met = f"Its steps fell below the tolerance after {steps}"
        zeroed = "The penalty has zeroed the weights, so the prediction is the same for every x."
        parts = [f"{met}." if self.settled else f"Spent its budget of {steps}.", self._where()]
        if self.zeroed:
            parts.append(zeroed)
        if self.trouble == Trouble.STUCK:
            parts = [f"After {steps} it found nothing lower, though the ground slopes.", KINK]
        elif self.trouble in (Trouble.FAR, Trouble.ABOVE_START):
            if self.settled:
                far = f"it is still {self._gap:.3g} from the optimum"
                amiss = far if self.trouble == Trouble.FAR else "its cost is above the start's"
                parts = [f"{met}, but {amiss}.", self._why_stalled()]
            else:
                parts.append(self._how_to_get_nearer())
        elif self._hops:
            parts.append(HOPS)
        if self._wanted_examples():
            parts.append(NO_EXAMPLES)
        return " ".join(filter(None, parts))

    def _wanted_examples(self) -> bool:
        """Whether it asked for small batches of a surface, and so got exact descent."""
        plans = zip(self.setup.optimizers, self.setup.plans, strict=True)
        asked = next((each.batch_size for each, plan in plans if plan is self.plan), "all")
        return asked != "all" and not (self.problem.rows or self.plan.noise)

    @property
    def _hops(self) -> bool:
        """Whether batch descent has come to a kink, which it crosses again and again."""
        plan, costs = self.plan, self.trace.cost[len(self.trace.cost) // 2 :]
        steady = plan.rule.is_plain and plan.reads_everything and plan.has_steady_rate
        rises = (np.diff(costs) > 1e-12 * costs[1:]).any()
        return bool(self.problem.whole.has_kinks and steady and rises and not self.settled)

    def _where(self) -> str:
        optimum = self.problem.optimum
        if not optimum:
            return self.problem.no_optimum
        if self.problem.whole.has_straight_sides:
            least = f"the {'estimated ' if optimum.estimate else ''}optimum's"
            reached = self.excess <= 1e-14 * abs(self.trace.cost[0])
            return f"Its cost is {'as low as' if reached else f'{self.excess:.2g} above'} {least}."
        return f"It is {self._gap:.2g} from the {'estimated ' if optimum.estimate else ''}optimum."

    def _why_diverged(self) -> str:
        if self.trouble == Trouble.NO_FLOOR:
            return "The path ran off to infinity: this surface has no floor in that direction."
        if self.trouble == Trouble.UPHILL:
            culprit = "gradient" if self.plan.rule.built_in else "rule"
            return f"Its steps go uphill, however short they are. Check the sign in your {culprit}."
        if self.trouble == Trouble.HOLE and self.path.undefined:
            by_step = f"By step {self.path.undefined.step[0]:,}"
            if not self.plan.rule.built_in and self._has_slope():
                return f"{by_step} the rule had no finite value, as when it divides by zero."
            where = "where the formula or its slope has no finite value"
            return f"{by_step} the path had come to a place {where}."
        used = (rate for step, rate in self.plan.rate_changes if step < self.path.descent.step)
        rate = max([self.plan.rate, *used])
        why = f"At α = {rate:.15g}, steps overshoot and land ever higher, so the cost blew up."
        if self.plan.rule.operations:  # It may not use α at all.
            why = "The rule's steps overshoot and land ever higher, so the cost blew up."
        if self.plan.rule.needs_hessian:
            why = (
                "The curvature here is a poor guide, so a step went far wide and the cost blew up."
            )
        if limit := self._limit:
            # With too few digits, the limit could be rounded to the rate or beyond it.
            digits = next((n for n in range(3, 17) if float(f"{limit:.{n}g}") < rate), 3)
            why += f" Batch descent is stable here below α = {limit:.{digits}g}."
        return why

    @property
    def _lacks_curvature(self) -> bool:
        """Whether Newton's method stands where too few errors are small enough to curve J."""
        if not (self.plan.rule.needs_hessian and self.problem.whole.has_straight_sides):
            return False
        return bool(
            np.linalg.matrix_rank(self.problem.watched.hessian(self.theta)) < len(self.theta)
        )

    @np.errstate(all="ignore")
    def _has_slope(self) -> bool:
        """Whether the step into the hole began from a sound gradient, and ended at no number."""
        assert self.path.undefined
        is_lost = not np.isfinite(self.path.undefined.theta).all()
        return is_lost and bool(np.isfinite(self.problem.watched.gradient(self.theta)).all())

    def _why_stalled(self) -> str:
        if self._lacks_curvature:
            return NO_CURVATURE
        if self.rate_died:
            return RATE_DIED
        if self.plan.average_from != NEVER:
            return "The average still holds the points that it passed on the way."
        if self.plan.rule.searches:
            return KINK if self._is_stuck else "It is in a local minimum, or on flat ground."
        if 0 < self.plan.rate * self.plan.clip < self.plan.tolerance:
            return "Clipping keeps every step shorter than the tolerance."
        if self.problem.model.is_linear:
            narrow = self.problem.is_badly_scaled or self.problem.has_alike_powers
            return "The valley is very narrow." if narrow else "Its steps were too short."
        if self.plan.rule.needs_hessian:
            return "This rule stops wherever the ground is level, on peaks and saddles too."
        return "It is in a local minimum or on flat ground, or its steps were too short."

    def _how_to_get_nearer(self) -> str:
        linear = self.problem.model.is_linear
        if self._lacks_curvature:
            return NO_CURVATURE
        if self.problem.is_badly_scaled:
            return "Standardize the features to get nearer."
        if self.problem.has_alike_powers:
            return "The powers of x are almost alike. Centre x before they are taken."
        if self.plan.rule.needs_hessian and not linear:
            return "This rule heads for level ground, be it a peak or a saddle. Try some damping."
        if self.plan.rule.searches:  # It finds its own rate.
            return "Try more steps." if self.is_still_falling else self._why_stalled()
        if self.plan.noise and not self.is_still_falling:
            return "The noise keeps it moving. Less noise, or a falling rate, would let it settle."
        if self.has_risen:
            return "Its cost ended above the start's. A lower rate would keep it nearer."
        if self._hops:
            return HOPS
        if self.rate_died and self.plan.reads_everything:
            return RATE_DIED
        if not self.is_still_falling and not self.rate_died:
            if not linear:
                return "Its cost has stopped falling. Try another start or another rate."
            if self.plan.reads_everything:
                return (
                    "Its cost has stopped falling, so more steps will not help. Try another rate."
                )
            return (
                "It only wanders now. A lower or falling rate, or larger batches, would get nearer."
            )
        if not self.plan.reads_everything:
            return "More passes would get nearer." if not self.rate_died else "Its rate is spent."
        few = self.problem.model.size <= FEW_PARAMETERS and not self.problem.whole.l1
        if self.plan.clip and not self.plan.noise:
            return "Try more steps, another rate, or less clipping."
        bowl = linear and not self.problem.whole.has_straight_sides
        if self.plan.steps >= 10_000 and few and bowl:
            return "The valley is too narrow to follow quickly. Try Newton's method."
        return "Try more steps, or another rate."
