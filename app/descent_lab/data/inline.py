"""Rows that came with the experiment: lists from JSON, or a Python user's arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from descent_lab import bounds
from descent_lab.data import sizes
from descent_lab.data.labels import SEVERAL, affirmative
from descent_lab.data.source import Source, numbered_names, tile_rows
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal

Label = str | float | bool


class Inline(Source):
    """Arrays are read where they lie, a tile at a time if they are large, and never written to."""

    def __init__(
        self, x: Any, y: Any, positive: Label | None, x_names: list[str] | None, y_name: str
    ) -> None:
        self.rows, self.y_name = len(y), y_name
        self.x = (x if isinstance(x, np.ndarray) else np.array(x, float)).reshape(len(y), -1)
        has_labels = isinstance(y[0], str)
        self.y = y if isinstance(y, np.ndarray) else np.array(y, object if has_labels else float)
        if positive is not None or has_labels:
            self.classes, self.positive, self.y = as_classes(self.y, positive)
        self.width = self.x.shape[1] + 1
        self.x_names = x_names or numbered_names(self.width - 1)
        large = self.rows * self.width > sizes.HELD_CELLS
        self.tile = tile_rows(self.width) if large else self.rows
        self.tiles = -(-self.rows // self.tile)
        self._unchecked = set(range(self.tiles))

    @property
    def nbytes(self) -> int:
        return self.x.nbytes + self.y.nbytes

    def need_positive(self) -> None:
        if self.classes and self.positive is None:
            two_classes(self.classes, None)

    def read(self, tiles: Sequence[int]) -> Floats:
        spans = [slice(tile * self.tile, (tile + 1) * self.tile) for tile in tiles]
        rows, end = np.empty((sum(len(self.y[span]) for span in spans), self.width)), 0
        for tile, span in zip(tiles, spans, strict=True):
            part = rows[end : (end := end + len(self.y[span]))]
            part[:, :-1], part[:, -1] = self.x[span], self.y[span]
            if tile in self._unchecked:
                check_values(part, span.start)
                self._unchecked.discard(tile)
        return rows


def is_usable(values: Any) -> bool:
    return bool(-bounds.VALUE <= float(values.min()) <= float(values.max()) <= bounds.VALUE)


def check_values(rows: Floats, first: int) -> None:
    """`first` is the number of the first of these rows."""
    if is_usable(rows):
        return
    row, column = np.argwhere(~(np.abs(rows) <= bounds.VALUE))[0]
    field = "data.y" if column == rows.shape[1] - 1 else "data.x"
    where = f"Row {first + row}"
    if field == "data.x" and rows.shape[1] > 2:
        where += f", column {column}"
    if np.isnan(value := rows[row, column]):
        raise Refusal(field, f"{where} is NaN. Fill the gaps, or leave their rows out.")
    raise Refusal(field, f"{where} is {value:g}, but values must stay within ±{bounds.VALUE:g}.")


def as_classes(
    y: np.ndarray, positive: Label | None
) -> tuple[tuple[str, ...], str | None, np.ndarray]:
    """The names of the classes, that of class 1 if one is singled out, and each row's class."""
    if y.dtype.kind == "f":
        check_values(y[:, None], 0)
    labels = set(y) if y.dtype == object else np.unique(y).tolist()
    classes, one = tuple(sorted({label_text(label) for label in labels})), None
    if positive is not None or affirmative(classes) or len(classes) < 2:
        _, one = classes = two_classes(labels, positive)
    elif len(classes) > bounds.LABELS:
        message = f"There may be at most {bounds.LABELS} classes, and there are {len(classes):,}."
        raise Refusal("data.y", message)
    numbers = {label: classes.index(label_text(label)) for label in labels}
    if y.dtype == object:  # NumPy would compare every row with every spelling.
        return classes, one, np.fromiter(map(numbers.get, y), np.uint8, len(y))
    places = np.searchsorted(np.array(labels, y.dtype), y)
    return classes, one, np.array([*numbers.values()], np.uint8)[places]


def label_text(label: Label) -> str:
    return label.strip() if isinstance(label, str) else f"{label:.15g}"


def two_classes(y: Iterable[Label], positive: Label | None) -> tuple[str, str]:
    """The names of class 0 and class 1."""
    labels = sorted({label_text(label) for label in y})
    if len(labels) != 2:
        shown = ", ".join(f"“{label[:30]}”" for label in labels[:5]) + ", …" * (len(labels) > 5)
        several = len(labels) > 2 and positive is None
        message = f"Labels must be of two classes, but there are {len(labels)}: {shown}."
        raise Refusal("data.y", f"{message} {SEVERAL}" if several else message)
    if positive is None:
        positive = affirmative(labels)
    if positive is None or label_text(positive) not in labels:
        message = f"Say which label is class 1: “{labels[0][:30]}” or “{labels[1][:30]}”."
        raise Refusal("data.positive", message, choices=labels)
    labels.remove(label_text(positive))
    return labels[0], label_text(positive)
