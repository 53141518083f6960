"""How a stored column becomes a model's numbers: as it is, as days, or as 0/1 for its labels."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from descent_lab import bounds
from descent_lab.data.source import Feature
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.notes import Note
from descent_lab.tables.cells import label_key, read_number
from descent_lab.tables.description import Column, listed, quoted
from descent_lab.tables.tiles import Table

Positive = str | float | bool | None
FEW_ROWS = 4  # So few may each have a label of their own and still be groups.
_LIKE_A_DATE = re.compile(r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}\b|\d{4}-\d\d$")


class Coding:
    """Uses a column as it is. Its subclasses transform it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.features = [Feature(name, name)]
        self.notes: list[str] = []
        # A centre and a scale, if what is used is (stored − centre) / scale.
        self.scaling: tuple[float, float] | None = (0, 1)

    def write(self, stored: Floats, out: Floats) -> None:
        out[:, 0] = stored


class Days(Coding):
    """Dates, as days since the earliest."""

    def __init__(self, name: str, earliest: str) -> None:
        super().__init__(name)
        self._origin = (datetime.fromisoformat(earliest) - datetime(1970, 1, 1)) / timedelta(days=1)
        self.features = [Feature(name, name, origin=earliest)]
        words = f"{quoted(name)} counts days since {earliest}, so its slope is per day."
        self.notes = [Note("days", words)]
        self.scaling = self._origin, 1

    def write(self, stored: Floats, out: Floats) -> None:
        out[:, 0] = stored - self._origin


class Indicators(Coding):
    """Text, as a 0/1 feature for each label but the first in sorted order."""

    def __init__(self, name: str, labels: dict[float, str]) -> None:
        """`labels` are by their stored values."""
        super().__init__(name)
        self.labels = labels
        first, *self._ones = sorted(labels, key=lambda code: labels[code])
        baseline = labels[first]
        self.features = [
            Feature(f"{name} = {labels[code]}", name, labels[code], baseline) for code in self._ones
        ]
        if self._ones:
            words = f"Each label of {quoted(name)} is compared with {quoted(baseline)}."
            self.notes = [Note("baseline", words)]
        else:
            words = f"{quoted(name)} is always {quoted(baseline)}, so it gives no feature."
            self.notes = [Note("constant", words)]
        self.scaling = _zero_and_one(list(labels), self._ones)

    def only(self, codes: set[float]) -> "Indicators":
        return Indicators(self.name, {code: self.labels[code] for code in codes})

    def write(self, stored: Floats, out: Floats) -> None:
        out[:] = stored[:, None] == self._ones


class Classes(Coding):
    """Labels or numbers, as 1 for one of them and 0 for all the others."""

    def __init__(self, name: str, labels: dict[float, str], one: float) -> None:
        super().__init__(name)
        self._one, positive = one, labels[one]
        self.positive = positive
        others = [label for code, label in labels.items() if code != one]
        self.classes = (others[0] if len(others) == 1 else f"not {positive}", positive)
        if len(others) > 1:
            rest = listed([quoted(label) for label in others])
            self.notes = [Note("classes", f"Class 1 is {quoted(positive)}. Class 0 is {rest}.")]
        self.scaling = _zero_and_one(list(labels), [one])

    def write(self, stored: Floats, out: Floats) -> None:
        out[:, 0] = stored == self._one


class EveryClass(Coding):
    """Labels, as 0, 1, 2, … in sorted order."""

    def __init__(self, name: str, labels: dict[float, str]) -> None:
        super().__init__(name)
        self.labels, self.scaling = labels, None
        self.classes = tuple(sorted(labels.values()))
        self._numbers = np.zeros(int(max(labels)) + 1)
        for code, label in labels.items():
            self._numbers[int(code)] = self.classes.index(label)

    def only(self, codes: set[float]) -> "EveryClass":
        return EveryClass(self.name, {code: self.labels[code] for code in sorted(codes)})

    def write(self, stored: Floats, out: Floats) -> None:
        out[:, 0] = self._numbers.take(stored.astype(int), mode="clip")


def no_positive(name: str, labels: Sequence[str | float], positive: Positive = None) -> Refusal:
    cause = "holds labels" if positive is None else f"has no label {quoted(str(positive))}"
    rest = ", against all the others" if len(labels) > 2 else ""
    shown = [quoted(label if isinstance(label, str) else f"{label:.15g}") for label in labels]
    message = f"{quoted(name)} {cause}. Set positive to the one that is class 1{rest}: "
    message += listed(shown) + "."
    if rest and positive is None:
        message += " Softmax tells them all apart."
    return Refusal("data.positive", message, choices=labels)


def _zero_and_one(codes: list[float], ones: list[float]) -> tuple[float, float] | None:
    """With two labels, 0 and 1 are a shift and a scale away from what is stored."""
    if len(codes) != 2:
        return None
    (zero,) = set(codes) - set(ones)
    return zero, ones[0] - zero


def feature_coding(column: Column, table: Table) -> Coding:
    _check(column, table, "data.x")
    if column.earliest:
        return Days(column.name, column.earliest)
    if column.type == "number":
        return Coding(column.name)
    labels, name = _stored_labels(column), quoted(column.name)
    if table.version == 1 and all(map(_LIKE_A_DATE.match, labels.values())):
        raise _too_old(column, "data.x")
    rows = table.description.rows - column.missing
    if not labels or len(labels) == rows > FEW_ROWS:
        count = column.distinct or bounds.LABELS + 1
        message = (
            f"{name} looks like an id or a name, with "
            + (f"{count:,} or more different labels" if not labels else "a new label in every row")
            + f". A text feature needs labels that rows share, and at most {bounds.LABELS} of them."
        )
        raise Refusal("data.x", message)
    return Indicators(column.name, labels)


def target_coding(column: Column, table: Table, positive: Positive) -> Coding:
    _check(column, table, "data.y")
    name = quoted(column.name)
    if column.type == "date":
        raise Refusal("data.y", f"{name} holds dates, which can be an x but not the y.")
    if column.type == "number" and positive is None:
        return Coding(column.name)
    labels = _stored_labels(column)
    if not labels:
        field = "data.y" if column.type == "text" else "data.positive"
        raise Refusal(field, f"{name} has too many different values to be classes.")
    one = _stored_value(column, column.positive if positive is None else positive)
    if one is None and positive is None:
        return EveryClass(column.name, labels)
    if one is None:
        raise no_positive(column.name, column.labels or [], positive)
    return Classes(column.name, labels, one)


def _check(column: Column, table: Table, field: str) -> None:
    if column.ambiguity:
        details = column.model_dump(include={"cause", "choices", "option"})
        raise Refusal(field, column.ambiguity, **details)
    if column.type == "empty":
        raise Refusal(field, f"{quoted(column.name)} has no values.")
    if column.type == "text" and not column.labels and table.version == 1:
        raise _too_old(column, field)


def _too_old(column: Column, field: str) -> Refusal:
    message = (
        f"{quoted(column.name)} was stored by an earlier release, which kept neither dates nor "
        f"text of over 20 labels. Upload or import the file again to use dates, or up to "
        f"{bounds.LABELS} labels."
    )
    return Refusal(field, message)


def _stored_labels(column: Column) -> dict[float, str]:
    labels: Sequence[str | float] = column.labels or []
    if column.type == "text":
        return {float(at): str(label) for at, label in enumerate(labels)}
    return {float(label): f"{label:.15g}" for label in labels}


def _stored_value(column: Column, positive: Positive) -> float | None:
    """What is stored for the label that `positive` names."""
    if positive is None:
        return None
    number = read_number(positive) if isinstance(positive, str) else None
    text = f"{positive:.15g}" if isinstance(positive, float) else str(positive)
    for code, label in _stored_labels(column).items():
        if column.type == "text":
            if label_key(label) == label_key(text):
                return code
        elif code == (number.value if number else positive):
            return code
    return None
