"""What a placeholder may name, and how each is read off a run. None means that it has no value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from descent_lab.analysis.shared import went_up
from descent_lab.engine.arrays import Floats
from descent_lab.engine.plan import Plan
from descent_lab.engine.sharpness import Sharpness
from descent_lab.experiment.columns import gradient_norms
from descent_lab.experiment.scores import measure
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import complete


@dataclass
class Standing:
    """Where a path, the exact answer or scikit-learn's fit stands."""

    setup: Setup
    theta: Floats
    plan: Plan | None = None
    steps: int = 0
    trail: Floats | None = None  # Every θ so far, unless there are too many.
    examples: int | None = 0

    @property
    def cost(self) -> float:
        return self.setup.problem.whole.cost(self.theta)

    @property
    def accuracy(self) -> float | None:
        if self.setup.problem.task != "classes":
            return None
        return self._share_right(self.setup.problem.with_data().whole.rows)

    @property
    def held_out_accuracy(self) -> float | None:
        if self.setup.problem.task != "classes" or not self.setup.problem.held_out:
            return None
        return self._share_right(self.setup.problem.with_data().data.held_out)

    def _share_right(self, rows: Floats) -> float | None:
        return complete(measure(self.setup.problem.with_data().whole, self.theta, [rows]))[1]

    @property
    def held_out_cost(self) -> float | None:
        held_out = self.setup.problem.held_out
        return held_out.cost(self.theta) if held_out else None

    @property
    def gradient_norm(self) -> float:
        return float(gradient_norms(self.setup.problem.watched, self.theta[None])[0])

    @property
    def sharpness(self) -> float:
        return Sharpness(self.setup.problem.watched).at(self.theta)

    @property
    def held_out_costs(self) -> Floats | None:
        """At every step so far."""
        held_out = self.setup.problem.held_out
        return held_out.costs(self.trail) if held_out and self.trail is not None else None

    @property
    def times_minimum(self) -> float | None:
        optimum = self.setup.problem.optimum
        return self.cost / optimum.cost if optimum and optimum.cost > 0 else None

    @property
    def uphill(self) -> int | None:
        if self.trail is None:
            return None
        costs = self.setup.problem.watched.costs(self.trail)
        return int(went_up(self.setup, costs[:-1], costs[1:]).sum())


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _of(costs: Floats | None, read: Callable[[Floats], Any]) -> Any:
    return None if costs is None else read(costs)


Readers = dict[str, Callable[[Any], Any]]

OF_A_FIT: Readers = {
    "theta": lambda at: at.setup.problem.coefficients(at.theta),
    "cost": lambda at: at.cost,
    "held_out_cost": lambda at: at.held_out_cost,
    "times_minimum": lambda at: at.times_minimum,
    "percent_above": lambda at: at.times_minimum and _percent(at.times_minimum - 1),
    "distance": lambda at: at.setup.problem.distance(at.theta),
    "accuracy": lambda at: _percent(at.accuracy),
    "held_out_accuracy": lambda at: _percent(at.held_out_accuracy),
    "gradient_norm": lambda at: at.gradient_norm,
    "sharpness": lambda at: at.sharpness,
}
OF_PROGRESS: Readers = {
    "steps": lambda at: at.steps,
    "examples": lambda at: at.examples,
    "passes": lambda at: at.examples and at.examples / at.plan.epoch_rows,
    "uphill": lambda at: at.uphill,
    "best_step": lambda at: _of(at.held_out_costs, np.argmin),
    "best_held_out_cost": lambda at: _of(at.held_out_costs, np.min),
}
# These are known before the first step, so a question that names them needs no run.
OF_A_PLAN: Readers = {
    "rate": lambda plan: plan.rate,
    "highest_rate": lambda plan: 2 * plan.rate if plan.random_rate else plan.rate,
    "beta": lambda plan: plan.rule.values.get("beta"),
    "clip": lambda plan: plan.clip or None,
    "warmup": lambda plan: plan.warmup or None,
    "batch": lambda plan: plan.batch,
    "steps_per_pass": lambda plan: plan.steps_per_epoch,
    "budget": lambda plan: plan.steps,
    "tolerance": lambda plan: plan.tolerance or None,
}
OF_THE_EXPERIMENT: Readers = {
    "rows": lambda setup: setup.problem.rows,
    "parameters": lambda setup: setup.problem.model.size,
    "penalty": lambda setup: setup.experiment.penalty and setup.experiment.penalty.strength,
}
ARRIVALS = "arrivals"  # The percentage of seeds that end at the lowest point.

# Any other subject is an optimizer.
SUBJECTS = {
    "experiment": [*OF_THE_EXPERIMENT],
    "exact": [*OF_A_FIT],
    "scikit_learn": [*OF_A_FIT, "passes"],  # With penalty=None,
    "scikit_learn_default": [*OF_A_FIT, "passes"],  # and with its own ridge penalty.
    "milliseconds": ["normal_equations", "batch_step", "sgd_pass"],
}
OF_AN_OPTIMIZER = [*OF_A_FIT, *OF_PROGRESS, *OF_A_PLAN, ARRIVALS]
