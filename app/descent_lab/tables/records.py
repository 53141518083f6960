"""Lines of text as rows of cells, for the few lines that are looked at one by one."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from descent_lab.tables.cells import is_missing, read_number
from descent_lab.tables.dates import date_form

SPACES = " "
CELL_LINES = 100  # A quote that stays open for more lines than this is a stray one.
JUDGED_CELLS = 100  # Of a wide row, these are enough to tell names from numbers.
_COMMENT = re.compile(r"\s*(#+|%+|//)(\s|$)")
_PLAIN = re.compile(r" *-?\d{1,20}([.,]\d{1,20})?")  # A short cut for most numbers.
_MAY_BE_A_NUMBER = re.compile(r"[\W_]*([A-Z]{3}|[A-Z]{1,2}[^\w\s]|Rs|kr|zł)?[\W_]*\d").match


class Record(NamedTuple):
    line: int  # From 1.
    cells: list[str]
    text: str
    gap: int = 0  # How many blank lines are just above it.

    @property
    def filled(self) -> list[str]:
        return [*filter(None, map(str.strip, self.cells))]

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))

    @property
    def is_data(self) -> bool:
        if len(self.cells) < 2 or self.is_comment:
            return False
        ends = self.cells[:JUDGED_CELLS] + self.cells[JUDGED_CELLS:][-JUDGED_CELLS:]
        return any(map(is_number, ends))

    @property
    def all_numbers(self) -> bool:
        """Dates and gaps count as numbers."""
        return not any(is_word(cell) and not is_date(cell) for cell in self.cells[:JUDGED_CELLS])


def records(lines: list[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """The lines that are not blank. A stray quote spoils its own line and swallows no other."""
    at = gap = 0
    while at < len(lines):
        line, used = lines[at], 1
        if not line.strip(delimiter + ' \t"'):
            at, gap = at + 1, gap + 1
            continue
        if '"' in line and delimiter != SPACES:
            cells, used = _quoted_cells(lines, at, delimiter)
        else:
            cells = split(line, delimiter)
        yield Record(first_line + at, cells, line, gap)
        at, gap = at + used, 0


def split(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(None if delimiter == SPACES else delimiter)
    if delimiter == SPACES:
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _quoted_cells(lines: list[str], at: int, delimiter: str) -> tuple[list[str], int]:
    following = (lines[i] + "\n" for i in range(at, min(at + CELL_LINES, len(lines))))
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return split(lines[at], delimiter), 1


def is_number(cell: str) -> bool:
    if _PLAIN.fullmatch(cell):
        return True
    text = cell.strip()
    return bool(len(text) < 70 and _MAY_BE_A_NUMBER(text) and read_number(text))


def is_date(cell: str) -> bool:
    return date_form(cell[:80]) is not None


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)
