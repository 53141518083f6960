"""A file's cells, whatever its format: named columns that come in batches."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from app import limits
from app.data.tables.cells import tidy
from app.data.tables.description import LeftOut, shorten
from app.engine.arrays import Ints
from app.errors import Refusal


@dataclass
class Omissions:
    """A count of lines, with the first of them."""

    count: int = 0
    first: list[LeftOut] = field(default_factory=list)

    @property
    def room(self) -> int:
        return limits.LISTED_ROWS - len(self.first)

    def add(self, line: int, reason: str, text: str) -> None:
        self.count += 1
        if self.room:
            self.first.append(LeftOut(line=line, reason=reason, text=shorten(text)))

    def extend(self, other: "Omissions") -> None:
        self.count += other.count
        self.first += other.first[: self.room]


@dataclass
class Batch:
    lines: Ints  # Where each row is in the file.
    columns: list[pa.Array]  # Text, or float64 where the format has numbers of its own.
    share: float  # How much of the file has been read.
    left_out: Omissions = field(default_factory=Omissions)
    short: Omissions = field(default_factory=Omissions)  # Rows that were padded with empty cells.


@dataclass
class Grid:
    names: list[str]  # Empty where the file gives none.
    batches: Callable[[], Iterator[Batch]]  # Starts from the top each time.
    expected_bytes: int  # About what the stored table will take.
    delimiter: str | None = None  # None for a typed format, in which every row is data.
    header_line: int | None = None
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_width(len(self.names))

    def column_names(self) -> list[str]:
        """A different name for every column."""
        names: dict[str, None] = {}
        repeats: Counter[str] = Counter()
        for number, written in enumerate(self.names, 1):
            name = base = shorten(tidy(written), 200) or f"column {number}"
            while name in names:
                repeats[base] += 1
                name = f"{base} ({repeats[base] + 1})"
            names[name] = None
        return list(names)


def check_width(columns: int) -> None:
    if columns > limits.COLUMNS:
        message = f"The table has {columns:,} columns, and the limit is {limits.COLUMNS:,}."
        raise Refusal("file", message)
