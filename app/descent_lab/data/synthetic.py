"""Rows made from a seed. Links depend on these recipes, so they must never change their output.

Row i is made from its own numbers of the seed's streams, so any tile can be made on its own, and
asking for more rows keeps the earlier ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from descent_lab.data.source import Source, numbered_names, tile_rows
from descent_lab.engine import random
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.moments import Moments
from descent_lab.jobs import Job

X_MEAN = 0.5  # Off centre, so that the bowl is tilted until x is standardized.


def slopes(features: int) -> Floats:
    """2, −1, 2/3, −1/2, …"""
    j = np.arange(features)
    return 2 * (-1.0) ** j / (j + 1)


# A recipe turns `rows` of bell-shaped numbers into x and y, in place. `place()` gives each row a
# number from 0 to 1, and `index` is its row number.
Place = Callable[[], Floats]


def line(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    """y = 1 + 2x + noise"""
    weights = slopes(rows.shape[1] - 1)
    y = rows @ np.append(weights, noise)
    rows += X_MEAN
    np.add(y, 1 + X_MEAN * weights.sum(), out=rows[:, -1])


def outliers(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    """The line, but every twentieth row is far to the right and far too low."""
    line(rows, noise, place, index)
    stray = index % 20 == 7
    rows[stray, 0] = 2.5 + rows[stray, 0] / 4
    rows[stray, 1] = rows[stray, 1] / 2 - 12


def wave(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    """y = 2 sin(1.5x) + noise"""
    rows[:, 0] = 6 * place() - 3
    rows[:, 1] = 2 * np.sin(1.5 * rows[:, 0]) + noise * rows[:, 1]


def classes(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    """Class 1 wherever the noisy line is above its mean."""
    above = rows @ np.append(slopes(rows.shape[1] - 1), noise) > 0
    rows += X_MEAN
    rows[:, -1] = above


def moons(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    angle, side = np.pi * place(), 1 - 2 * (index % 2)
    scatter(rows, noise, side * (np.cos(angle) - 0.5), side * (np.sin(angle) - 0.25), index)


def circles(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    angle, radius = 2 * np.pi * place(), 1 - 0.55 * (index % 2)
    scatter(rows, noise, radius * np.cos(angle), radius * np.sin(angle), index)


def xor(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    x = 1 - 2 * (index // 2 % 2)
    scatter(rows, noise, x, x * (1 - 2 * (index % 2)), index)


def spiral(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    radius = 0.1 + 0.9 * place()
    angle = 2.5 * np.pi * radius + np.pi * (index % 2)
    scatter(rows, noise, radius * np.cos(angle), radius * np.sin(angle), index)


def blobs(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    angle = 2 * np.pi * (index % 3) / 3
    scatter(rows, noise, np.sin(angle), np.cos(angle), index)
    rows[:, 2] = index % 3


def pinwheel(rows: Floats, noise: float, place: Place, index: Ints) -> None:
    radius = 0.1 + 0.9 * place()
    angle = 1.3 * np.pi * radius + 2 * np.pi * (index % 3) / 3
    scatter(rows, noise, radius * np.cos(angle), radius * np.sin(angle), index)
    rows[:, 2] = index % 3


def scatter(rows: Floats, noise: float, x1: Floats | Ints, x2: Floats | Ints, index: Ints) -> None:
    """Noisy points around (x1, x2), in classes that take turns."""
    rows *= noise
    rows[:, 0] += x1
    rows[:, 1] += x2
    rows[:, 2] = index % 2


def add_drift(rows: Floats, drift: float, index: Ints, count: int) -> None:
    """The first feature's slope changes steadily, by `drift` from the first row to the last."""
    rows[:, -1] += drift * index / max(count - 1, 1) * rows[:, 0]


@dataclass(frozen=True)
class Shape:
    title: str
    task: str
    features: int | None  # None if any number will do.
    noise: float
    recipe: Callable[[Floats, float, Place, Ints], None]


SHAPES = {
    "line": Shape("Noisy line", "regression", None, 1.5, line),
    "wave": Shape("Wave", "regression", 1, 0.4, wave),
    "classes": Shape("Two classes", "classes", None, 1.5, classes),
    "moons": Shape("Moons", "classes", 2, 0.15, moons),
    "circles": Shape("Circles", "classes", 2, 0.1, circles),
    "xor": Shape("XOR", "classes", 2, 0.45, xor),
    "spiral": Shape("Spiral", "classes", 2, 0.04, spiral),
    "outliers": Shape("Outliers", "regression", 1, 0.8, outliers),
    "blobs": Shape("Three classes", "three_classes", 2, 0.55, blobs),
    "pinwheel": Shape("Pinwheel", "three_classes", 2, 0.05, pinwheel),
}
CLASSES = {"classes": ("0", "1"), "three_classes": ("0", "1", "2")}


class Synthetic(Source):
    exact_moments = False

    def __init__(
        self, shape: str, rows: int, features: int, noise: float, seed: int, drift: float = 0
    ) -> None:
        self.shape, self.rows, self.noise, self.drift = SHAPES[shape], rows, noise, drift
        self.width = features + 1
        self.tile = tile_rows(self.width)
        self.tiles = -(-rows // self.tile)
        self.x_names = numbered_names(features)
        self.y_name = "y"
        self.classes = CLASSES.get(self.shape.task)
        self.positive = "1" if self.shape.task == "classes" else None
        self.bells = random.stream(seed, random.DATA)
        self.places = random.stream(seed, random.PLACES)

    def read(self, tiles: Sequence[int]) -> Floats:
        sizes = [min(self.tile, self.rows - tile * self.tile) for tile in tiles]
        rows = np.empty((sum(sizes), self.width))
        for tile, part in zip(tiles, np.split(rows, np.cumsum(sizes)[:-1]), strict=True):
            self._fill(part, int(tile) * self.tile)
        return rows

    def _fill(self, rows: Floats, first: int) -> None:
        index = np.arange(first, first + len(rows))
        random.fill_bell(self.bells, first * self.width, rows.reshape(-1))
        self.shape.recipe(rows, self.noise, lambda: random.uniform(self.places, index), index)
        if self.drift:
            add_drift(rows, self.drift, index, self.rows)

    def gather_moments(self) -> Job[Moments]:
        """What the recipe leads one to expect: exactly for a steady line, else from some rows."""
        spread = np.linspace(0, self.tiles - 1, min(64, self.tiles)).astype(int).tolist()
        rows = self.read(spread if self.drift else range(min(8, self.tiles)))
        first = yield from Moments.gather(rows)
        factor, mean = first.factor / np.sqrt(first.count), first.mean
        if self.shape.recipe is line and not self.drift:
            weights = slopes(self.width - 1)
            factor = np.eye(self.width)
            factor[:, -1] = np.append(weights, self.noise)
            mean = np.append(np.full(len(weights), X_MEAN), 1 + X_MEAN * weights.sum())
        return replace(first, count=self.rows, mean=mean, factor=factor * np.sqrt(self.rows))
