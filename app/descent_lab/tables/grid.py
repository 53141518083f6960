"""A file's cells, whatever its format: named columns that come in batches."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent import futures
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from descent_lab import bounds
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.notes import Note
from descent_lab.tables.arrow import HAS_ARROW, pa
from descent_lab.tables.cells import tidy
from descent_lab.tables.description import DateOrder, Decimal, LeftOut, shorten
from descent_lab.tables.refusals import check_width

THREADS = 2  # More would only wait for the one that checks and writes their batches.
T = TypeVar("T")
_NUMERIC = (pa.float64().id, pa.int64().id)


@dataclass
class Omissions:
    """A count of lines, with the first of them."""

    count: int = 0
    first: list[LeftOut] = field(default_factory=list)

    @property
    def room(self) -> int:
        return bounds.LISTED_ROWS - len(self.first)

    def add(self, line: int, reason: str, text: str) -> None:
        self.count += 1
        if self.room:
            self.first.append(LeftOut(line=line, reason=reason, text=shorten(text)))

    def extend(self, other: "Omissions") -> None:
        self.count += other.count
        self.first += other.first[: self.room]


class Batch:
    """Some rows. Columns of numbers are in `values`, and the others are still as Arrow has them."""

    def __init__(self, table: pa.RecordBatch, lines: Ints, share: float) -> None:
        self._table = table
        self.lines = lines  # Where each row is in the file.
        self.share = share  # How much of the file has been read. It is 1 only in the last batch.
        self.left_out = Omissions()
        self.short = Omissions()  # Rows that were padded with empty cells.
        numeric = [type.id in _NUMERIC for type in table.schema.types]
        self.others = {at: table.column(at) for at, number in enumerate(numeric) if not number}
        if not self.others:
            self.values = _matrix(table)  # It has a row for each column, with NaN for no number.
            return
        self.values = np.full((len(numeric), len(table)), np.nan)
        if any(numeric):
            self.values[numeric] = _matrix(table.select(np.flatnonzero(numeric).tolist()))

    def cell(self, row: int, column: int) -> str:
        """A cell as the file has it."""
        cell = self._table.column(column)[row]
        if not cell.is_valid:
            return ""
        return str(cell.value if pa.types.is_temporal(cell.type) else cell.as_py())

    def text(self, row: int) -> str:
        """A line as the file has it, if it is not blank."""
        return ""


def _matrix(table: pa.RecordBatch) -> Floats:
    tensor = table.to_tensor(null_to_nan=True, row_major=False)
    return bounded(np.require(tensor.to_numpy().T, float, ["C", "W"]))


def bounded(values: Floats) -> Floats:
    low, high = (f.reduce(values, axis=None, initial=0) for f in (np.fmin, np.fmax))
    if max(-low, high) > bounds.VALUE:
        values[np.abs(values) > bounds.VALUE] = np.nan
    return values


Batches = Generator[Batch, None, None]


def read_ahead(read: Callable[[T], Batch], parts: Iterable[T]) -> Batches:
    """The batches in order, while other threads work on the next few."""
    if not HAS_ARROW:  # Only Arrow lets other threads run, and a browser has none.
        yield from map(read, parts)
        return
    waiting: deque[futures.Future[Batch]] = deque()
    with futures.ThreadPoolExecutor(THREADS) as pool:
        for part in parts:
            waiting.append(pool.submit(copy_context().run, read, part))  # With the host's limits.
            if len(waiting) > THREADS + 1:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class Plan(NamedTuple):
    """How Arrow should try to convert the columns of a text file."""

    types: list[pa.DataType]
    mark: Decimal


@dataclass
class Origin:
    """What was found on the way to a table: the member of an archive, the sheet, the encoding."""

    notes: list[Note] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)  # Fields of the description.


@dataclass
class Grid:
    names: list[str]  # Empty where the file gives none.
    batches: Callable[[Plan], Batches]  # Starts from the top each time.
    expected_bytes: int  # About what the stored table will take.
    # The first cells of each column of a text file. In other formats, every row is data.
    sample: list[list[str]] = field(default_factory=list)
    numeric: set[int] = field(default_factory=set)  # The columns that hold numbers in that sample.
    mark: Decimal | None = None  # The decimal mark that usually goes with the separator.
    date_orders: dict[int, DateOrder] = field(default_factory=dict)  # As the file declares them.
    above: Omissions = field(default_factory=Omissions)  # The lines before the first row.
    # Looks through the whole file, and gives the first table if there turn out to be several.
    first_table: Callable[[], "Grid | None"] = lambda: None
    notes: list[Note] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)  # Fields of the description.
    origin: Origin = field(default_factory=Origin)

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
