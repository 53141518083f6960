"""Finding where one table of a text file ends and another begins."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np

from descent_lab.bounds import limit
from descent_lab.tables.arrow import pa, pc
from descent_lab.tables.cells import is_missing, label_key, read_number, tidy
from descent_lab.tables.description import shorten
from descent_lab.tables.header import as_names, names_are_numbers
from descent_lab.tables.records import JUDGED_CELLS, SPACES, Record, is_number, is_word, records

KEPT_ROWS = 20  # Of each part, so many first rows tell whether it is a table.
NEIGHBOURS = 4  # In a long file, only so many lines around an unusual one are looked at.
_DETAIL = re.compile(
    r"(?i)[:=]$|\b(rows|columns|records|points|samples|count|version|year|rate|interval|id|n)\b"
)
_END = Record(0, [], "")


@dataclass
class Part:
    start: int  # Its first line.
    head: list[Record] = field(default_factory=list)  # What stands above its rows.
    rows: list[Record] = field(default_factory=list)
    mixed: bool = False  # Whether there are lines of words among those rows.

    def title(self) -> str:
        lines = [row for row in self.head if not row.is_comment][-2:] or self.rows[:1]
        return shorten(": ".join(tidy(", ".join(row.filled[:20])) for row in lines), 60)


def find_tables(rows: Iterable[Record], delimiter: str, header: int | None = None) -> list[Part]:
    """The tables. Whatever comes before the first is a preamble, even if it holds numbers."""
    parts = _divide(rows, delimiter)
    named = [len(p.rows) > 1 and any(row.line == header for row in p.head) for p in parts]
    first = next((at for at, p in enumerate(parts) if named[at] or _is_table(p, delimiter)), None)
    if first is None:
        first = max(range(len(parts)), key=lambda at: (len(parts[at].rows), at))
    return parts[first:]


def _divide(rows: Iterable[Record], delimiter: str) -> list[Part]:
    parts, between = [Part(1)], list[Record]()
    before = last = _END  # The last two rows of data.
    for row, following in pairwise(chain(rows, [_END])):
        part = parts[-1]
        apart = bool(part.rows) and (bool(between) or row.gap > _spacing(part, last))
        if not row.is_data or (apart and _is_heading(row, following, last)):
            between = [*between[: 2 * KEPT_ROWS], *between[2 * KEPT_ROWS :][-KEPT_ROWS:], row]
            continue
        widths = [len(r.cells) for r in (before, last, row, following)]
        resized = widths[0] == widths[1] != widths[2] == widths[3] and (row.gap or between)
        if delimiter != SPACES and part.head and len(part.head[-1].cells) == widths[2]:
            resized = False  # The rows had only been leaving their last cells out.
        if not part.rows:
            part.head = between
        elif apart and (resized or _are_new_names(between, row, part, last, delimiter)):
            if len(parts) > limit("PARTS"):
                break
            head = between[next((at for at, r in enumerate(between) if r.gap), 0) :]
            parts.append(part := Part([*head, row][0].line, head))
        elif between and len(part.rows) < KEPT_ROWS:
            part.mixed = True
        if len(part.rows) < KEPT_ROWS:
            part.rows.append(row)
        before, last, between = last, row, []
    return parts


def _spacing(part: Part, last: Record) -> int:
    """Some files have a blank line after every row."""
    return min(last.gap, part.rows[1].gap) if len(part.rows) > 1 else 0


def _is_heading(row: Record, following: Record, last: Record) -> bool:
    """Whether a line with numbers is a title, such as `Table 2`, or names, such as years."""
    if not following.is_data:
        return following is not _END and _count_numbers(row) < _count_numbers(last)
    return _is_wordy(row, following) or names_are_numbers(row, [following])


def _count_numbers(row: Record) -> int:
    return sum(map(is_number, row.cells[:JUDGED_CELLS]))


def _is_wordy(row: Record, data: Record) -> bool:
    """Whether a row has mostly words where a row of data has numbers."""
    pairs = zip(row.cells[:JUDGED_CELLS], data.cells, strict=False)
    cells = [cell for cell, below in pairs if is_number(below)]
    return 2 * sum(map(is_word, cells)) > len(cells)


def _are_new_names(
    between: list[Record], data: Record, part: Part, last: Record, delimiter: str
) -> bool:
    rows = [*between, data]
    for at, row in enumerate(between):
        names = as_names(rows, at, len(between), len(data.cells), delimiter)
        if not names or len(set(names.filled)) < max(2, len(data.filled) - 1):
            continue
        if not (_is_wordy(names, data) or names_are_numbers(names, [data])):
            continue
        if any(_key(row) == _key(above) for above in [*part.head, part.rows[0]]):
            # The same table goes on, as on a new page, unless each has a title of its own.
            titles = {_title(part.head[:-1]), _title(between[:at])}
            return len(titles) == 2 and "" not in titles
        if row.is_comment and not (part.head and part.head[-1].is_comment):
            continue  # This file does not put its names in comments.
        over_numbers = [
            n for n, cell in zip(names.cells, data.cells, strict=False) if is_number(cell)
        ]
        if len(set(over_numbers)) < len(over_numbers):
            continue
        columns = zip(names.cells, last.cells, data.cells, strict=False)
        if any(name.strip() and name in around for name, *around in columns):
            continue  # It shares a label with the rows around it.
        if len(part.rows) == 1 and part.head and not row.is_comment and not data.all_numbers:
            return between[0].gap > part.rows[0].gap
        if at or row.gap > _spacing(part, last):
            return True
        # With nothing to set it apart, `Ann,sick,absent` is a row like the others.
        unlike = len(data.cells) != len(last.cells)
        unlike = unlike or (data.all_numbers and not _carries_on(data, [*part.rows, last]))
        if unlike and not row.is_comment and not any(map(is_missing, names.filled)):
            return True
    return False


def _carries_on(row: Record, above: list[Record]) -> bool:
    """Whether each of a row's numbers is near those above it, and still rising if they were."""
    columns = zip(*(r.cells[:JUDGED_CELLS] for r in (row, *above)), strict=False)
    for cell, *cells in columns:
        values = [number.value for number in map(read_number, cells) if number]
        if values and (own := read_number(cell)):
            low, high = min(values), max(values)
            starts_again = values == sorted(values) and own.value < high
            if starts_again or not 2 * low - high <= own.value <= 2 * high - low:
                return False
    return True


def _title(rows: list[Record]) -> str:
    """The last line that could be a title, without any page number or date."""
    titles = [row.filled[0] for row in rows if not row.is_comment and row.filled]
    return re.sub(r"\bpage\b.*|\bcont(inued|'d)?\b|[\W\d]", "", "".join(titles[-1:]).lower())


def _key(row: Record) -> list[str]:
    return [*map(label_key, row.filled)]


def _is_table(part: Part, delimiter: str) -> bool:
    """Otherwise it is prose with numbers in it, or details of an export, such as `Rows: 50`."""
    rows, head = part.rows, part.head
    if not rows:
        return False
    width = len(rows[0].cells)
    if all(row.all_numbers for row in rows[:3]) and (head or len(rows) > 1):
        return True
    regular = 2 * sum(len(row.cells) == width for row in rows) > len(rows) and not part.mixed
    if delimiter == SPACES:
        named = head and not rows[0].gap and as_names([head[-1], *rows], 0, 1, width, delimiter)
        return regular and len(rows) >= (2 if named else KEPT_ROWS)
    if all(len(row.filled) <= 2 and is_word(row.cells[0]) for row in rows):
        details = any(_DETAIL.search(row.cells[0].strip()) for row in rows)
        return regular and not details and len(rows) >= (2 if head else KEPT_ROWS)
    return len(rows) > 1 or any(len(row.cells) == width for row in head)


def unusual_records(chunk: str, first_line: int, delimiter: str) -> Iterator[Record]:
    """The rows of a chunk, but for long stretches in which every line has a number."""
    lines = pc.split_pattern(pa.array([chunk.removesuffix("\n")]), "\n").flatten()
    looked_at = np.ones(len(lines), bool)
    if len(lines) > 1_000:
        mark = r"\s" if delimiter == SPACES else f"\\x{ord(delimiter):02x}"
        usual = pc.match_substring_regex(lines, rf"(^|{mark})[^\pL\d{mark}]*\d")
        unusual = ~usual.to_numpy(zero_copy_only=False)
        blank = pc.binary_length(lines).to_numpy() == 0
        if blank.mean() > 0.1:
            unusual &= ~blank
        quotes = pc.count_substring(lines, '"').to_numpy()
        unusual &= (np.cumsum(quotes) % 2 == 0) & (quotes % 2 == 0)  # Not a line within a cell.
        looked_at = np.convolve(unusual, np.ones(2 * NEIGHBOURS + 1, bool), "same")
        looked_at[: 3 * KEPT_ROWS] = looked_at[-NEIGHBOURS:] = True
    edges = np.flatnonzero(np.diff(looked_at, prepend=False, append=False)).reshape(-1, 2)
    for start, end in edges.tolist():
        yield from records(lines[start:end].to_pylist(), delimiter, first_line + start)
