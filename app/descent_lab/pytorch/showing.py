"""From recorded histories to an experiment: a surface on some plane, and given paths on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from descent_lab.engine.arrays import Floats
from descent_lab.engine.surfaces import Parameters
from descent_lab.errors import Refusal
from descent_lab.experiment.own import OwnSurface
from descent_lab.experiment.problem import BLOW_UP
from descent_lab.jobs import Job
from descent_lab.notes import Note
from descent_lab.pytorch import planes
from descent_lab.pytorch.history import History
from descent_lab.pytorch.landscape import Costs, Landscape, agree
from descent_lab.pytorch.planes import Plane, Point, Space
from descent_lab.pytorch.twin import Twin

Window = tuple[tuple[float, float], tuple[float, float]]
RUNAWAY = 10  # A path that blows up is framed until its cost has risen so many times.


def first_cost(module: Any, cost: Any) -> float:
    """Tries the cost at once, so that a mistake in it does not show only after training."""
    if not math.isfinite(value := Twin(module, cost).cost()):
        raise Refusal("cost", f"It is {value} at the start, so there is nothing to descend.")
    return value


class Coordinates(Parameters):
    def __init__(self, names: list[str], effort: float) -> None:
        super().__init__(len(names), effort)
        self.own_names = names

    def names(self, features: list[str], classes: tuple[str, ...] = ()) -> list[str]:
        return self.own_names


@dataclass(eq=False)
class Measured:
    """A path with its true costs. It ends before the first step that has none."""

    label: str
    history: History
    steps: list[int]
    costs: list[float]
    lost_at: int | None

    @property
    def points(self) -> list[Point]:
        return [(self.history, step) for step in self.steps]

    @property
    def has_diverged(self) -> bool:
        return self.lost_at is not None or self._is_above(self.costs[-1], BLOW_UP)

    @property
    def sound(self) -> int:
        """How many of its points are worth framing."""
        high = [self.has_diverged and self._is_above(cost, RUNAWAY) for cost in self.costs]
        return [*high, True].index(True)

    @property
    def end(self) -> Point:
        """Its last point or, if it diverged, its best."""
        best = int(np.argmin(self.costs[: self.sound])) if self.has_diverged else -1
        return self.points[best]

    def _is_above(self, cost: float, times: float) -> bool:
        return cost > self.costs[0] + times * max(abs(self.costs[0]), 1)

    def entry(self, places: Floats) -> dict[str, Any]:
        rows: list[Any] = list(zip(places.tolist(), self.steps, self.costs, strict=True))
        if self.lost_at is not None:
            rows.append(([None] * places.shape[1], self.lost_at, None))
        iterates, steps, costs = zip(*rows, strict=True)
        given = {"iterates": iterates, "step_numbers": steps, "true_costs": costs}
        return given | {"label": self.label}


def measure(twin: Twin, label: str, history: History) -> Job[Measured]:
    path = Measured(label, history, [], [], None)
    for step in history.steps:
        state = history.state(step)
        twin.load(state)
        cost = twin.cost()
        # Its square is summed later, and must not overflow.
        is_usable = all(state[name].float().norm() < 1e17 for name in history.trained)
        if not (math.isfinite(cost) and is_usable):
            path.lost_at = step
            break
        path.steps.append(step)
        path.costs.append(cost)
        yield None
    if not path.steps:
        raise Refusal("cost", f"It has no finite value at the start of “{label}”.")
    return path


def experiment(
    histories: Mapping[str, History],
    cost: Any,
    start_costs: Sequence[float],
    kind: str,
    seed: int,
    exact: bool,
) -> Job[dict[str, Any]]:
    """`start_costs` has what each recorder's own cost gave when it was made, if it counts."""
    module = next(iter(histories.values())).module
    space, twin, paths = Space(list(histories.values())), Twin(module, cost), []
    for label, history in histories.items():
        paths.append((yield from measure(twin, label, history)))
    # One that blew up would shrink the others to a dot, so it has no say in the plane.
    framed = [path for path in paths if not path.has_diverged] or paths
    plane, anchors = yield from _plane(space, paths, framed, kind, seed)

    points = [point for path in paths for point in path.points]
    places, held, squares = (each.numpy() for each in (yield from plane.project(points)))
    if kind == "line":
        places[points.index(anchors[1])] = 1  # But for rounding, it is.
    counted = np.concatenate(  # The points that the window holds.
        [np.arange(len(path.steps)) < (path.sound if path in framed else 0) for path in paths]
    )
    total = squares[counted].sum()
    shares = held[counted].sum(axis=0).clip(0) / total if total else np.eye(places.shape[1])[0]
    explained = min(float(shares.sum()), 1)

    found = Costs(twin, plane, anchors)
    names, labels, about = _words(kind, paths, shares, explained)
    notes = [about, *_doubts(paths, start_costs, found)]
    model, window = Coordinates(names, 2 * twin.nanoseconds), _window(kind, places[counted], plane)
    landscape = Landscape(model, labels, window, notes, found, explained, exact)
    each = np.split(places, np.cumsum([len(path.steps) for path in paths])[:-1])
    return {
        "model": OwnSurface(name=type(module).__name__, surface=landscape),
        "start": places[0].tolist(),
        "max_points": max(len(path.steps) for path in paths) + 1,
        "optimizers": [path.entry(own) for path, own in zip(paths, each, strict=True)],
    }


def _plane(
    space: Space, paths: list[Measured], framed: list[Measured], kind: str, seed: int
) -> Job[tuple[Plane, list[Point]]]:
    """The plane, and the recorded points that lie on it."""
    if kind == "line":
        if len(paths) > 2:
            raise Refusal("plane", f"A line joins two solutions, but there are {len(paths)}.")
        ends = [paths[0].end if paths[1:] else paths[0].points[0], paths[-1].end]
        return planes.line(space, *ends), ends
    best = min(framed, key=lambda path: path.costs[path.points.index(path.end)]).end
    if kind == "random":
        return planes.filter_normalized(space, best, seed), [best]
    points = [point for path in framed for point in path.points[: path.sound]]
    return (yield from planes.principal(space, best, points)), [best]


def _window(kind: str, places: Floats, plane: Plane) -> Window:
    if kind == "random":
        return (-1, 1), (-1, 1)
    if kind == "line":
        return (-0.5, 1.5), (0, 1)
    places = np.pad(places, [(0, 0), (0, 2 - places.shape[1])])
    low, high = places.min(axis=0), places.max(axis=0)
    longest = (high - low).max() or 0.1 * float(torch.linalg.vector_norm(plane.origin)) or 1
    reach = 0.7 * np.maximum(high - low, 0.7 * longest)
    (a, c), (b, d) = ((low + high) / 2 + np.outer([-1, 1], reach)).tolist()
    return (a, b), (c, d)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0095 else "under 1%"


def _words(
    kind: str, paths: list[Measured], shares: Floats, explained: float
) -> tuple[list[str], list[str], Note]:
    """The names of the coordinates, the labels of their axes, and what the picture shows."""
    holds = f"holds {_percent(explained)} of the motion"
    beside = "J is the cost there, and the true cost is that of the real weights."
    if kind == "line":
        ends = [path.label for path in paths] if paths[1:] else ["the start", "the end"]
        about = f"The line from {ends[0]} to {ends[1]} {holds}. {beside}"
        return ["s"], [f"s (0 is {ends[0]}, 1 is {ends[1]})"], Note("projected", about)
    names = ["u", "v"][: len(shares)]
    directions, held = "the principal", [f"{_percent(share)} of the motion" for share in shares]
    if kind == "random":
        directions, held = "two random, filter-normalized", ["random direction"] * len(shares)
    labels = [f"{name} ({words})" for name, words in zip(names, held, strict=True)]
    about = f"The plane of {directions} directions {holds}. {beside}"
    return names, labels, Note("projected", about)


def _doubts(paths: list[Measured], start_costs: Sequence[float], found: Costs) -> list[Note]:
    if not found.is_repeatable:
        words = "The cost differs from call to call, so the surface is noisy. Give it fixed data."
        return [Note("cost_varies", words)]
    return [
        Note(
            "cost_differs",
            f"At the start of {path.label} this cost is {path.costs[0]:.4g}, but its recorder "
            f"found {then:.4g}. The costs differ, or the data that they read has changed.",
        )
        for path, then in zip(paths, start_costs, strict=False)
        if not agree(path.costs[0], then)
    ]
