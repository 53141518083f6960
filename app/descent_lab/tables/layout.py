"""Working out from its first lines how a table of text is laid out."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from descent_lab.errors import Refusal
from descent_lab.tables.description import Options, quoted
from descent_lab.tables.header import chosen_names, find_header, found_names
from descent_lab.tables.records import JUDGED_CELLS, SPACES, Record, is_number, is_word, records
from descent_lab.tables.refusals import NO_TABLE, check_width

DELIMITERS = ("\t", ";", "|", ",", SPACES)  # The rarer in ordinary text, the earlier.
LABELS_ONLY = " If it is a table of labels alone, set header to the line with the names."
JUDGED_LINES = 40  # Of those that have digits or may be names, from each end of the sample.
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    header_line: int | None
    first_line: int  # Where the rows begin.
    numeric: list[int]  # The columns that hold numbers.
    data: list[Record]  # The first rows.


def find_layout(rows: list[Record], options: Options, delimiter: str) -> Layout:
    """If `header` is the number of a line, `rows` start with that line."""
    header, chosen = options.header, rows[0] if options.header_line and rows else None
    data = [row for row in rows[1 if chosen else 0 :] if row.is_data]
    if header and rows and not data:  # Labels alone look like prose, unless `header` is given.
        chosen, data = rows[0], [row for row in rows[1:] if len(row.cells) > 1]
    if not data:
        raise Refusal("file", _why_no_table(rows))
    width = Counter(len(row.cells) for row in reversed(data)).most_common(1)[0][0]
    check_width(width)
    regular = [row.cells for row in data if len(row.cells) == width]
    numeric = [at for at, cells in enumerate(zip(*regular, strict=True)) if _is_numeric(cells)]

    found, start = (None, 1) if chosen else find_header(rows, numeric, width, delimiter)
    if header is True and not found:
        chosen = rows[start - 1 if start and not rows[start - 1].is_data else start]
    elif header is not None and not header and found:
        start, found = [row.line for row in rows].index(found.line), None
    if not (heading := chosen or found):
        data = [row for row in data if row.line >= rows[start].line]
        return Layout(delimiter, [""] * width, None, rows[start].line, numeric, data)
    data = [row for row in data if row.line > heading.line]
    if not any(len(row.cells) == width for row in data):
        raise Refusal("file", "The table has no rows of numbers.")
    names = (
        chosen_names(chosen, data, width, delimiter)
        if chosen
        else found_names(heading, data, width)
    )
    check_width(len(names))
    first = next(row for row in rows if row.line > heading.line and not _names_more(row, numeric))
    return Layout(delimiter, names, heading.line, min(first.line, data[0].line), numeric, data)


def _names_more(row: Record, numeric: list[int]) -> bool:
    """Whether a row just below the names, such as one of units, has words in place of numbers."""
    cells = [row.cells[at] for at in numeric[:JUDGED_CELLS] if at < len(row.cells)]
    return not row.is_data and any(map(is_word, cells))


def _why_no_table(rows: list[Record]) -> str:
    cells = [row.filled[0] for row in rows if len(row.filled) == 1]
    for delimiter in DELIMITERS[:-1]:
        split = [cell.split(delimiter) for cell in cells if not is_number(cell)]
        if 2 * sum(sum(map(is_number, parts)) > 1 for parts in split) > len(rows):
            return (
                f"Each row is all in one cell, as in {quoted(cells[-1])}. Split them with the "
                "spreadsheet's Text to Columns, or remove the quotes around each line."
            )
    widths = {len(row.cells) for row in rows}
    return NO_TABLE + (
        LABELS_ONLY if len(rows) > 2 and len(widths) == 1 and 1 not in widths else ""
    )


def find_delimiter(lines: list[str]) -> str:
    lines = [line for line, below in pairwise([*lines, ""]) if _DIGIT.search(line + below)] or lines
    lines = lines[:JUDGED_LINES] + lines[JUDGED_LINES:][-JUDGED_LINES:]
    text = "".join(lines)
    possible = [d for d in DELIMITERS if d in text] or [","]
    if len(possible) == 1:
        return possible[0]
    rows = {d: list(records(lines, d)) for d in possible}
    data = {d: [row for row in rows.get(d, []) if row.is_data] for d in DELIMITERS}
    most = max(map(len, data.values()))
    found, *others = [d for d in possible if len(data[d]) >= 0.6 * most]
    # Cells may hold lists, as in `1;2;3,4,5`. Then only commas split the names too.
    if (
        most
        and found in ";|"
        and "," in others
        and not _has_names(rows[found])
        and _has_names(rows[","])
        and _share_of_numbers(data[","]) >= _share_of_numbers(data[found])
    ):
        return ","
    # Split at its commas, `1,5 2,5` has numbers too. The cell `5 2` gives it away.
    if SPACES in others and _share_of_numbers(data[SPACES]) > _share_of_numbers(data[found]):
        pairs = sum(any(map(_is_several_numbers, row.cells)) for row in data[found])
        return SPACES if pairs > most / 2 else found
    return found


def _has_names(rows: list[Record]) -> bool:
    """Whether the first row of data has a row as wide as itself just above it."""
    first = next(at for at, row in enumerate(rows) if row.is_data)
    return first > 0 and len(rows[first - 1].cells) == len(rows[first].cells)


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()[:20]
    return len(parts) > 1 and not is_number(cell) and all(map(is_number, parts))


def _is_numeric(cells: tuple[str, ...]) -> bool:
    if all(map(is_number, cells[-3:])):
        return True
    counts = Counter(cells[-50:]).items()
    numbers = sum(count for cell, count in counts if is_number(cell))
    return numbers > 0 and numbers > sum(count for cell, count in counts if is_word(cell))


def _share_of_numbers(rows: list[Record]) -> float:
    cells = [cell for row in rows[-30:] for cell in row.cells[:JUDGED_CELLS]]
    return sum(map(is_number, cells)) / max(len(cells), 1)
