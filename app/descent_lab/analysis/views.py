"""What the panels draw besides the paths: the surface, its plane, the data and a model's fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from descent_lab.bounds import need
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.experiment.dataset import spread
from descent_lab.experiment.results import Counts, Matrix, Vector
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.sliced import SlicedSurface
from descent_lab.fields import Numbers, Strict, checked_as
from descent_lab.jobs import SLICE, Job

Range = tuple[float, float]
Tables = Annotated[np.ndarray, checked_as(list[list[list[float | None]]])]


class Plane(Strict):
    """The θ drawn at (a, b) is origin + a·u + b·v."""

    origin: Numbers
    u: Numbers
    v: Numbers


class ChosenPlane(Plane):
    labels: list[str]
    explained: Annotated[float | None, Field(description="The paths' share of variance in it.")]


@dataclass
class Grid:
    """`z[j][i]` is J at (`x[i]`, `y[j]`), or null where J has no value."""

    x: Vector
    y: Vector
    z: Matrix
    slice: bool  # There are more than two parameters, so paths leave this plane.
    estimate: bool


@dataclass
class Sample:
    rows: int
    index: Counts
    x: Matrix
    y: Vector
    held_out: list[bool]


@dataclass
class Predictions:
    """If each class has an output, `values` has the likeliest's number, and θ a column for each."""

    values: Matrix
    basis: Matrix | None
    probabilities: Tables | None = None  # Of each class, if each has an output.
    inputs: Matrix | None = None  # What a model with layers is given for each x.


def table(rows: Sequence[Sequence[float]], width: int, field: str) -> Floats:
    if any(len(row) != width for row in rows):
        raise Refusal(field, f"Each needs {width} number{'s' * (width != 1)}.")
    return np.array(rows, np.float64).reshape(-1, width)


def plane_vectors(setup: Setup, plane: Plane) -> tuple[Floats, Floats]:
    """A plane's origin, and its two axes."""
    vectors = table([plane.origin, plane.u, plane.v], setup.problem.model.size, "plane")
    return vectors[0], vectors[1:]


def choose_plane(
    setup: Setup, axes: tuple[int, int] | Literal["principal"], points: Sequence[Sequence[float]]
) -> ChosenPlane:
    """A plane through the optimum or, with none known, through the last of `points`."""
    problem, size = setup.problem, setup.problem.model.size
    thetas = table(points, size, "points") if points else setup.start[None]
    through = problem.optimum.theta if problem.optimum else thetas[-1]
    explained = None
    if axes == "principal" and size > 2:
        # A little of the first two axes gives a path that never moved a plane as well.
        moves = np.vstack([thetas - through, 1e-100 * np.eye(2, size)])
        _, lengths, directions = np.linalg.svd(moves[spread(len(moves), 400)], full_matrices=False)
        u, v = (d * np.sign(d[np.abs(d).argmax()]) for d in directions[:2])
        explained = float((lengths[:2] ** 2).sum() / (lengths**2).sum())
        origin, labels = through, ("first principal direction", "second principal direction")
    else:
        i, j = (0, 1) if axes == "principal" else axes
        if i == j or not 0 <= min(i, j) <= max(i, j) < max(size, 2):
            raise Refusal("axes", f"Choose two different parameters from 0 to {size - 1}.")
        u, v = (np.arange(size) == [[i], [j]]).astype(np.float64)
        names = [*problem.description.parameters, "J"]  # One parameter is drawn against J.
        origin, labels = through * (1 - u - v), (names[i], names[j])
    return ChosenPlane.model_construct(
        origin=origin.tolist(), u=u.tolist(), v=v.tolist(), labels=[*labels], explained=explained
    )


def default_window(setup: Setup, origin: Floats, axes: Floats) -> tuple[Range, Range]:
    """A window around the start and the optimum, whatever the data's scale."""
    problem = setup.problem
    start = axes @ (setup.start - origin)
    if problem.named:
        low, high = np.transpose(problem.named.window)
        (a, c), (b, d) = np.minimum(low, start), np.maximum(high, start)
        return (a, b), (c, d)
    centre = axes @ (problem.optimum.theta - origin) if problem.optimum else 0 * start
    reach = 1.5 * max(np.abs(start - centre).max(), 0.1 * np.abs(centre).max()) or 1.0
    reach = reach if problem.optimum else max(reach, 3.0)
    return (centre[0] - reach, centre[0] + reach), (centre[1] - reach, centre[1] + reach)


def grid_points(
    setup: Setup, x_range: Range | None, y_range: Range | None, size: int, plane: Plane | None
) -> tuple[Floats, Floats, Floats, Floats]:
    """A grid's x and y values, and the origin and two axes of its plane."""
    origin, axes = plane_vectors(setup, plane or choose_plane(setup, (0, 1), []))
    usual = default_window(setup, origin, axes)
    x, y = np.linspace(*(x_range or usual[0]), size), np.linspace(*(y_range or usual[1]), size)
    return x, y, origin, axes


def surface(
    setup: Setup, x_range: Range | None, y_range: Range | None, size: int, plane: Plane | None
) -> Job[Grid]:
    problem = setup.problem
    x, y, origin, axes = grid_points(setup, x_range, y_range, size, plane)
    check_effort(size * size * problem.point_effort, "size")
    if isinstance(sliced := problem.watched, SlicedSurface) and _is_plain(origin, axes):
        z, estimate = yield from sliced.grid(x, y)
        return Grid(x, y, z, False, estimate)
    places = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    z = yield from in_slices(
        lambda at: problem.watched.costs(origin + at @ axes), places, problem.point_effort
    )
    estimate = problem.is_estimate(problem.watched)
    return Grid(x, y, z.reshape(size, size), problem.model.size > 2, estimate)


def _is_plain(origin: Floats, axes: Floats) -> bool:
    """Whether a place on the plane is θ itself."""
    return not origin.any() and bool((axes == np.eye(*axes.shape)).all())


def in_slices(measure: Callable[[Floats], Floats], thetas: Floats, effort: float) -> Job[Floats]:
    """`measure(thetas)`, given the nanoseconds that one θ takes."""
    pieces, together = [], max(1, int(SLICE / effort))
    for at in range(0, len(thetas), together):
        with np.errstate(all="ignore"):
            pieces.append(measure(thetas[at : at + together]))
        yield None
    return np.concatenate(pieces)


def check_effort(effort: float, field: str) -> None:
    need("VIEW_WORK", effort, field, "This is {times:.2g} times the work allowed. Ask for less.")


def sample(setup: Setup, size: int) -> Sample:
    if not setup.problem.rows:
        return Sample(0, np.arange(0), np.zeros((0, 0)), np.zeros(0), [])
    data = setup.problem.with_data().data
    chosen = spread(len(data.shown), size)
    index, rows = data.shown_index[chosen], data.shown[chosen]
    x, y = rows[:, :-1].copy(), rows[:, -1].copy()
    return Sample(data.source.rows, index, x, y, data.is_held_out[index].tolist())


def predictions(
    setup: Setup, x: Sequence[Sequence[float]], thetas: Sequence[Sequence[float]]
) -> Job[Predictions]:
    problem, model = setup.problem.with_data(), setup.problem.model
    numbers = len(x) * (len(thetas) * model.outputs + len(problem.data.names))
    need("PREDICTIONS", numbers, "x", "One request may ask for {most:,} numbers.")
    rows = problem.data.prepare(table(x, len(problem.data.source.x_names), "x"))
    points = table(thetas, model.size, "thetas")

    def predict(some: Floats) -> Floats:
        return problem.watched.loss.prediction(problem.watched.outputs(rows, some))

    effort = 4 * len(x) * (20 + model.effort)
    values = (yield from in_slices(predict, points, effort)) if len(points) else predict(points)
    found = Predictions(np.ascontiguousarray(values), model.basis(rows[:, :-1]))
    if model.outputs > 1:
        found.values, found.probabilities = values.argmax(axis=-1).astype(float), found.values
    if model.layers:
        found.inputs = rows[:, :-1].copy()
    return found
