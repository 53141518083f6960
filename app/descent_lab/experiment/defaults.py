"""What an experiment means where it says nothing. Links depend on every number in this file.

They rest on each model's own `effort` and usual start, and `tuning.py` then tries the rates.
"""

import math
from collections.abc import Container
from dataclasses import replace
from functools import cached_property

import numpy as np

from descent_lab import bounds
from descent_lab.data.synthetic import SHAPES
from descent_lab.engine.arrays import Floats
from descent_lab.engine.descent import thinned_steps
from descent_lab.engine.losses import LOSSES
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import NEVER, Plan
from descent_lab.engine.rule import Rule, Terrain
from descent_lab.engine.surfaces import FunctionSurface
from descent_lab.errors import Refusal
from descent_lab.experiment.given import LABEL
from descent_lab.experiment.problem import Problem
from descent_lab.experiment.spec import (
    Experiment,
    GivenPath,
    Optimizer,
    OptimizerOrPath,
    SyntheticData,
)
from descent_lab.jobs import complete

DEFAULT_EFFORT = 500_000_000  # Nanoseconds that a run with no stated budget should stay within.
PROBE_EFFORT = 2_000_000
WHOLE_HESSIAN = 50  # Parameters of a user's function.


def rounded(value: float, digits: int = 2) -> float:
    """A number that is pleasant to read, and the same on every machine."""
    return float(f"{min(max(value, 1e-200), 1e50):.{digits}g}")


def unused_label(name: str, taken: Container[str | None]) -> str:
    """As the page numbers them: "SGD", or "SGD 2" if that is taken."""
    label, number = name[: bounds.LABEL_LENGTH], 1
    while label in taken:
        number += 1
        label = f"{name[: bounds.LABEL_LENGTH - len(f' {number}')]} {number}"
    return label


def settled(experiment: Experiment) -> Experiment:
    """The experiment with the defaults that decide its problem filled in."""
    model, data, standardize = experiment.model, experiment.data, experiment.standardize
    if not model.can_standardize:
        standardize = False
    elif standardize is None:
        if experiment.penalty:
            message = "A penalty acts on the coordinates that are optimized, so say true or false."
            raise Refusal("standardize", message)
        standardize = not any(map(_is_for_raw_features, experiment.optimizers or []))
    centre = experiment.centre_before_powers
    centre = standardize and (experiment.standardize is None if centre is None else centre)
    scaling = {"standardize": standardize, "centre_before_powers": centre}

    if not model.has_data:
        return experiment.model_copy(update=scaling | {"data": None, "cost": None, "holdout": 0.0})
    if data is None or isinstance(data, SyntheticData):
        data = data or SyntheticData()
        shape = "classes" if LOSSES[experiment.cost or model.costs[0]].is_right else "line"
        if model.softmax_from == 2 and data.features in (None, 2):
            shape = "blobs"
        data = _settled_recipe(data, shape)
    return experiment.model_copy(update=scaling | {"data": data})


def _is_for_raw_features(each: OptimizerOrPath) -> bool:
    if isinstance(each, GivenPath):
        return not each.standardized
    return bool(each.learning_rate or each.rate_changes)


def _settled_recipe(data: SyntheticData, usual_shape: str) -> SyntheticData:
    name = data.shape or usual_shape
    shape = SHAPES[name]
    if shape.features and data.features not in (None, shape.features):
        message = f"The shape “{name}” has {shape.features}, and no other number."
        raise Refusal("data.features", message)
    if data.drift and shape.task != "regression":
        raise Refusal("data.drift", f"Classes cannot drift, and “{name}” has classes.")
    features = shape.features or data.features or 1
    noise = shape.noise if data.noise is None else data.noise
    return data.model_copy(update={"shape": name, "features": features, "noise": noise})


class Defaults:
    """Those that depend on the problem and the start: rates, budgets and tolerances."""

    def __init__(self, problem: Problem, start: Floats) -> None:
        self.problem, self.model, self.start = problem, problem.model, start

    def optimizers(self) -> list[Optimizer]:
        return [Optimizer(), Optimizer(batch_size=1)] if self.problem.rows else [Optimizer()]

    def max_points(self) -> int:
        return min(self.model.usual_points, max(60_000 // self.model.size, 50))

    def label(self, optimizer: OptimizerOrPath, rule: Rule) -> str:
        if isinstance(optimizer, GivenPath):
            return LABEL
        if rule.is_plain and optimizer.noise and not self.problem.rows:
            return "Noisy descent"
        if not (rule.is_plain and self.problem.rows):
            return rule.title
        size = optimizer.batch_size
        return "Batch" if size == "all" else "SGD" if size == 1 else f"Mini-batch {size}"

    def rate(self, rule: Rule, batch: int, steps: int) -> float:
        safe, limit = self.safe_rate(batch), 0.0
        if rule.reduces_variance:
            steepest, _, sharpest_row = self.curvature
            most = max(steepest, sharpest_row / batch)
            limit = 1 / most if 0 < most < math.inf else safe
        return rounded(rule.rate(Terrain(safe, self.reach, steps, limit)))

    def safe_rate(self, batch: int) -> float:
        """A quarter of the stability limit, and less where small batches would wander far."""
        problem = self.problem
        if problem.named and problem.named.rate:
            return 1 / (1 / problem.named.rate + problem.whole.l2)
        steepest, total, sharpest_row = self.curvature
        if not 0 < steepest < math.inf:
            return 0.1
        if batch >= problem.rows:
            return 0.5 / steepest
        # Wandering adds about α·trace(H) / 2b of J* to the cost. More rows give time to go gently.
        wander = 0.04 * min(1, math.sqrt(1000 * batch / problem.rows))
        return 1 / max(2 * steepest, total / (wander * batch), sharpest_row / batch)

    @cached_property
    @np.errstate(all="ignore")
    def curvature(self) -> tuple[float, float, float]:
        """The Hessian's largest eigenvalue and its trace, and the largest of any one row's."""
        objective = self.problem.watched
        steepest, total, row = objective.curvature(self.start)
        if objective.has_straight_sides and self.problem.task == "regression":
            errors, l2 = self._typical_error(), objective.l2
            steepest, total, row = (steepest - l2) / errors + l2, total / errors, row / errors + l2
        if self.model.is_arbitrary:
            # Where it hardly curves at all, keep the first step to a fraction of the way.
            slope = float(np.abs(np.nan_to_num(objective.gradient(self.start))).max())
            steepest = max(steepest, self._hessian_norm(), slope / self.distance)
            steepest = self._probed(steepest)
        return steepest, total, row

    def _hessian_norm(self) -> float:
        objective, start = self.problem.watched, self.start
        if not isinstance(objective, FunctionSurface) or len(start) <= WHOLE_HESSIAN:
            hessian = np.nan_to_num(objective.hessian(start)).clip(-1e200, 1e200)
            return float(np.linalg.norm(hessian, 2))
        # Power iteration, since the whole of it could take 4n² calls of the user's function.
        product, nudge = np.cos(np.arange(len(start))), 1e-4 * max(np.abs(start).max(), 1)
        for _ in range(8):
            along = nudge * product / (np.linalg.norm(product) or 1)
            change = objective.gradient(start + along) - objective.gradient(start - along)
            product = np.nan_to_num(change / (2 * nudge)).clip(-1e100, 1e100)
        return float(np.linalg.norm(product))

    def _typical_error(self) -> float:
        """The mean of many |h − y| is nearly a bowl, whose curvature falls as the errors grow."""
        optimum, at_start = self.problem.optimum, self.problem.watched.cost(self.start)
        size = max(optimum.cost, at_start / 30) if optimum else at_start / 4
        return (size or 1.0) if self.problem.whole.has_kinks else max(size, 1.0)

    def _probed(self, steepest: float) -> float:
        """A formula may curve far more further on. Assume more until a short run only descends."""
        small = self.problem.on_sample(32)
        count = max(small.rows, 1)
        steps = int(np.clip(PROBE_EFFORT / (count * self.model.effort), 20, 2_000))
        plan = Plan(count, count, Order.as_given, 0, steps)
        for _ in range(10 if 0 < steepest < math.inf else 0):
            plan = replace(plan, rate=0.5 / steepest)
            probe = complete(small.begin(plan, self.start, 0, thinned_steps(steps, 100)))
            probe.advance(NEVER)
            costs = small.watched.costs(probe.trace[: probe.marked])
            if not (np.diff(costs) > 1e-9 * abs(costs[0])).any():
                break
            steepest *= 4
        return steepest

    @cached_property
    def distance(self) -> float:
        """How far there is to go on the longest axis, or a guess."""
        if not self.problem.optimum:
            return self.model.likely_distance(self.start, self.problem.y_size)
        best = self.problem.optimum.theta
        return float(max(np.abs(best - self.start).max(), 0.1 * np.abs(best).max())) or 1.0

    @property
    def reach(self) -> float:
        """The distance, less what lies along directions too flat to be followed."""
        if not (self.model.is_linear and self.curvature[0] > 0):
            return max(self.distance, self.model.least_distance)
        # Had all of the descent lain along the steepest direction, it would be this long.
        shortest = math.sqrt(2 * self.excess / self.curvature[0])
        return min(self.distance, 3 * shortest) or self.distance

    @cached_property
    def excess(self) -> float:
        """How far the start's cost is above the optimum's, or above zero if there is none."""
        optimum = self.problem.optimum
        return max(self.problem.watched.cost(self.start) - (optimum.cost if optimum else 0), 0)

    def steps(self, plan: Plan) -> int:
        """The budget of a full-batch optimizer."""
        least, most = 50, 2_000
        if plan.rule.needs_hessian:
            least, most = 12, 100
        elif plan.rule.searches:
            least, most = 20, 200
        elif plan.is_plain and self.problem.rows and not self.problem.whole.has_kinks:
            most = self.model.usual_steps
        affordable = DEFAULT_EFFORT / self.problem.step_effort(plan)
        return int(rounded(min(max(affordable, 3 if self.problem.streamed else least), most), 1))

    def epochs(self, plan: Plan) -> int:
        """The budget of an optimizer with smaller batches: one pass is enough for huge data."""
        wanted = math.ceil(1_000 * min(self.model.size, 20) / plan.steps_per_epoch)
        affordable = DEFAULT_EFFORT / (self.problem.step_effort(plan) * plan.steps_per_epoch)
        usual = 1 if self.problem.streamed else 10
        return int(rounded(max(min(max(wanted, usual), affordable), 1) // 1))

    def tolerance(self) -> float:
        """Tight, but above what rounding alone would move θ by."""
        size = self.problem.reachable_size
        if self.problem.whole.is_least_squares:
            size = size or self.problem.y_size or 1
            return rounded(1e-13 * 10 ** math.floor(math.log10(size)), 1)
        return rounded(1e-10 * 10 ** math.floor(math.log10(size or 1)), 1)

    def escape(self) -> float:
        """A step so long that the path has surely left for infinity."""
        scale = max(1, self.distance, self.problem.y_size or 1, np.abs(self.start).max())
        return min(1e12 * float(scale), 1e100)
