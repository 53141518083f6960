"""An experiment's rows, made ready for the loop: labels, powers, a held-out share and scaling."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from descent_lab import bounds
from descent_lab.bounds import need
from descent_lab.data import sizes
from descent_lab.data.blocks import dealt_tiles
from descent_lab.data.features import Scaling, term_count, term_name, terms, with_powers
from descent_lab.data.inline import is_usable
from descent_lab.data.labels import SEVERAL
from descent_lab.data.source import Source
from descent_lab.engine import random
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.moments import Moments
from descent_lab.engine.objective import in_blocks
from descent_lab.errors import Refusal
from descent_lab.jobs import Job
from descent_lab.notes import Note

TILES_AT_ONCE = 8


def spread(count: int, size: int) -> Ints:
    """A stratified sample of `size` of the numbers below `count`, the same every time."""
    if count <= size:
        return np.arange(count)
    edges = np.arange(size + 1, dtype=np.int64) * count // size
    offsets = random.below(random.stream(0, random.SAMPLE), np.arange(size), np.diff(edges))
    return edges[:-1] + offsets.astype(np.int64)


def sample_of(rows: Floats, size: int) -> Floats:
    """The same `size` of these rows every time, or all of them if there are no more."""
    return rows if len(rows) <= size else rows.take(spread(len(rows), size), axis=0)


def _check_range(values: Floats, field: str) -> None:
    if not is_usable(values):
        raise Refusal(field, f"Values must stay within ±{bounds.VALUE:g}. Use larger units.")


def _class_name(value: float) -> str:
    return f"{value + 0:.15g}"  # Adding zero takes the sign off −0.


def _some(values: Floats) -> str:
    return ", ".join(f"{value:g}" for value in values[:4]) + (", …" if len(values) > 4 else "")


class Dataset:
    """`rows` has every training row or, if the data is `streamed`, a sample of them.

    They are there after `load`, and ready for the loop after `finish_rows`.
    """

    def __init__(self, source: Source, degree: int, holdout: float) -> None:
        self.source, self.degree, self.holdout = source, degree, holdout
        self.classes, self.notes = source.classes, list(source.notes)
        self.width = term_count(source.features, degree) + 1
        self.held_cells = source.held_cells or sizes.HELD_CELLS
        self.streamed = source.rows * self.width > self.held_cells
        self._check_size()
        self.terms = terms(features := source.features, degree)
        self.names = [term_name(features, term) for term in self.terms]
        self.centring: Scaling | None = None  # Of x, before its powers are taken.
        self.scaling = Scaling.none(self.width)
        self.class_values: Floats | None = None  # The y of each class, if three or more numbers.

    @property
    def loading_bytes(self) -> int:
        """The most that loading holds at once: the rows, and up to two copies of them."""
        return 24 * min(self.source.rows * self.width, self.held_cells)

    def load(self, centre: bool) -> Job[None]:
        rows = yield from self._read()
        self.shown_index = spread(len(rows), sizes.SHOWN_ROWS)
        self.shown = rows.take(self.shown_index, axis=0)  # In the data's own units.
        self.is_held_out, held_out = self._choose_held_out(len(rows)), np.empty((0, rows.shape[1]))
        yield None
        if self.holdout:
            held_out = rows.compress(self.is_held_out, axis=0)
            yield None
            rows = rows.compress(~self.is_held_out, axis=0)
        if centre and self.degree > 1:
            self.centring = Scaling.standardizing((yield from Moments.gather(rows)), True)
        self.rows = yield from self._expand(rows)
        self.held_out = yield from self._expand(held_out)
        self.count = self.source.rows if self.streamed else len(self.rows)
        if self.streamed:
            _check_range(self.rows, "data")
            self.raw_moments = yield from self.source.gather_moments()
        else:
            self.raw_moments = yield from Moments.gather(self.rows)
            _check_range(np.r_[self.raw_moments.low, self.raw_moments.high], "data")

    def _read(self) -> Job[Floats]:
        source = self.source
        if self.streamed:
            tiles = dealt_tiles(source.tiles, random.stream(0, random.SAMPLE))[0]
            return sample_of(source.read(tiles.tolist()), sizes.SAMPLED_ROWS)
        if source.tiles <= TILES_AT_ONCE:
            return source.read(range(source.tiles))
        rows, at = np.empty((source.rows, len(source.x_names) + 1)), 0
        for first in range(0, source.tiles, TILES_AT_ONCE):
            part = source.read(range(source.tiles)[first : first + TILES_AT_ONCE])
            rows[at : at + len(part)] = part
            at += len(part)
            yield None
        return rows

    def _expand(self, rows: Floats) -> Job[Floats]:
        """The rows with their powers, which are checked at once, since they may overflow."""
        if self.degree == 1:
            return rows
        expanded, effort = np.empty((len(rows), self.width)), 10 * self.width * self.degree
        for part, into in zip(in_blocks(rows, effort), in_blocks(expanded, effort), strict=True):
            into[:] = self._with_powers(part)
            _check_range(into, "model.degree")
            yield None
        return expanded

    def _with_powers(self, rows: Floats) -> Floats:
        return with_powers(self.centring.apply(rows) if self.centring else rows, self.terms)

    def _check_size(self) -> None:
        message = "This degree makes {amount:,} features. The limit is {most}."
        need("FEATURES", self.width - 1, "model.degree", message)
        if self.streamed and self.degree > 1:
            raise self.too_large("model.degree", "Polynomial features need")
        if self.streamed and self.holdout:
            raise self.too_large("holdout", "A held-out share needs")

    def too_large(self, field: str, need: str) -> Refusal:
        most = self.held_cells // self.width
        return Refusal(field, f"{need} the data in memory, which allows {most:,} rows this wide.")

    def _choose_held_out(self, total: int) -> np.ndarray:
        chosen = np.zeros(total, bool)
        if self.holdout:
            if total < 2:
                raise Refusal("holdout", "A held-out share needs at least two rows.")
            count = min(max(round(self.holdout * total), 1), total - 1)
            chosen[random.permutation(random.stream(1, random.SAMPLE), total)[:count]] = True
        return chosen

    @cached_property
    def two_values(self) -> tuple[float, float] | None:
        """The values of y, if it has exactly two."""
        y = np.r_[self.rows[:, -1], self.held_out[:, -1]]
        whole = self.raw_moments
        low, high = min(y.min(), whole.low[-1]), max(y.max(), whole.high[-1])
        if low == high or not ((y == low) | (y == high)).all():
            return None
        # Rows outside a sample show in the variance, which is this large only with two values.
        widest = (whole.mean[-1] - low) * (high - whole.mean[-1])
        rounding = 1e-14 * abs(whole.mean[-1]) * (high - low)  # From that of the mean.
        fits = not self.streamed or np.isclose(whole.deviation[-1] ** 2, widest, 1e-10, rounding)
        return (low, high) if fits else None

    def find_classes(self) -> Job[int]:
        """How many classes y has, for a model that takes any number of them."""
        if self.classes and len(self.classes) > 2:
            return len(self.classes)
        if self.two_values:
            return 2
        source, values = self.source, np.zeros(0)
        tables: Iterable[Floats] = (*in_blocks(self.rows, 50), *in_blocks(self.held_out, 50))
        if self.streamed:  # A rare class may be missing from the sample.
            tables = (source.read([tile]) for tile in range(source.tiles))
        for rows in tables:
            values = np.union1d(values, rows[:, -1])
            if len(values) > bounds.LABELS or (len(values) > 2 and (values % 1).any()):
                need = f"labels or whole numbers, and at most {bounds.LABELS} different ones"
                message = f"Classes must be {need}, but y has {_some(values)}."
                raise Refusal("data.y", message)
            yield None
        if len(values) < 2:
            raise Refusal("data.y", "This needs two classes or more, but y has only one.")
        self.class_values, self.classes = values, tuple(map(_class_name, values))
        self.shown[:, -1] = np.searchsorted(values, self.shown[:, -1])
        return len(values)

    def finish_rows(self, two_classes: bool, standardize: bool, intercept: bool) -> Job[None]:
        """Choose the scaling, then rescale the rows and number their classes."""
        if standardize:
            self.scaling = Scaling.standardizing(self.raw_moments, intercept)
        if two_classes:
            self._label_classes()
        for rows in (*in_blocks(self.rows, self.width), *in_blocks(self.held_out, self.width)):
            self.make_ready(rows)
            yield None
        self.moments = self.raw_moments.rescale(self.scaling.centre, self.scaling.scale)

    def make_ready(self, rows: Floats) -> Floats:
        """Rescale the rows and number their classes, in place."""
        if self.class_values is not None:
            rows[:, -1] = np.searchsorted(self.class_values, rows[:, -1])
        return self.scaling.apply(rows)

    def _label_classes(self) -> None:
        if not self.two_values:
            values = np.unique(self.rows[: sizes.SAMPLED_ROWS, -1])
            message = (
                f"This needs y to have exactly two classes, but its values are {_some(values)}."
            )
            several = 2 < len(values) <= bounds.LABELS and not (values % 1).any()
            raise Refusal("data.y", f"{message} {SEVERAL}" if several else message)
        low, high = self.two_values
        self.scaling.centre[-1], self.scaling.scale[-1] = low, high - low
        self.shown[:, -1] = self.shown[:, -1] == high
        zero, one = _class_name(low), _class_name(high)
        self.classes = self.classes or (zero, one)
        if (low, high) != (0, 1):
            self.notes.append(Note("classes", f"Class 1 is y = {one}, and class 0 is y = {zero}."))

    def sample(self, size: int) -> Floats:
        return sample_of(self.rows, size)

    def row_numbers(self, index: Ints) -> Ints:
        """Where these training rows are in the data, which has the held-out ones too."""
        return self._training[index] if self.holdout else index

    @cached_property
    def _training(self) -> Ints:
        return np.flatnonzero(~self.is_held_out)

    def prepare(self, x: Floats) -> Floats:
        """Prepared rows for points in the data's own units, with y set to nothing of meaning."""
        return self.scaling.apply(self._with_powers(np.column_stack([x, np.zeros(len(x))])))

    def own_units(self, rows: Floats) -> Floats:
        """The x of prepared rows, as the data has it."""
        x = (rows * self.scaling.scale + self.scaling.centre)[:, : len(self.source.x_names)]
        return x * self.centring.scale[:-1] + self.centring.centre[:-1] if self.centring else x
