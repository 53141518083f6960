"""Deciding what each column holds, from the evidence of all its cells."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descent_lab import bounds
from descent_lab.engine.arrays import Floats
from descent_lab.tables import cells as flag
from descent_lab.tables.arrow import pa, pc
from descent_lab.tables.bulk import PLAIN, Cells, read_shape, shapes_in, spellings
from descent_lab.tables.cells import (
    CURRENCY,
    MISSING,
    PADDING,
    is_missing_label,
    label_key,
    read_number,
    tidy,
)
from descent_lab.tables.chunks import NULLS
from descent_lab.tables.dates import CENTURY, century_of, months_of
from descent_lab.tables.description import DateOrder, Decimal, Options, shorten
from descent_lab.tables.grid import Grid, Plan
from descent_lab.tables.rows import Block

FLOAT, WHOLE, TEXT = pa.float64(), pa.int64(), pa.string()
COUNTED_CELLS = 2_000  # Different texts are counted among this many.
FEW_LABELS = 10  # So few values, each in several rows, are groups and not measurements.
_PROOF = {".": flag.POINT, ",": flag.COMMA}
_EITHER = {".": flag.EITHER_POINT, ",": flag.EITHER_COMMA}


class Doubt(NamedTuple):
    option: Literal["decimal", "dates"]
    example: str


@dataclass(frozen=True)
class ColumnFormat:
    """How to turn one column's cells into numbers."""

    kind: Literal["number", "date", "text", "empty"]
    thousands: int = 0  # The flags of the two-way cells whose mark separates thousands.
    units: tuple[str, ...] = ("",)  # A cell with any other unit cannot be compared.
    month_first: bool = False
    century: int = CENTURY  # The first of the hundred years that two-digit years lie in.
    doubt: Doubt | None = field(default=None, compare=False)


NUMBER, EMPTY = ColumnFormat("number"), ColumnFormat("empty")


class Evidence:
    """What the cells of one column have shown, where Arrow did not convert them."""

    def __init__(self) -> None:
        self.words = 0
        self.units: Counter[str] = Counter()  # How many numbers have each unit, or none.
        self.two_way: dict[int, str] = {}  # An example of each kind of two-way number.
        self.dates = 0
        self.only: dict[bool, str] = {}  # A date that needs its month first, and one that cannot.
        self.swappable: str | None = None  # A date that is another with its month first.
        self.short_years: set[int] = set()  # Those written with two digits, as first read.
        self.months: set[int] = set()  # Those named in the likes of Jan-20.
        self.labels: dict[str, str] | None = {}  # By key. None once there are too many.
        self.distinct: int | None = None
        self.codes: Floats | None = None  # The places in `labels` of the latest cells.

    def add(self, cells: Cells) -> int:
        """Gives the flags that the cells have between them."""
        if self.labels is not None:
            self._add_labels(cells.raw)
        if cells.days is not None:
            self._add_dates(cells.raw, cells.days)
        if cells.short_years is not None:
            self.short_years |= set(np.flatnonzero(np.bincount(cells.short_years)).tolist()) - {0}
        if cells.flags is None or cells.values is None:
            self.words += len(cells.raw) - cells.raw.null_count if cells.days is None else 0
            return 0
        flags = int(np.bitwise_or.reduce(cells.flags))
        for either in _EITHER.values():
            if flags & either and either not in self.two_way:
                self.two_way[either] = _first(cells.raw, cells.flags & either)
        if flags & flag.NAME_AND_NUMBER and cells.days is not None:
            self.months |= months_of(cells.days[0, cells.flags & flag.NAME_AND_NUMBER > 0])
        self.words += int(np.count_nonzero(cells.flags & flag.WORD))
        numbers = ~np.isnan(cells.values)
        if cells.units is None:
            self.units[""] += int(np.count_nonzero(numbers))
        else:
            counts = np.bincount(cells.units[numbers]).tolist()
            self.units = Counter(dict(self.units.most_common(bounds.LABELS)))
            self.units.update(dict(zip(cells.unit_names, counts, strict=False)))
        return flags

    def _add_dates(self, raw: pa.Array, days: Floats) -> None:
        day_first, month_first = ~np.isnan(days)
        self.dates += int(np.count_nonzero(day_first | month_first))
        for order, only in ((False, day_first & ~month_first), (True, month_first & ~day_first)):
            if only.any():
                self.only.setdefault(order, _first(raw, only))
        if not self.swappable and (differ := day_first & month_first & (days[0] != days[1])).any():
            self.swappable = _first(raw, differ)

    def _add_labels(self, raw: pa.Array) -> None:
        labels, self.labels, self.codes = self.labels, None, None
        if labels is None or pa.types.is_temporal(raw.type):
            return
        most = 20 * bounds.LABELS  # Room for several spellings of each.
        for some in (raw[:COUNTED_CELLS], raw)[len(raw) <= 4 * COUNTED_CELLS :]:
            texts, which = spellings(some)
            if len(texts) > most:
                return self._count(some)
        keys: list[str | None] = [None] * len(texts)
        written = texts.to_pylist()
        for at in np.flatnonzero(np.bincount(which)).tolist():
            if not is_missing_label(text := written[at]):
                keys[at] = key = label_key(text)
                labels.setdefault(key, shorten(tidy(text), 200))
            if len(labels) > bounds.LABELS:
                return self._count(raw)
        places = {key: at for at, key in enumerate(labels)}
        self.labels = labels
        self.codes = np.array([np.nan if key is None else places[key] for key in keys]).take(which)

    def _count(self, raw: pa.Array) -> None:
        texts = pc.utf8_lower(pc.utf8_trim(raw[:COUNTED_CELLS].unique().cast(TEXT), PADDING))
        filled = texts.filter(pc.invert(pc.match_substring_regex(texts, MISSING)))
        self.distinct = max(len(filled.unique()), bounds.LABELS + 1)

    def lacks_years(self) -> bool:
        """Whether the likes of Jan-20 are days or labels: all in one month, or up to a 31st."""
        if not self.months:
            return False
        like_days = min(self.short_years) > 2000 and max(self.short_years) in (2030, 2031)
        return len(self.months) == 1 or like_days

    def kind(self, converted: int) -> ColumnFormat:
        """What the column holds, given how many numbers Arrow found in the rest of it."""
        units = self.units + Counter({"": converted})
        ranked = [unit for unit, _ in units.most_common()] or [""]
        # Money is often marked on some rows only, so it goes with no unit at all.
        money = [unit for unit in ranked if re.fullmatch(CURRENCY, unit)][:1]
        usable = ("", *money) if ranked[0] in ("", *money) else (ranked[0],)
        numbers = sum(units[unit] for unit in usable)
        filled = self.words + self.dates + units.total()
        if not filled:
            return EMPTY
        # 1st, 2nd and 3rd are labels, so a unit has to be on nearly every row.
        if numbers >= filled * (0.5 if "" in usable else 0.75):
            if self._has_worded_group(usable, filled - numbers, filled):
                return ColumnFormat("text")
            return ColumnFormat("number", units=usable)
        return ColumnFormat("date" if 2 * self.dates >= filled else "text")

    def _has_worded_group(self, usable: tuple[str, ...], others: int, filled: int) -> bool:
        """Whether the cells that are no numbers are one group among a few, as in 0, 1, 2, 3+."""
        if not self.labels or len(self.labels) > min(FEW_LABELS, filled / 2):
            return False
        numbers = {label: read_number(label) for label in self.labels.values()}
        words = [label for label, n in numbers.items() if not n or n.unit not in usable]
        # With no digit, it is more likely to be a gap, as “refused” is among ratings.
        is_group = len(words) == 1 and any(map(str.isdigit, words[0]))
        return is_group and others >= max(2, filled / 50)


def _first(raw: pa.Array, rows: NDArray[Any]) -> str:
    return tidy(raw[int(np.argmax(rows))].as_py())


class Survey:
    """The evidence on all columns, and what follows from it.

    Arrow reads 25.461 as a decimal and keeps no trace of how it was written. So it converts a
    column only while all the evidence says that this would be right.
    """

    def __init__(self, grid: Grid, options: Options) -> None:
        self._options, self._usual_mark = options, grid.mark
        self._date_orders = grid.date_orders
        self.flags = [0] * len(grid.names)
        types = [TEXT] * len(grid.names)
        for at, shapes in enumerate(map(set, shapes_in(grid.sample))):
            if all(shape in NULLS or PLAIN.fullmatch(shape) for shape in shapes):
                types[at] = FLOAT
                for shape in shapes:
                    self.flags[at] |= read_shape(shape).flags
        points, commas = (sum(bool(f & proof) for f in self.flags) for proof in _PROOF.values())
        self.plan = Plan(types, "," if commas > points else "." if points else grid.mark or ".")
        self.thorough: set[int] = set()  # The columns that are known to hold more than words.
        self._narrow([NUMBER] * len(types))
        self.restart()

    def restart(self) -> None:
        self.texts: dict[int, Evidence] = {}
        self._converted = np.zeros(len(self.flags), np.int64)

    def add(self, block: Block) -> Block:
        numbers = len(block.rows) - np.count_nonzero(np.isnan(block.values), axis=1)
        for at, cells in block.texts.items():
            numbers[at] = 0
            if at not in self.texts:
                self.texts[at] = Evidence()
            self.flags[at] |= self.texts[at].add(cells)
        self._converted += numbers
        return block

    def formats(self) -> list[ColumnFormat]:
        formats = [NUMBER if count else EMPTY for count in self._converted.tolist()]
        for at, column in self.texts.items():
            formats[at] = column.kind(int(self._converted[at]))
        in_file = self._in_file(formats)
        for at, column in self.texts.items():
            if formats[at].kind == "number":
                formats[at] = self._numbers(column, formats[at].units, self.flags[at], in_file)
            elif formats[at].kind == "date":
                formats[at] = self._dates(column, self.flags[at], self._date_orders.get(at))
        self.thorough |= {at for at, r in enumerate(formats) if r.kind in ("number", "date")}
        return formats

    def revise(self, formats: list[ColumnFormat]) -> bool:
        """Whether Arrow converted a column that it should not have, and now will not."""
        return any(self._converted[at] for at in self._narrow(formats))

    def _narrow(self, formats: list[ColumnFormat]) -> list[int]:
        """Have Arrow convert less: from any number, to whole ones, to none.

        Gives the columns in which what it has converted so far cannot be trusted.
        """
        types, mark, in_file = self.plan.types, self.plan.mark, self._in_file(formats)
        # What Arrow converted without a trace may hold the proof that another column needs.
        proof_wanted = any(r.doubt and r.doubt.option == "decimal" for r in formats)

        @cache
        def widest(flags: int) -> pa.DataType:
            marks = flags & ~(flag.WORD | flag.NAME_AND_NUMBER)
            proven = _proven_mark(mark, marks)
            settled = proven or (None if proof_wanted else self._mark(mark, marks, in_file))
            if settled == mark and not marks & ~(_PROOF[mark] | _EITHER[mark]):
                return FLOAT
            return TEXT if marks else WHOLE

        narrowed = []
        for at, (type, format) in enumerate(zip(types, formats, strict=True)):
            wanted = TEXT if format.kind in ("text", "date") else widest(self.flags[at])
            if type is not wanted and (type is FLOAT or wanted is TEXT):
                types[at] = wanted
                narrowed += [at] if type is FLOAT or format.kind != "number" else []
        return narrowed

    def _in_file(self, formats: list[ColumnFormat]) -> int:
        flags = 0
        for column, format in zip(self.flags, formats, strict=True):
            flags |= column if format.kind == "number" else 0
        return flags | flag.COMMA if self._usual_mark == "," and not flags & flag.POINT else flags

    def _mark(self, mark: Decimal, flags: int, in_file: int, euros: bool = False) -> Decimal | None:
        """The decimal mark of a column with these flags, as far as a two-way cell's `mark` goes."""
        found = _proven_mark(mark, flags) or self._options.decimal or _proven_mark(mark, in_file)
        plain = mark == self._usual_mark == "." and not (in_file & flag.COMMA or euros)
        return found or ("." if plain else None)

    def _numbers(
        self, column: Evidence, units: tuple[str, ...], flags: int, in_file: int
    ) -> ColumnFormat:
        thousands, doubt = 0, None
        for either, example in column.two_way.items():
            mark: Decimal = "." if either == flag.EITHER_POINT else ","
            found = self._mark(mark, flags, in_file, "€" in units)
            if not found:
                doubt = Doubt("decimal", example)
            elif found != mark:
                thousands |= either
        return ColumnFormat("number", thousands, units, doubt=doubt)

    def _dates(self, column: Evidence, flags: int, declared: DateOrder | None) -> ColumnFormat:
        if flags & flag.SEASON or column.lacks_years():
            return ColumnFormat("text")
        dates = ColumnFormat("date", century=century_of(column.short_years))
        if len(column.only) == 1:
            return replace(dates, month_first=True in column.only)
        if order := declared or self._options.dates:
            return replace(dates, month_first=order == "month_first")
        example = column.swappable or column.only.get(True)
        return replace(dates, doubt=Doubt("dates", example) if example else None)


def _proven_mark(mark: str, flags: int) -> Decimal | None:
    """The decimal mark that these flags prove for a two-way cell containing `mark`."""
    shown = flags & (flag.POINT | flag.COMMA)
    if shown == flag.POINT:
        return "."
    # Files do mix 27,3 with 25.461, so a decimal comma alone does not explain a point.
    if shown == flag.COMMA and (mark == "," or flags & flag.POINT_GROUPS):
        return ","
    return None
