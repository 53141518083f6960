"""A model to be fitted to rows."""

import math
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from descent_lab.data import sizes
from descent_lab.data.blocks import Blocks
from descent_lab.data.features import expansion
from descent_lab.data.source import Source
from descent_lab.engine.arrays import Floats
from descent_lab.engine.batches import Stream
from descent_lab.engine.losses import CROSS_ENTROPY, LOSSES
from descent_lab.engine.models.affine import Affine
from descent_lab.engine.moments import Moments
from descent_lab.engine.objective import MeanLoss, in_blocks, mean_over
from descent_lab.engine.optimum import Twin
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import Plan
from descent_lab.engine.softmax_optimum import DENSE, is_sought
from descent_lab.engine.theory import Wandering, batch_limit
from descent_lab.errors import Refusal
from descent_lab.experiment.dataset import Dataset, sample_of
from descent_lab.experiment.problem import BLOW_UP, Problem, strengths
from descent_lab.experiment.results import Centring, Description, Optimum
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import Job, Needs, complete
from descent_lab.notes import Note

WATCH_EFFORT = 50_000  # Nanoseconds that one point's cost may take before it is sampled.
EXACT_EFFORT = 50_000_000  # The same for an occasional one, and for each round of an optimum.
SEPARABLE = (
    "A boundary separates the classes, or nearly does, so no optimum was found: J keeps falling "
    "as θ grows. A penalty would give it one."
)
SEPARABLE_SAMPLE = (
    "No optimum is known: it was sought on a sample of {:,} rows, whose classes a boundary "
    "separates, or nearly does. A penalty would give it one."
)
NOT_SOUGHT = Note(
    "not_sought", f"With over {DENSE} parameters, an optimum is sought only under an L2 penalty."
)
TOO_LARGE = Note(
    "too_large", "The optimum is too large a number to hold. Standardize the features."
)


class DataProblem(Problem):
    whole: MeanLoss
    watched: MeanLoss
    held_out: MeanLoss | None

    def build(self, experiment: Experiment, source: Source) -> Job[Self]:
        self.data = data = Dataset(source, experiment.model.powers, experiment.holdout)
        model = experiment.model.build(data.names)
        yield Needs(data.loading_bytes)
        yield from data.load(centre=bool(experiment.centre_before_powers) and model.can_centre)
        self.cost_name = self._choose_cost(experiment)
        loss = LOSSES[self.cost_name]
        self.task = "classes" if loss.is_right else "regression"
        least = experiment.model.softmax_from if self.cost_name == "log_loss" else None
        classes = (yield from data.find_classes()) if least else 2
        if least and classes >= least:
            model, loss = experiment.model.for_classes(data.names, classes), CROSS_ENTROPY
        else:
            source.need_positive()
        self.standardized = bool(experiment.standardize)
        two_classes = self.task == "classes" and classes == 2
        yield from data.finish_rows(two_classes, self.standardized, model.can_centre)
        self.rows, self.streamed, self._held = data.count, data.streamed, data.rows
        self.has_raw_powers = data.degree > 1 and not data.centring
        if self.task == "regression":
            self.y_size = math.hypot(data.moments.mean[-1], data.moments.deviation[-1]) or 1.0

        most = max(int(EXACT_EFFORT / (20 + model.effort)), sizes.WATCHED_ROWS)
        self.whole = MeanLoss(model, loss, data.sample(most), data.moments, **strengths(experiment))
        few = int(np.clip(WATCH_EFFORT / model.effort, 256, sizes.WATCHED_ROWS))
        self.watched = replace(self.whole, rows=data.sample(few))
        yield None
        if len(rows := data.held_out):
            moments = (yield from Moments.gather(rows)) if self.whole.is_least_squares else None
            self.held_out = MeanLoss(model, loss, sample_of(rows, few), moments)
        if model.is_linear:
            yield from self._find_optimum()
        self.description, self.nbytes = self._describe(), self._count_bytes()
        return self

    def _choose_cost(self, experiment: Experiment) -> str:
        spec, data = experiment.model, self.data
        if experiment.cost and experiment.cost not in spec.costs:
            *others, last = spec.costs
            costs = f"{', '.join(others)} or {last}" if others else last
            raise Refusal("cost", f"A {spec.kind} model's cost is {costs}.")
        if experiment.cost or "log_loss" not in spec.costs:
            return experiment.cost or spec.costs[0]
        named = data.classes or (spec.softmax_from and data.source.numbers_are_classes)
        classes = named or (spec.zero_and_one_are_classes and data.two_values == (0, 1))
        return "log_loss" if classes else spec.costs[0]

    def _find_optimum(self) -> Job[None]:
        exact = self.whole
        if not is_sought(exact):
            self.no_optimum = NOT_SOUGHT
            return
        if not exact.is_least_squares:  # Each of Newton's rounds takes rows × parameters².
            size = self.model.size if self.model.outputs == 1 else min(self.model.size, DENSE)
            rows = int(EXACT_EFFORT / ((500 if exact.has_straight_sides else 100) + size**2 / 8))
            exact = replace(exact, rows=self.data.sample(rows))
        best = yield from self.model.optimum(exact, (yield from self._centred_twin(exact)))
        if not best or not np.isfinite(best.theta).all():
            sampled = self.is_estimate(exact)
            separable = SEPARABLE_SAMPLE.format(len(exact.rows)) if sampled else SEPARABLE
            self.no_optimum = TOO_LARGE if best else Note("separable", separable)
            return
        theta, self.flat = best.theta, best.flat
        self.optimum = Optimum(theta, self.coefficients(theta), best.cost, self.is_estimate(exact))
        if not exact.is_least_squares and len(self.watched.rows) < len(exact.rows):
            yield from self._tilt_sample(exact, theta)

    def _centred_twin(self, exact: MeanLoss) -> Job[Twin | None]:
        """The same cost on centred powers, since raw ones can be too alike to give an optimum."""
        if not self.has_raw_powers or self.model.outputs > 1:
            return None
        twin = Dataset(self.data.source, self.data.degree, self.data.holdout)
        yield Needs(2 * twin.loading_bytes)
        yield from twin.load(centre=True)
        yield from twin.finish_rows(self.task == "classes", standardize=False, intercept=True)
        assert twin.centring
        matrix = expansion(twin.terms, twin.centring.centre, twin.centring.scale)
        matrix[0, 1:] -= self.data.scaling.centre[:-1]
        matrix[:, 1:] /= self.data.scaling.scale[:-1]
        if not matrix.diagonal().all():  # The powers are too small to tell from zero.
            return None
        model, rows = Affine(len(twin.names), True), twin.sample(len(exact.rows))
        objective = MeanLoss(model, exact.loss, rows, twin.moments)
        return Twin(objective, matrix if self.model.intercept else matrix[:, 1:])

    def _tilt_sample(self, exact: MeanLoss, best: Floats) -> Job[None]:
        """Tilt the watched surface so that its lowest point is the optimum's."""

        def height_and_slope(objective: MeanLoss) -> Floats:
            return np.r_[objective.cost(best), objective.gradient(best)]

        blocks = in_blocks(exact.rows, 2 * self.model.effort)
        true = yield from mean_over(blocks, lambda rows: height_and_slope(exact.over(rows)))
        short = true - height_and_slope(self.watched)
        self.watched = replace(self.watched, correction=(short[0] - short[1:] @ best, short[1:]))

    def _describe(self) -> Description:
        data, held_out = self.data, self.held_out
        sampled = held_out and not held_out.moments and len(held_out.rows) < len(data.held_out)
        first = data.centring
        return Description(
            parameters=self.model.names(data.names, data.classes or ()),
            own_names=self.has_own_names,
            task=self.task,
            x_names=data.source.x_names,
            features=data.source.features,
            y_name=data.source.y_name,
            classes=data.classes,
            layers=self.model.layers,
            streamed=data.streamed,
            costs_from_sample=bool(sampled) or self.is_estimate(self.watched),
            centring=Centring(first.centre[:-1], first.scale[:-1]) if first else None,
            held_out_rows=len(data.held_out),
            notes=[*data.notes, self.no_optimum] if self.no_optimum else data.notes,
        )

    def _count_bytes(self) -> int:
        data = self.data
        tables = [data.rows, data.held_out, data.is_held_out, data.shown]
        tables += [self.whole.rows, self.watched.rows]
        # The moments are a few square matrices, and the theory two that are far larger.
        theory = 4 * data.width**4 if data.width <= sizes.THEORY_PARAMETERS else 0
        rows = sum({id(table): table.nbytes for table in tables}.values())
        return self.nbytes + 40 * data.width**2 + theory + rows + data.source.nbytes

    def with_data(self) -> Self:
        return self

    def on_sample(self, size: int) -> Self:
        return self.on_rows(self.data.sample(size))

    def on_rows(self, rows: Floats) -> Self:
        """The problem of fitting only these of its prepared rows."""
        small = copy(self)
        small.rows, small.streamed, small._held = len(rows), False, rows
        small.watched = replace(self.watched.over(rows), moments=Moments.of(rows))
        return small

    def supply(self, plan: Plan, seed: Any) -> Floats | Stream:
        return self.stream(plan.order, seed).rows if self.streamed else self._held

    def stream(self, order: Order, seed: int) -> Blocks:
        return Blocks(self.data.source, self.data.make_ready, order, seed)

    @property
    def signature(self) -> float:
        return float(self.data.raw_moments.mean.sum())

    @property
    def point_effort(self) -> float:
        if self.watched.is_least_squares:
            return 20 + self.model.size**2
        return len(self.watched.rows) * super().point_effort

    def usual_start(self) -> list[float] | Literal["random"]:
        return self.model.usual_start(replace(self.whole, rows=self.data.sample(32)))

    @np.errstate(over="ignore")
    def ceiling(self, start_cost: float) -> float:
        return BLOW_UP * np.fmax(start_cost, self.watched.cost(np.zeros(self.model.size)))

    def distance(self, theta: Floats) -> float | None:
        if not self.optimum:
            return None
        best = self.optimum.theta
        if self.whole.has_straight_sides and self._is_as_good(theta, best):
            return 0.0
        nearest = best + self.flat @ (self.flat.T @ (theta - best))
        dearer = self.whole.penalties(nearest) > self.whole.penalties(best) * (1 + 1e-9)
        return float(np.linalg.norm(theta - (best if dearer else nearest)))

    def _is_as_good(self, theta: Floats, best: Floats) -> bool:
        """Where J has a level floor, the optimum is only one of its points."""
        if self.is_estimate(self.watched):
            return False
        here, least, at_zero = self.watched.costs(np.array([theta, best, 0 * best]))
        return bool(here <= least + 1e-14 * at_zero)

    @np.errstate(all="ignore")
    def coefficients(self, theta: Floats) -> Floats:
        data = self.data
        centre, scale = data.scaling.centre[:-1], data.scaling.scale[:-1]
        values = self.model.unscale(theta, centre, scale, data.raw_moments)
        if not data.centring:
            return values
        centre, scale = data.centring.centre, data.centring.scale
        by_output = values.reshape(-1, self.model.outputs)
        return (expansion(data.terms, -centre / scale, 1 / scale) @ by_output).ravel()

    @np.errstate(all="ignore")
    def thetas(self, coefficients: Floats) -> Floats:
        data, values = self.data, coefficients
        if not (self.standardized and len(values)):
            return values
        if data.centring:
            powers = expansion(data.terms, data.centring.centre, data.centring.scale)
            by_output = values.reshape(len(values), -1, self.model.outputs)
            values = (powers @ by_output).reshape(values.shape)
        # To unscale by the opposite scaling is to scale.
        centre, scale = data.scaling.centre[:-1], data.scaling.scale[:-1]
        opposite = -centre / scale, 1 / scale, data.moments
        return np.array([self.model.unscale(each, *opposite) for each in values])

    @cached_property
    def reachable_size(self) -> float:
        """With raw powers, descent reaches only the part of the optimum that floats resolve."""
        size = super().reachable_size
        if not (size and self.has_raw_powers):
            return size
        if not self.whole.is_least_squares or self.whole.l1 or self.whole.l2:
            return min(size, 1e4 * max(self.data.moments.deviation[-1], 1))
        best = complete(self.model.optimum(self.whole))
        return float(np.abs(best.theta).max()) if best else size

    def is_estimate(self, objective: MeanLoss) -> bool:
        if objective.is_least_squares:
            return self.data.streamed and not self.data.source.exact_moments
        return len(objective.rows) < self.data.count

    def stable_below(self, plan: Plan) -> float | None:
        if not (plan.is_plain and plan.has_steady_rate):
            return None
        if plan.reads_everything:
            return self.batch_limit
        return self.wandering.limit(plan.batch) if self.wandering else None

    @cached_property
    def batch_limit(self) -> float | None:
        return batch_limit(self.whole) if self.whole.is_least_squares else None

    @cached_property
    def wandering(self) -> Wandering | None:
        """The theory of mini-batches, where it applies. Large data is cut to a sample."""
        size = self.model.size
        if not self.batch_limit or size > sizes.THEORY_PARAMETERS:
            return None
        rows = min(sizes.SAMPLED_ROWS, max(sizes.WATCHED_ROWS, 4_000_000 // size**2))
        return Wandering(self.whole, self.data.sample(rows))

    def is_zeroed(self, start: Floats, theta: Floats) -> bool:
        watched = self.watched
        return bool(watched.l1 or watched.l2) and self.model.is_zeroed(watched, start, theta)

    @property
    def is_badly_scaled(self) -> bool:
        if self.standardized or self.model.is_arbitrary:
            return False
        moments = self.data.moments
        varies = moments.deviation[:-1] > 0
        deviation, mean = moments.deviation[:-1][varies], moments.mean[:-1][varies]
        return bool(((1 + deviation**2 + mean**2) / deviation > 100).any())

    @property
    def has_alike_powers(self) -> bool:
        x, moments = slice(len(self.data.source.x_names)), self.data.raw_moments
        off_centre = bool((np.abs(moments.mean) > moments.deviation)[x].any())
        return self.has_raw_powers and self.model.intercept and off_centre
