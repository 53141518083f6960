"""Which plane of parameter space a run is drawn in, and how much of that plane is shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from descent_lab.analysis import curves, views
from descent_lab.analysis.views import ChosenPlane, Plane, Range
from descent_lab.engine.arrays import Floats
from descent_lab.experiment.results import Status
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.sliced import SlicedSurface

Axes = tuple[int, int] | Literal["principal"]
PLANE_POINTS = 40  # Iterates of each path that choose the principal directions.
THINNEST = 40  # Beyond this ratio of its sides, equal scales would hide one parameter's movement.
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass
class Frame:
    """The part of a plane that the surface and the contours show. With one parameter, y is J."""

    plane: ChosenPlane
    x: Range
    y: Range
    holds: tuple[Range, Range]  # The least that a frame must show: the start, minima and paths.
    slice: bool  # There are more than two parameters, so paths leave this plane.
    to_scale: bool  # Both axes can have the same scale.


def frame(
    setup: Setup,
    paths: Sequence[tuple[Floats, Status | None]] = (),
    axes: Axes = "principal",
    done: bool = True,
) -> Frame:
    """`paths` has the iterates of each, and its status if it has ended."""
    problem, steady = setup.problem, _steady(setup, paths)
    plane = _plane(setup, steady, axes)
    # A path that is still computing may be on its way to infinity.
    trusted = steady if done or not problem.optimum else []
    if problem.model.size == 1:
        runaways = [thetas for thetas, _ in paths if not any(thetas is path for path in steady)]
        return _curve_frame(setup, plane, trusted, runaways)
    start = place(plane, setup.starts[:1])
    visited = place(plane, np.vstack([setup.starts, *trusted]))
    minima = place(plane, known_minima(setup))
    if problem.model.size > 2 and len(visited) > 1:
        # A polynomial's optimum can be so remote that the paths would shrink to a dot beside it.
        travelled = np.hypot(*(visited - start).T).max()
        minima = minima[np.hypot(*(minima - start).T) <= 6 * travelled] if travelled else minima
    held = _extent(np.vstack([visited, minima]))

    if window := problem.description.window:
        shown = _extent(np.vstack([np.transpose(window), _padded(held, 0.03)]))
    else:
        beyond = minima[:1] + 0.55 * (minima[:1] - start)  # Lets the far side of the bowl rise.
        shown = _squared(_extent(np.vstack([held, beyond])), problem.standardized)
        shown = _padded(shown, 0.1 if len(minima) else 0.25)
    sides = shown[1] - shown[0]
    to_scale = bool(sides.max() <= THINNEST / 2 * sides.min())
    return Frame(plane, *_ranges(shown), _ranges(held), problem.model.size > 2, to_scale)


def _curve_frame(
    setup: Setup, plane: ChosenPlane, steady: Sequence[Floats], runaways: Sequence[Floats]
) -> Frame:
    held = np.vstack([setup.starts, *steady, known_minima(setup)])
    # The last of these is the optimum, or else the end of the best path.
    if window := setup.problem.description.window:
        x = min(window[0][0], float(held.min())), max(window[0][1], float(held.max()))
    else:
        x = curves.theta_range(setup, held[:, 0], held[-1, 0], runaways)
    costs = setup.problem.watched.costs(np.vstack([setup.starts, held[-1:], *_few(steady)]))
    costs = costs[np.abs(costs) < 1e100]
    heights = (float(costs.min()), float(costs.max())) if len(costs) else (0.0, 0.0)
    holds = (float(held.min()), float(held.max())), heights
    return Frame(plane, x, curves.cost_range(setup, x, heights), holds, False, False)


def place(plane: Plane, thetas: Floats) -> Floats:
    """Where each θ is drawn, as a row of x and y."""
    return (thetas - plane.origin) @ np.transpose([plane.u, plane.v])


def known_minima(setup: Setup) -> Floats:
    """A row for each."""
    problem = setup.problem
    if problem.description.minima:
        return np.array(problem.description.minima, np.float64)
    return problem.optimum.theta[None] if problem.optimum else np.empty((0, problem.model.size))


def parameter_name(setup: Setup, j: int) -> str:
    """Such as “θ₁ (slope)”. A coefficient's own name alone would read as the data's axis."""
    symbol, name = f"θ{j}".translate(LOWERED), setup.problem.description.parameters[j]
    if setup.problem.description.own_names:
        return name
    if name == "x" and setup.problem.task == "regression":
        name = "slope"
    return symbol if re.fullmatch(r"(θ|t|theta)[\d₀-₉]+", name) else f"{symbol} ({name})"


def _steady(setup: Setup, paths: Sequence[tuple[Floats, Status | None]]) -> list[Floats]:
    """The paths with the best last, less any that ran away, which would shrink all else to a dot.

    One that only walked into a hole stays.
    """
    kept = []
    for thetas, status in paths:
        cost = setup.problem.watched.cost(thetas[-1])
        is_far = np.abs(thetas[-1]).max() > 100 * (1 + np.abs(setup.starts).max())
        if status != "diverged" or (cost < setup.problem.watched.cost(thetas[0]) and not is_far):
            kept.append((cost, thetas))
    return [thetas for _, thetas in sorted(kept, key=lambda pair: -pair[0])]


def _plane(setup: Setup, paths: Sequence[Floats], axes: Axes) -> ChosenPlane:
    """With no optimum to pass through, it passes through the end of the last path."""
    size = setup.problem.model.size
    axes = axes if size > 2 else (0, 1)
    plane = views.choose_plane(setup, axes, np.vstack([setup.starts[0], *_few(paths)]).tolist())
    if isinstance(sliced := setup.problem.watched, SlicedSurface):
        plane.labels = [*sliced.labels, "J"][:2]
    elif axes == "principal":
        plane.labels = ["u (first principal direction)", "v (second)"]
    else:
        plane.labels = [parameter_name(setup, j) if j < size else "J" for j in axes]
    return plane


def _few(paths: Sequence[Floats]) -> list[Floats]:
    return [np.vstack([path[:: -(-len(path) // PLANE_POINTS)], path[-1]]) for path in paths]


# A box has two rows: its lowest x and y, and its highest.


def _extent(places: Floats) -> Floats:
    return np.array([places.min(axis=0), places.max(axis=0)])


def _around(centre: Floats, sides: Floats) -> Floats:
    return centre + np.outer([-0.5, 0.5], sides)


def _squared(box: Floats, standardized: bool) -> Floats:
    """Nearly square, unless the parameters are in such different units that each needs its own."""
    sides = box[1] - box[0]
    short, long = sides.min(), sides.max()
    if not standardized and short > 1e-9 * long and long > THINNEST * short:
        return box
    return _around(box.mean(axis=0), np.maximum(sides, 0.7 * long))


def _padded(box: Floats, share: float) -> Floats:
    sides, sizes = box[1] - box[0], np.abs(box).max(axis=0)
    # A side that rounding alone could make has no room for a grid.
    fresh = np.where(sizes > 0, sizes, 2)
    return _around(
        box.mean(axis=0), np.where(sides > 1e-12 * sizes, sides * (1 + 2 * share), fresh)
    )


def _ranges(box: Floats) -> tuple[Range, Range]:
    (left, bottom), (right, top) = box.tolist()
    return (left, right), (bottom, top)
