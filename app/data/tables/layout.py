"""Working out from its first lines how a text file is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from app.data.tables.cells import CURRENCY, is_missing, read_number
from app.data.tables.description import quoted
from app.data.tables.grid import check_width
from app.errors import Refusal

SPACES = " "
DELIMITERS = ("\t", ";", "|", ",", SPACES)  # The rarer in ordinary text, the earlier.
SAMPLE_LINES = 200
COMMENT_LINES = 2_000  # As many as this may come before the sample.
CELL_LINES = 100  # A quote that stays open for more lines than this is a stray one.
NO_TABLE = "This does not look like a table: it needs two or more columns, and some numbers."
_PLAIN = re.compile(r" *-?\d{1,20}([.,]\d{1,20})?")  # A short cut for most numbers.
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[-%$€£¥]|°.?|units?|usd|eur|gbp|[kcmµ]?(m[23²³]?|g|s|l)(/\w+)?"
    r"|(sq ?)?ft|in|lbs?|mph|min|h|hours|days|years|yrs?|kwh?"
)


class Record(NamedTuple):
    line: int  # From 1.
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    header_line: int | None
    first_line: int  # Where the rows begin. Other lines above it are titles.
    numeric: int  # How many columns hold numbers.


def records(lines: list[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """Split lines into cells. A stray quote spoils its own line and swallows no other."""
    at = 0
    while at < len(lines):
        line, used = lines[at], 1
        if not line:
            at += 1
            continue
        if '"' not in line:
            cells = line.split(None if delimiter == SPACES else delimiter)
        elif delimiter == SPACES:
            cells = [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
        else:
            cells, used = _quoted_cells(lines, at, delimiter)
        yield Record(first_line + at, cells)
        at += used


def _quoted_cells(lines: list[str], at: int, delimiter: str) -> tuple[list[str], int]:
    following = (lines[i] + "\n" for i in range(at, min(at + CELL_LINES, len(lines))))
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        pass
    if lines[at].count('"') % 2 or len(lines[at]) > csv.field_size_limit():
        return lines[at].split(delimiter), 1
    return next(csv.reader([lines[at]], delimiter=delimiter, skipinitialspace=True)), 1


def find_layout(lines: list[str], header: bool | int | None, delimiter: str | None) -> Layout:
    comments = len([*takewhile(lambda line: line[:1] in ("", "#"), lines[:COMMENT_LINES])])
    lines = lines[: comments + SAMPLE_LINES]
    delimiter = delimiter or _find_delimiter(lines)
    rows = [row for row in records(lines, delimiter) if _filled(row)]
    data = [row for row in rows if _is_data(row)]
    if not data:
        raise Refusal("file", _why_no_table(rows))
    width = Counter(len(row.cells) for row in reversed(data)).most_common(1)[0][0]
    check_width(width)
    numeric = [at for at in range(width) if _is_numeric(data, at)]
    if delimiter == SPACES:
        rows = [_spaced_names(row, lines[row.line - 1], width) for row in rows]

    if isinstance(header, bool) or not header:
        names, first_line = _find_header(rows, numeric, width, delimiter)
        if header is True and not names:
            names = next(row for row in rows if row.line >= first_line)
        elif header is not None and not header and names is not None:
            first_line, names = names.line, None
    elif not (names := next((row for row in rows if row.line == header), None)):
        raise Refusal("header", f"Line {header} has no column names, or is too far down the file.")
    if not names:
        return Layout(delimiter, [""] * width, None, first_line, len(numeric))
    cells = _align(names, [row for row in data if row.line > names.line], width)
    after = names.line + 1 + sum(cell.count("\n") for cell in names.cells)
    return Layout(delimiter, cells, names.line, after, len(numeric))


def _why_no_table(rows: list[Record]) -> str:
    cells = [filled[0] for row in rows if len(filled := _filled(row)) == 1]
    for delimiter in DELIMITERS[:-1]:
        split = [cell.split(delimiter) for cell in cells if not _is_number(cell)]
        if 2 * sum(sum(map(_is_number, parts)) > 1 for parts in split) > len(rows):
            return (
                f"Each row is all in one cell, as in {quoted(cells[-1])}. Split them with the "
                "spreadsheet's Text to Columns, or remove the quotes around each line."
            )
    return NO_TABLE


def _find_delimiter(lines: list[str]) -> str:
    rows = {d: list(records(lines, d)) for d in DELIMITERS}
    data = {d: [row for row in rows[d] if _is_data(row)] for d in DELIMITERS}
    most = max(map(len, data.values()))
    found, *others = [d for d in DELIMITERS if len(data[d]) >= 0.6 * most]
    # Cells may hold lists, as in `1;2;3,4,5`. Then only commas split the names too.
    if (
        found in ";|"
        and "," in others
        and not _has_names(rows[found])
        and _has_names(rows[","])
        and _share_of_numbers(data[","]) >= _share_of_numbers(data[found])
    ):
        return ","
    # Split at its commas, `1,5 2,5` has numbers too. The cell `5 2` gives it away.
    pairs = sum(any(map(_is_several_numbers, row.cells)) for row in data[found])
    if pairs > most / 2 and _share_of_numbers(data[SPACES]) > _share_of_numbers(data[found]):
        return SPACES
    return found


def _has_names(rows: list[Record]) -> bool:
    """Whether the first row of data has a row as wide as itself just above it."""
    first = next(at for at, row in enumerate(rows) if _is_data(row))
    return first > 0 and len(rows[first - 1].cells) == len(rows[first].cells)


def _find_header(
    rows: list[Record], numeric: list[int], width: int, delimiter: str
) -> tuple[Record | None, int]:
    """The row of names, if there is one, and the first line of data if there is not."""

    def tally(row: Record) -> tuple[int, int]:
        cells = [row.cells[at] for at in numeric if at < len(row.cells)]
        return sum(map(_is_number, cells)), sum(map(_is_word, cells))

    def is_row(row: Record) -> bool:
        numbers, words = tally(row)
        return numbers > words and 2 * len(_filled(row)) > full and not _is_comment(row)

    def could_name(row: Record) -> bool:
        numbers, words = tally(row)
        fits = abs(len(row.cells) - width) <= 1 if delimiter == SPACES else True
        several = len(_filled(row)) > 1 or (width == 2 and not row.cells[0].strip())
        return words >= max(numbers, 1) and fits and several

    def merit(row: Record) -> tuple[bool, bool, int, int]:
        cells = _filled(row)
        units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        # An index column often has no name.
        named = len(set(cells)) + (not row.cells[0].strip())
        return not tally(row)[0], not units, -abs(full - named), row.line

    full = Counter(len(_filled(row)) for row in rows if _is_data(row)).most_common(1)[0][0]
    rows = rows[_preamble(rows) :]
    start = next((at for at, row in enumerate(rows) if is_row(row)), 0)
    candidates = [row for row in rows[:start] if could_name(row)]
    if not candidates and _names_are_numbers(rows[start : start + 2]):
        return rows[start], rows[start].line
    # Without names, a row with gaps that comes just before the first full one is data too.
    while start and len(rows[start - 1].cells) == width and tally(rows[start - 1])[0]:
        start -= 1
    names = max(candidates, key=merit, default=None)
    # Beside columns of text, `Ann,Rome,absent` is as good a row of names as the one just above it.
    for row in reversed(candidates if full > max(len(numeric), 2) else []):
        if names and row.line == names.line - 1 and merit(row)[:-1] == merit(names)[:-1]:
            names = row
    return names, rows[start].line


def _preamble(rows: list[Record]) -> int:
    """How many rows are export details such as `Rows: 50`, with a blank line and names below."""
    for at, (above, row) in enumerate(pairwise(rows[:30]), 1):
        if len(_filled(above)) > 2 or not _is_word(above.cells[0]):
            break
        names = len(_filled(row)) > 1 and not any(map(_is_number, row.cells))
        repeated = any(row.cells == earlier.cells for earlier in rows[:at])
        if row.line > above.line + 1 and names and not repeated and at + 1 < len(rows):
            return at if _is_data(rows[at + 1]) else 0
    return 0


def _names_are_numbers(rows: list[Record]) -> bool:
    """Whether the first of two rows is names such as `2019,2020`, `0,1,2` or `100m,200m`."""
    cells = [cell.strip() for cell in rows[0].cells]
    if len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]:
        return True  # As pandas writes them, over its index.
    if len(rows) < 2:
        return False
    first, second = ([cell for cell in _filled(row) if _is_number(cell)] for row in rows)
    if all(map(_has_wordy_unit, first)) and not any(map(_has_wordy_unit, second)):
        return bool(first and second)
    if not all(cell.isdecimal() for cell in first):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(first)}
    if len(steps) != 1:
        return False
    if all(map(_is_year, first)):
        return steps <= {1, 5, 10} and not (second and all(map(_is_year, second)))
    series = min(steps) > 0 and (len(first) > 4 or first[:3] == ["0", "1", "2"])
    return series and not all(cell.removeprefix("-").isdecimal() for cell in second)


def _align(header: Record, data: list[Record], width: int) -> list[str]:
    """One name for each column."""
    names = header.cells
    longer = [row for row in data if any(cell.strip() for cell in row.cells[len(names) :])]
    if 2 * len(longer) <= len(data):
        return names + [""] * (width - len(names))
    firsts = [row.cells[0].strip() for row in data]
    counting = firsts[:3] in (["1", "2", "3"], ["0", "1", "2"])
    if width == len(names) + 1 and (counting or all(map(_is_word, firsts))):
        return ["", *names]  # R gives its row names no heading.
    raise Refusal(
        "file",
        f"Line {header.line} names {len(names)} columns, but line {longer[0].line} has "
        f"{len(longer[0].cells)} cells. If numbers contain the separator, as in 1,5 or 1,200, put "
        "them in quotes or save the file with semicolons. Otherwise name every column.",
    )


def _spaced_names(row: Record, line: str, width: int) -> Record:
    """In aligned text, names may follow a #, and may have single spaces of their own."""
    if _is_data(row) or len(row.cells) == width:
        return row
    line = line.strip().removeprefix("#")
    for cells in (line.split(), re.split(r"\s{2,}|\t", line.strip())):
        if len(cells) == width:
            return Record(row.line, cells)
    return row


def _is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or (len(cell) < 200 and read_number(cell)))


def _is_word(cell: str) -> bool:
    return not _is_number(cell) and not is_missing(cell)


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def _has_wordy_unit(cell: str) -> bool:
    number = read_number(cell)
    return bool(number and number.unit.isalpha() and not re.fullmatch(CURRENCY, number.unit))


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()[:20]
    return len(parts) > 1 and not _is_number(cell) and all(map(_is_number, parts))


def _is_data(row: Record) -> bool:
    if len(row.cells) < 2 or _is_comment(row):
        return False
    return any(map(_is_number, row.cells[:100] + row.cells[-100:]))


def _is_comment(row: Record) -> bool:
    return row.cells[0] == "#" or row.cells[0].startswith("# ")


def _is_numeric(rows: list[Record], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells)]
    others = [cell for cell in cells if not _is_number(cell)]
    return len(cells) - len(others) > sum(not is_missing(cell) for cell in others)


def _filled(row: Record) -> list[str]:
    return [text for cell in row.cells if (text := cell.strip())]


def _share_of_numbers(rows: list[Record]) -> float:
    cells = [cell for row in rows for cell in row.cells[:100]]
    return sum(map(_is_number, cells)) / max(len(cells), 1)
