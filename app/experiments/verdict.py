"""Says honestly how a path ended, and what to try next."""

from typing import Any

import numpy as np

from app.engine.arrays import Floats
from app.engine.models import Affine, Formula
from app.engine.objective import inverse
from app.engine.orders import Reading
from app.engine.state import ESCAPED, SETTLED
from app.experiments.automatic import rounded
from app.experiments.results import Fix, Outcome, Status, Trace
from app.experiments.setup import Setup

BLOW_UP = 1_000  # A cost this many times the start's, and the origin's, has blown up.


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
        self.whole_batch = self.plan.steps_per_epoch == 1 and self.plan.reading == Reading.as_given
        steps = int(trace.step[-1])
        self.steps = f"{steps:,} step{'s' * (steps != 1)}"

    def judge(self, record: Any, undefined_at: int | None) -> tuple[Status, str]:
        blown_up = self.has_blown_up()
        if undefined_at is not None and isinstance(self.problem.model, Formula) and not blown_up:
            return "diverged", (
                f"By step {undefined_at:,} the path had come to a place where the formula or its "
                "slope has no finite value. Try a lower rate or another start."
            )
        if undefined_at is not None or record["status"] == ESCAPED:
            return "diverged", self.why_diverged()
        if record["status"] != SETTLED:
            if blown_up or self.is_unstable():
                return "diverged", self.why_diverged()
            return "finished", f"Spent its budget of {self.steps}. {self.where()}".strip()
        if self.is_far():
            return "stalled", (
                f"Its steps fell below the tolerance after {self.steps}, but it is still "
                f"{self.setup.distance(self.theta):.3g} from the optimum. {self.why_slow()}"
            )
        return (
            "converged",
            f"Its steps fell below the tolerance after {self.steps}. {self.where()}".strip(),
        )

    def has_blown_up(self) -> bool:
        cost, start = float(self.trace.cost[-1]), float(self.trace.cost[0])
        if self.problem.task == "surface":  # Its costs have no natural zero, and may have no floor.
            left = np.abs(self.theta).max() > 1e6 * self.setup.automatic.distance
            return bool(left or cost - start > BLOW_UP * max(abs(start), 1))
        if cost <= BLOW_UP * start:
            return False
        origin = self.problem.watched.costs(np.zeros((1, len(self.theta))))[0]
        return not cost <= BLOW_UP * origin

    @property
    def limit(self) -> float | None:
        plain = self.whole_batch and not self.plan.rate_changes and self.plan.average_from is None
        return self.setup.stable_below(self.plan) if plain else None

    def is_unstable(self) -> bool:
        """Whether batch descent is past its limit, and its cost has begun to show it."""
        rising = self.trace.cost[-1] > self.trace.cost.min() * (1 + 1e-9)
        return bool(rising and self.limit and self.plan.rate > self.limit)

    def is_far(self) -> bool:
        optimum, gone = self.problem.optimum, self.gap(self.setup.start)
        if not optimum:
            return False
        if self.trace.cost[-1] - optimum.cost <= 1e-14 * abs(self.trace.cost[0]):
            return False
        slack = (0.05 if optimum.estimate else 1e-9) * np.linalg.norm(optimum.theta)
        return bool(self.gap(self.theta) > max(0.05 * gone, 10 * self.plan.tolerance, slack))

    def gap(self, theta: Floats) -> float:
        """The distance from the optimum, leaving out directions in which every θ is as good."""
        optimum = self.problem.optimum
        if not optimum or not isinstance(self.problem.model, Affine):
            return self.setup.distance(theta) or 0.0
        hessian = self.problem.watched.hessian(optimum.theta)
        return float(np.linalg.norm(inverse(hessian) @ hessian @ (theta - optimum.theta)))

    def where(self) -> str:
        if not self.problem.optimum:
            separable = isinstance(self.problem.model, Affine)
            return "The classes can be separated, so there is no optimum to reach." * separable
        estimated = "estimated " * self.problem.optimum.estimate
        where = f"It is {self.setup.distance(self.theta):.2g} from the {estimated}optimum."
        return (
            where if self.whole_batch or self.is_far() else f"{where} Small batches keep it moving."
        )

    def why_diverged(self) -> str:
        if self.trace.cost[-1] < self.trace.cost[0] and self.problem.task == "surface":
            return "The path ran off to infinity: this surface has no floor in that direction."
        rate = max([self.plan.rate, *(rate for _, rate in self.plan.rate_changes)])
        why = f"At α = {rate:g}, steps overshoot and land ever higher, so the cost blew up."
        if self.limit:
            why += f" Batch descent is stable here below α = {self.limit:.3g}."
        return f"{why} {'Standardize the features.' if self.badly_scaled() else 'Lower the rate.'}"

    def why_slow(self) -> str:
        if self.problem.surface:
            return "It is in a local minimum or on flat ground. Try another start or a larger rate."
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
            return None if self.problem.surface else fix
        rate = self.setup.automatic.rate(self.plan.rule, self.plan.batch, self.plan.steps)
        if rate >= self.plan.rate and not self.plan.rate_changes:
            rate = rounded(self.plan.rate / 10)
        return Fix(f"Use α = {rate:g}", {"learning_rate": rate, "rate_changes": []}, {})
