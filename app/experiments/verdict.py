"""Says honestly how a path ended, and what to try next."""

from typing import Any

import numpy as np

from app import limits
from app.engine.arrays import Floats
from app.engine.models import Affine, Formula
from app.engine.rules import RULES
from app.engine.state import ESCAPED, SETTLED
from app.experiments.automatic import rounded
from app.experiments.results import Fix, Outcome, Status, Trace
from app.experiments.setup import Setup

BLOW_UP = 1_000  # A cost this many times the start's, and the origin's, has blown up.


def blown_up(setup: Setup, costs: Floats) -> np.ndarray:
    """Which of these costs are far beyond any that a sound path would have, or have no value."""
    problem, start = setup.problem, setup.start_cost
    if problem.task == "surface":  # Its costs have no natural zero.
        return ~(costs <= start + BLOW_UP * max(abs(start), 1))
    origin = problem.watched.costs(np.zeros((1, problem.model.size)))[0]
    return ~(costs <= BLOW_UP * np.fmax(start, origin))


def outcome(
    setup: Setup, index: int, trace: Trace, record: Any = None, undefined_at: int | None = None
) -> Outcome:
    """The end of a path, given its trace and its walker's record. With none, it was stopped."""
    problem, theta, cost = setup.problem, trace.theta[-1], float(trace.cost[-1])
    verdict = Verdict(setup, index, trace)
    status: Status = "stopped"
    message, accuracy = f"Stopped at step {trace.step[-1]:,}.", None
    if record is not None:
        status, message = verdict.judge(record, undefined_at)
        accuracy = problem.accuracy(theta)
        if problem.is_estimate(problem.watched) and not problem.is_estimate(problem.whole):
            exact = float(problem.whole.costs(theta[None])[0])
            cost = exact if np.isfinite(exact) else cost
    return Outcome(
        label=setup.optimizers[index].label or "",
        status=status,
        message=message,
        steps=int(trace.step[-1]),
        examples=int(trace.examples[-1]),
        theta=theta,
        coefficients=problem.coefficients(theta),
        cost=cost,
        accuracy=accuracy,
        held_out_cost=None if trace.held_out_cost is None else float(trace.held_out_cost[-1]),
        fix=verdict.fix(status),
    )


class Verdict:
    def __init__(self, setup: Setup, index: int, trace: Trace) -> None:
        self.setup, self.problem, self.trace = setup, setup.problem, trace
        self.plan, self.theta = setup.plans[index], trace.theta[-1]
        steps = int(trace.step[-1])
        self.steps = f"{steps:,} step{'s' * (steps != 1)}"

    def judge(self, record: Any, undefined_at: int | None) -> tuple[Status, str]:
        exploded = self.has_blown_up()
        if undefined_at is not None and isinstance(self.problem.model, Formula) and not exploded:
            return "diverged", (
                f"By step {undefined_at:,} the path had come to a place where the formula or its "
                "slope has no finite value. Try a lower rate or another start."
            )
        settled = record["status"] == SETTLED
        escaped = undefined_at is not None or record["status"] == ESCAPED
        if escaped or exploded or (not settled and self.is_unstable()):
            return "diverged", self.why_diverged()
        if not settled:
            advice = self.how_to_get_nearer() if self.is_far() else ""
            return "finished", f"Spent its budget of {self.steps}. {self.where()} {advice}".strip()
        met = f"Its steps fell below the tolerance after {self.steps}"
        if self.is_far():
            far = f"it is still {self.gap(self.theta):.3g} from the optimum"
            return "stalled", f"{met}, but {far}. {self.why_slow()}"
        if not self.problem.optimum and self.has_risen(over=self.trace.cost[0]):
            return "stalled", f"{met}, but its cost is above the start's. {self.why_slow()}"
        return "converged", f"{met}. {self.where()}".strip()

    def has_risen(self, over: float) -> bool:
        return bool(self.trace.cost[-1] > over + 1e-9 * abs(over))

    def has_blown_up(self) -> bool:
        if self.problem.task == "surface":  # It may have no floor, and be left downhill.
            far = np.abs(self.theta).max() > 1e6 * self.setup.automatic.distance
            speeds = np.abs(np.diff(self.trace.theta, axis=0)).max(axis=1) / np.diff(
                self.trace.step
            )
            if far and len(speeds) and speeds[-1] > 2 * speeds[0]:
                return True
        return bool(blown_up(self.setup, self.trace.cost[-1:])[0])

    @property
    def limit(self) -> float | None:
        plain = (
            self.plan.reads_everything
            and not self.plan.rate_changes
            and self.plan.average_from is None
        )
        return self.setup.stable_below(self.plan) if plain else None

    def is_unstable(self) -> bool:
        """Whether batch descent is past its limit, and its cost has begun to show it."""
        rising = self.has_risen(over=self.trace.cost.min())
        return bool(rising and self.limit and self.plan.rate > self.limit)

    def is_far(self) -> bool:
        optimum, gone = self.problem.optimum, self.gap(self.setup.start)
        if not optimum:
            return False
        excess = self.trace.cost[-1] - optimum.cost
        if excess <= 1e-14 * abs(self.trace.cost[0]):
            return False
        gap, slack = self.gap(self.theta), (0.05 if optimum.estimate else 1e-9)
        if gap <= max(10 * self.plan.tolerance, slack * np.linalg.norm(optimum.theta)):
            return False
        # A large intercept can be most of the way, and yet leave the slopes quite wrong.
        variance = self.problem.data.moments.deviation[-1] ** 2
        poor_fit = self.problem.whole.is_least_squares and 0 < 0.05 * variance < excess
        return bool(gap > 0.05 * gone or poor_fit)

    def gap(self, theta: Floats) -> float:
        """The distance from the optimum, leaving out directions in which every θ is as good."""
        optimum = self.problem.optimum
        if not optimum or not isinstance(self.problem.model, Affine):
            return self.setup.distance(theta) or 0.0
        return float(np.linalg.norm(self.problem.curved_part @ (theta - optimum.theta)))

    def where(self) -> str:
        if not self.problem.optimum:
            return self.problem.no_optimum
        estimated = "estimated " * self.problem.optimum.estimate
        return f"It is {self.gap(self.theta):.2g} from the {estimated}optimum."

    def how_to_get_nearer(self) -> str:
        if self.badly_scaled():
            return "Standardize the features to get nearer."
        if not self.plan.reads_everything:
            return "More passes, a falling rate or larger batches would get nearer."
        if self.plan.steps >= 10_000 and self.problem.model.size <= limits.NEWTON_PARAMETERS:
            return "The valley is too narrow to follow quickly. Try Newton's method."
        return "Try more steps, or another rate."

    def why_diverged(self) -> str:
        if self.trace.cost[-1] < self.trace.cost[0] and self.problem.task == "surface":
            return "The path ran off to infinity: this surface has no floor in that direction."
        rate = max([self.plan.rate, *(rate for _, rate in self.plan.rate_changes)])
        why = f"At α = {rate:g}, steps overshoot and land ever higher, so the cost blew up."
        if self.limit:
            why += f" Batch descent is stable here below α = {self.limit:.3g}."
        return f"{why} {'Standardize the features.' if self.badly_scaled() else 'Lower the rate.'}"

    def why_slow(self) -> str:
        if not isinstance(self.problem.model, Affine):
            if RULES[self.plan.rule].full_batch_only:
                return "This rule stops wherever the ground is level, on peaks and saddles too."
            return "It is in a local minimum or on flat ground. Try another start or another rate."
        advice = "Standardize the features." if self.badly_scaled() else "Raise the rate."
        return f"{advice} A tighter tolerance also gets nearer."

    def badly_scaled(self) -> bool:
        """Whether the features are so far from unit size that no one rate suits every θ."""
        problem, moments = self.problem, self.problem.data.moments
        if problem.standardized or isinstance(problem.model, Formula):
            return False
        varies = moments.deviation[:-1] > 0
        spread, mean = moments.deviation[:-1][varies], moments.mean[:-1][varies]
        return bool(((1 + spread**2 + mean**2) / spread > 100).any())

    def fix(self, status: Status) -> Fix | None:
        if status not in ("diverged", "stalled"):
            return None
        if self.badly_scaled():
            automatic: dict[str, Any] = {"learning_rate": None, "rate_changes": []}
            return Fix("Standardize the features", automatic, {"standardize": True})
        if status == "stalled":
            tighter = rounded(self.plan.tolerance / 1_000, 1)
            fix = Fix(f"Use a tolerance of {tighter:g}", {"tolerance": tighter}, {})
            return fix if isinstance(self.problem.model, Affine) else None
        rate = self.setup.automatic.rate(self.plan.rule, self.plan.batch, self.plan.steps)
        if rate >= self.plan.rate and not self.plan.rate_changes:
            rate = rounded(self.plan.rate / 10)
        return Fix(f"Use α = {rate:g}", {"learning_rate": rate, "rate_changes": []}, {})
