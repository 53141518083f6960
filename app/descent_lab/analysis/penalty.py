"""A penalty seen as a budget for the weights, and the optimum for every strength of it.

The optimum under a penalty is also the lowest point of the plain cost among weights of its own
size. So the ball of that size, L1's diamond or L2's circle, touches the plain cost's contour there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from descent_lab.analysis import budgets
from descent_lab.analysis.slopes import Window
from descent_lab.analysis.views import check_effort, grid_points
from descent_lab.engine.arrays import Floats
from descent_lab.engine.objective import MeanLoss
from descent_lab.errors import Refusal
from descent_lab.experiment.data_problem import DataProblem
from descent_lab.experiment.results import Matrix, Vector
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.notes import Note, Noted

Kind = Literal["l1", "l2"]
SAMPLE, STRENGTHS = 2_000, 60
CUTS, FINENESS = 400, 1e-4  # An outline is within this share of the window of the true one.


@dataclass
class Touching:
    """Two convex outlines in the plane, cut off at the window, which touch at `theta`.

    `ball` holds the weights whose `norm` is at most the optimum's, and `contour` the θ whose
    `cost` without the penalty is. Either is empty if the window misses it.
    """

    kind: Kind
    theta: Vector
    penalized: list[bool]
    norm: float
    cost: float
    ball: Matrix
    contour: Matrix


@dataclass
class Optima(Noted):
    """`thetas[k]` is the optimum at `strengths[k]`. A strength that has none is left out."""

    kind: Kind
    strengths: Vector
    thetas: Matrix
    penalized: list[bool]


def penalized_problem(setup: Setup) -> tuple[DataProblem, Kind, float]:
    if not (penalty := setup.experiment.penalty):
        raise Refusal("experiment.penalty", "This needs a penalty.")
    if not (setup.problem.rows and setup.problem.model.is_linear):
        message = "This needs the exact optimum, which linear, logistic and softmax models have."
        raise Refusal("experiment.model", message)
    return setup.problem.with_data(), penalty.kind, penalty.strength


def norm_of(kind: Kind, weights: Floats) -> float:
    return float(np.linalg.norm(weights, 1 if kind == "l1" else 2))


def touching(setup: Setup, window: Window) -> Job[Touching]:
    problem, kind, _ = penalized_problem(setup)
    if not problem.optimum:
        raise Refusal("experiment", problem.no_optimum)
    best, on = problem.optimum.theta, problem.model.penalized
    plain = replace(problem.watched, l1=0, l2=0)
    norm, cost = norm_of(kind, on * best), plain.cost(best)
    x, y, origin, axes = grid_points(setup, *window)
    corner, sides = np.array([x[0], y[0]]), np.array([x[-1] - x[0], y[-1] - y[0]])
    spans = sides[:, None] * axes

    def beyond_ball(theta: Floats) -> tuple[float, Floats]:
        size = norm_of(kind, weights := on * theta)
        return size - norm, np.sign(weights) if kind == "l1" else weights / (size or 1)

    def beyond_contour(theta: Floats) -> tuple[float, Floats]:
        return plain.cost(theta) - cost, plain.gradient(theta)

    ball = yield from outline(beyond_ball, origin + corner @ axes, spans)
    contour = yield from outline(beyond_contour, origin + corner @ axes, spans)
    shapes = corner + sides * ball, corner + sides * contour
    return Touching(kind, best, (on > 0).tolist(), norm, cost, *shapes)


def outline(
    beyond: Callable[[Floats], tuple[float, Floats]], origin: Floats, spans: Floats
) -> Job[Floats]:
    """The part of the unit square where a convex function of θ is at most zero.

    `beyond` gives its value and gradient. The corner that is furthest outside is cut off along the
    function's tangent, again and again (Kelley, 1960), which leaves a diamond's corners sharp.
    """

    @np.errstate(all="ignore")
    def corner(at: Floats) -> Floats:
        """Its place, how far it is from the tangent, and the tangent's normal."""
        excess, gradient = beyond(origin + at @ spans)
        slope = spans @ gradient
        length = np.linalg.norm(slope)
        return np.r_[at, excess / length if excess > 0 else 0, slope / length]

    corners = np.array([corner(np.array(at)) for at in ((0.0, 0), (1.0, 0), (1.0, 1), (0.0, 1))])
    for _ in range(CUTS):
        if not len(corners) or not (worst := corners[corners[:, 2].argmax()])[2] > FINENESS:
            break
        if not np.isfinite(worst).all():  # The function is level, and above zero.
            return np.empty((0, 2))
        outside = worst[2] + (corners[:, :2] - worst[:2]) @ worst[3:]
        kept, after = [], np.roll(np.arange(len(corners)), -1)
        for k, (here, there) in enumerate(
            zip(outside.tolist(), outside[after].tolist(), strict=True)
        ):
            if here <= 0:
                kept.append(corners[k])
            if here * there < 0:
                edge = corners[after[k], :2] - corners[k, :2]
                kept.append(corner(corners[k, :2] + edge * here / (here - there)))
        corners = np.reshape(kept, (-1, 5))
        yield None
    return corners[:, :2]


def optima(setup: Setup, strengths: list[float] | None) -> Job[Optima]:
    problem, kind, own = penalized_problem(setup)
    if (size := problem.model.size) > budgets.OPTIMA_PARAMETERS:
        message = (
            f"This takes up to {budgets.OPTIMA_PARAMETERS} parameters, and there are {size:,}."
        )
        raise Refusal("experiment.model", message)
    objective, notes = problem.whole, []
    if not objective.is_least_squares and problem.rows > SAMPLE:
        objective = problem.on_sample(SAMPLE).watched
    if problem.is_estimate(objective):
        notes.append(Note("sampled", "Found on a sample of the rows."))
    path = RegularizationPath(replace(objective, l1=0, l2=0), kind)
    if strengths:
        rows = 1 if objective.is_least_squares else len(objective.rows)
        check_effort(len(strengths) * 10 * (rows * size**2 + 200_000), "strengths")
        for strength in strengths:
            yield from path.at(strength)
    else:
        yield from path.trace(own)
    found = [strength for strength in strengths or sorted(path.found) if strength in path.found]
    if 0 in path.missing:
        words = "Without the penalty there is no optimum: θ grows for ever as λ shrinks."
        notes.append(Note("separable", words))
    thetas = np.reshape([path.found[strength] for strength in found], (-1, size))
    return Optima(
        kind, np.array(found), thetas, (problem.model.penalized > 0).tolist(), notes=notes
    )


class RegularizationPath:
    """The optimum of a plain cost under each strength of penalty that has been tried."""

    def __init__(self, plain: MeanLoss, kind: Kind) -> None:
        self.plain, self.kind = plain, kind
        self.found: dict[float, Floats] = {}
        self.missing: set[float] = set()

    def at(self, strength: float) -> Job[Floats]:
        """The penalized weights of that optimum, or NaN if there is none."""
        if strength not in self.found:
            penalty: Any = {self.kind: strength}
            best = yield from self.plain.model.optimum(replace(self.plain, **penalty))
            if not best or not np.isfinite(best.theta).all():
                self.missing.add(strength)
                return np.full(self.plain.model.size, np.nan)
            self.found[strength] = best.theta
        return self.found[strength] * self.plain.penalized

    def trace(self, own: float) -> Job[None]:
        """Go out to where the weights have vanished and in to no penalty, then fill the gaps."""
        plain, zero, length = self.plain, np.zeros(self.plain.model.size), np.linalg.norm
        slope = float(np.abs(plain.gradient(zero) * plain.penalized).max())
        middle = slope if self.kind == "l1" else plain.curvature(zero)[0]
        middle = middle if 1e-100 < middle < 1e100 else 1.0
        free = yield from self.at(0)
        for power in range(4 if self.missing else 15):
            if length((yield from self.at(middle / 4**power)) - free) <= 0.02 * length(free):
                break
        longest = max((length(t * plain.penalized) for t in self.found.values()), default=0)
        for power in range(15):
            weights = yield from self.at(middle * 4**power)
            if not length(weights) > (0 if self.kind == "l1" else 0.01 * longest):
                break
        yield from self.at(own)
        for _ in range(STRENGTHS - len(self.found)):
            known = np.array(sorted(self.found.keys() - {0}))
            thetas = np.reshape([self.found[strength] for strength in known], (-1, len(zero)))
            # The path bends where a weight reaches zero, so it needs more points there.
            bends = np.diff(thetas == 0, axis=0).any(axis=1)
            gaps = length(np.diff(thetas, axis=0), axis=1) * np.where(bends, 8, 1)
            gaps[known[1:] < 1.001 * known[:-1]] = 0
            if not gaps.any():
                break
            yield from self.at(float(np.sqrt(known[gaps.argmax() :][:2]).prod()))
