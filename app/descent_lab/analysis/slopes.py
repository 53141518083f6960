"""The lie of the land: one batch's valley, each example's step, the gradient and the curvature."""

from dataclasses import dataclass, replace

import numpy as np

from descent_lab.analysis.shared import one_theta
from descent_lab.analysis.steps import batch_objective
from descent_lab.analysis.views import (
    Grid,
    Plane,
    Range,
    Tables,
    check_effort,
    choose_plane,
    grid_points,
    in_slices,
    plane_vectors,
)
from descent_lab.bounds import need
from descent_lab.data.features import Scaling
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.experiment.results import Matrix, Vector
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job

# A grid as the surface is asked for: its ranges, its size and its plane.
Window = tuple[Range | None, Range | None, int, Plane | None]


@dataclass
class Fan:
    """Plain descent's step from θ for each example alone, and for all of them together."""

    steps: Matrix
    mean: Vector
    rows: int  # If there are more than `steps`, those are a sample, and `mean` is not theirs.
    learning_rate: float


@dataclass
class Slopes:
    """`downhill[j][i]` is −∇J at (`x[i]`, `y[j]`), along the plane's two axes."""

    x: Vector
    y: Vector
    downhill: Tables


@dataclass
class Curvature:
    """The Hessian's eigenvalues, steepest first, each with its axis."""

    theta: Vector
    values: Vector
    axes: Matrix
    condition: float | None  # Steepest over gentlest. Null unless J curves up in every direction.
    standardized_condition: float | None  # For linear regression that is not standardized.
    plane_values: Vector  # The same two for the cut that the plane makes.
    plane_axes: Matrix


def grid(setup: Setup, window: Window) -> tuple[Floats, Floats, Floats, Floats]:
    """A grid's x and y values, the θ at each of its points row by row, and its plane's axes."""
    x, y, origin, axes = grid_points(setup, *window)
    message = "This grid is too fine for a model with so many parameters."
    need("TRACE_NUMBERS", len(x) * len(y) * len(origin), "size", message)
    return x, y, origin + np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) @ axes, axes


def valley(setup: Setup, optimizer: int, step: int, window: Window) -> Job[Grid]:
    """The cost of the examples that one step reads: the only surface that this step can see."""
    objective, sampled = yield from batch_objective(setup, optimizer, step)
    x, y, thetas, _ = grid(setup, window)
    each = len(objective.rows) * (5 + setup.problem.model.effort)
    check_effort(len(thetas) * each, "size")
    z = yield from in_slices(objective.costs, thetas, each)
    return Grid(x, y, z.reshape(len(y), len(x)), setup.problem.model.size > 2, sampled)


@np.errstate(all="ignore")
def fan(
    setup: Setup, theta: list[float] | None, rate: float, size: int, plane: Plane | None
) -> Fan:
    problem = setup.problem.with_data()
    at = setup.start if theta is None else one_theta(setup, theta)
    watched, weights = problem.watched, problem.model.penalized
    each = watched.example_gradients(problem.data.sample(size), at)
    steps = -rate * (each + (watched.l2 * at + watched.l1 * np.sign(at)) * weights)
    mean = -rate * watched.subgradient(at)
    if plane:
        axes = plane_vectors(setup, plane)[1]
        steps, mean = steps @ axes.T, axes @ mean
    return Fan(steps, mean, problem.data.count, rate)


def field(setup: Setup, window: Window) -> Job[Slopes]:
    x, y, thetas, axes = grid(setup, window)
    watched, each = setup.problem.watched, 2 * setup.problem.point_effort
    check_effort(len(thetas) * each, "size")
    arrows = yield from in_slices(lambda at: -watched.subgradient(at) @ axes.T, thetas, each)
    return Slopes(x, y, arrows.reshape(len(y), len(x), 2))


def curvature(setup: Setup, theta: list[float] | None, plane: Plane | None) -> Curvature:
    """At θ or, without one, at the optimum if it is known and else at the start."""
    problem = setup.problem
    message = "Curvature takes up to {most} parameters."
    need("CURVATURE_PARAMETERS", problem.model.size, "experiment.model", message)
    if problem.whole.has_kinks:
        message = f"The {problem.cost_name} cost has kinks, so no curvature describes its bowl."
        raise Refusal("experiment.cost", message)
    at = problem.optimum.theta if problem.optimum else setup.start
    at = at if theta is None else one_theta(setup, theta)
    hessian = problem.watched.hessian(at)
    if not np.isfinite(hessian).all():
        raise Refusal("theta", "The cost has no curvature here.")
    cut = plane_vectors(setup, plane or choose_plane(setup, (0, 1), []))[1]
    values, axes = principal(hessian)
    standardized = standardized_condition(setup)
    return Curvature(
        at, values, axes, condition(values), standardized, *principal(cut @ hessian @ cut.T)
    )


def principal(hessian: Floats) -> tuple[Floats, Floats]:
    values, axes = np.linalg.eigh(hessian)
    return values[::-1].copy(), axes.T[::-1].copy()


def condition(values: Floats) -> float | None:
    return float(values[0] / values[-1]) if values[-1] > 1e-15 * abs(values[0]) else None


def standardized_condition(setup: Setup) -> float | None:
    if setup.problem.standardized or not setup.problem.watched.is_least_squares:
        return None
    problem = setup.problem.with_data()
    watched, moments = problem.watched, problem.data.moments
    scaling = Scaling.standardizing(moments, problem.model.intercept)
    standardized = replace(watched, moments=moments.rescale(scaling.centre, scaling.scale))
    return condition(principal(standardized.hessian(setup.start))[0])
