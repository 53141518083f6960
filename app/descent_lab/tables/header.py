"""Finding the row of names. Where that is in doubt, the columns go by their positions instead."""

import re
from itertools import pairwise
from statistics import mode

from descent_lab.errors import Refusal
from descent_lab.tables.cells import CURRENCY, is_missing, read_number
from descent_lab.tables.records import (
    JUDGED_CELLS,
    SPACES,
    Record,
    is_date,
    is_number,
    is_word,
    split,
)

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[-=]+|[%$€£¥]|°.?|units?|usd|eur|gbp|[kcmµ]?(m[23²³]?|g|s|l)(/\w+)?"
    r"|(sq ?)?ft|in|lbs?|mph|min|h|hours|days|years|yrs?|kwh?"
)
_MARKER = re.compile(r"\s*(#+|//|%+(?=\s))(?!\s*of\b)\s*")
_SMALL_WORDS = re.compile(r"(?i)\b(the|this|these|is|are|was|were|by)\b")
_JOINING_WORDS = re.compile(r"\s(of|and|for|from|in|on|at|with|per|vs\.?)\s")


def find_header(
    rows: list[Record], numeric: list[int], width: int, delimiter: str
) -> tuple[Record | None, int]:
    """The row of names, if there is one, and the place in `rows` of the first row of data."""

    def counts(row: Record) -> tuple[int, int]:
        """How many numbers and how many words a row has in the columns of numbers."""
        cells = [row.cells[at] for at in numeric[:JUDGED_CELLS] if at < len(row.cells)]
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def is_row(row: Record, below: Record) -> bool:
        numbers, words = counts(row)
        fits = len(row.cells) == width if delimiter == SPACES else 2 * len(row.filled) > full
        title = len(row.filled) < full <= len(below.filled) and not below.is_data  # “Table, 2”
        return numbers > words and fits and not title and not row.is_comment

    def could_name(row: Record) -> bool:
        numbers, words = counts(row)
        named = len(row.filled) + (not row.cells[0].strip())  # An index often has no name.
        return words >= max(numbers, 1) and named >= max(2, full / 2)

    def merit(row: Record) -> tuple[bool, bool, int, int]:
        named = len(set(row.filled)) + (not row.cells[0].strip())
        return not counts(row)[0], not _are_units(row), -abs(full - named), row.line

    full = mode([len(row.filled) for row in rows[-20:] if row.is_data] or [width])
    start = next((at for at, two in enumerate(pairwise(rows + rows[-1:])) if is_row(*two)), 0)
    headings = [as_names(rows, at, start, width, delimiter) for at in range(start)]
    candidates = [row for row in headings if row and could_name(row)]
    names = max(candidates, key=merit, default=None)
    named_in_full = names and len(set(names.filled)) + 1 >= full and not rows[start].gap
    if not named_in_full and names_are_numbers(rows[start], rows[start + 1 : start + 20]):
        return rows[start], start + 1
    # A row with gaps that comes just before the first full one is data too.
    while start and len(rows[start - 1].cells) == width and counts(rows[start - 1])[0]:
        if rows[start - 1].is_comment or (delimiter == SPACES and counts(rows[start - 1])[1]):
            break
        start -= 1
    # Beside columns of text, `Ann,Rome,absent` is as good a row of names as the one just above it.
    for row in reversed(candidates if full > max(len(numeric), 2) else []):
        if names and row.line == names.line - 1 and merit(row)[:-1] == merit(names)[:-1]:
            names = row
    return names, start


def as_names(rows: list[Record], at: int, start: int, width: int, delimiter: str) -> Record | None:
    """A row above the data with its cells as names, unless it is prose or cannot be matched up."""
    row, data = rows[at], rows[start]
    names = unmarked(row, width, delimiter)
    marked = names.text != row.text or row.is_comment
    apart = any(below.gap > rows[-1].gap for below in rows[at + 1 : start + 1])
    if (marked or apart or delimiter == SPACES) and not all(
        _are_units(below)
        or len(below.cells) == width
        or below.all_numbers
        or not below.text.strip("#%/-= \t")
        for below in rows[at + 1 : start]
    ):
        return None
    if delimiter != SPACES:
        loose = f"{delimiter} " in names.text and f"{delimiter} " not in data.text
        too_few = len(names.cells) < width - 1 and (marked or apart or loose)
        return None if too_few or (loose and _is_sentence(names, marked or apart)) else names
    words = _spaced_names(names, width)
    aligned = re.search(r"\S(  |\t)", names.text.lstrip())
    if aligned and _indent(names.text) > max(3, [*_spans(data.text), (0, 0)][1][0]):
        return None  # The first columns have no names, or have them on another line.
    if not aligned and _is_title(names.text, marked or apart):
        return None
    indexed = len(words) == width - 1 and not marked and _has_row_names(rows[start:])
    return names._replace(cells=words) if len(words) == width or indexed else None


def unmarked(row: Record, width: int, delimiter: str) -> Record:
    """Without a comment marker, or a label such as `Data:`. Its other letters keep their places."""
    label = re.match(r"\s*\w+:\s", row.text) if delimiter == SPACES else None
    marker = _MARKER.match(row.text) or (label if len(row.cells) != width else None)
    if not marker or (delimiter != SPACES and "%" in marker[0]):  # As in “% fat”.
        return row
    text = " " * marker.end() + row.text[marker.end() :]
    if delimiter == SPACES or row.cells[0].strip("#%/ "):
        return row._replace(cells=split(text.lstrip(), delimiter) or [""], text=text)
    if len(row.cells) > width:
        return row._replace(cells=row.cells[1:], text=text)
    return row  # A column that is called #.


def _is_sentence(row: Record, suspect: bool) -> bool:
    """Whether the commas of a row are those of prose."""
    first, *others = row.filled or [""]
    if " " not in first:
        return False
    # “House size, price” runs on too, but has too few words to be a sentence.
    wordy = len(row.text.split()) > 2 * len(row.filled)
    runs_on = wordy and first[0].isupper() and all(cell[0].islower() for cell in others)
    ends = row.text.endswith(".") and row.text.count(".") == 1
    return suspect or runs_on or ends or bool(_SMALL_WORDS.search(first))


def _is_title(text: str, suspect: bool) -> bool:
    """Whether words with single spaces between them read as a title or a sentence."""
    words = text.split()
    if '"' in text or not words:
        return False
    if re.search(r"[,:;!?](\s|$)|^[^.]*\w{4}\.$|\s(the|of|by)\s", text) or any(
        map(is_number, words)
    ):
        return True
    if (suspect or words[0].istitle()) and (
        _SMALL_WORDS.search(text) or _JOINING_WORDS.search(text)
    ):
        return True
    if not all(word.isalpha() and len(word) > 2 for word in words):
        return False
    return text.strip() == text.strip().capitalize() or (
        suspect and text[0] != " " and text.istitle()
    )


def _spaced_names(row: Record, width: int) -> list[str]:
    """In aligned text, a name may have single spaces of its own, and a unit in brackets."""
    if '"' in row.text or _are_units(row):
        return row.cells
    words = re.findall(r"\S+(?:\s+[(\[][^)\]]*[)\]](?!\S))?", row.text)
    phrases = re.split(r"\s{2,}|\t", row.text.strip())
    return phrases if len(words) != width == len(phrases) else words


def chosen_names(row: Record, data: list[Record], width: int, delimiter: str) -> list[str]:
    """The names on a line that was said to have them, however well they match the columns."""
    row = unmarked(row, width, delimiter)
    names = _spaced_names(row, width) if delimiter == SPACES else row.cells
    if len(names) == width - 1 and _has_row_names(data):
        return ["", *names]
    if delimiter != SPACES or len(names) == width:
        return names + [""] * (width - len(names))
    columns = _spans(next(line.text for line in data if len(line.cells) == width))[:width]
    names = [""] * width
    for start, end in _spans(row.text):  # Each word names the column that it is nearest to.
        distances = [max(left - end, start - right) for left, right in columns]
        names[distances.index(min(distances))] += " " + row.text[start:end]
    return names


def found_names(header: Record, data: list[Record], width: int) -> list[str]:
    """One name for each column."""
    names = header.cells
    longer = [row for row in data if any(cell.strip() for cell in row.cells[len(names) :])]
    if 2 * len(longer) <= len(data):
        return names + [""] * (width - len(names))
    if width == len(names) + 1 and _has_row_names(data):
        return ["", *names]
    raise Refusal(
        "file",
        f"Line {header.line} names {len(names)} columns, but line {longer[0].line} has "
        f"{len(longer[0].cells)} cells. If numbers contain the separator, as in 1,5 or 1,200, put "
        "them in quotes or save the file with semicolons. Otherwise name every column.",
    )


def _has_row_names(data: list[Record]) -> bool:
    """R gives its row names no heading."""
    firsts = [row.cells[0].strip() for row in data if row.is_data]
    return firsts[:3] in (["1", "2", "3"], ["0", "1", "2"]) or all(map(is_word, firsts))


def names_are_numbers(row: Record, below: list[Record]) -> bool:
    """Whether a row is names such as `Country,1990,2020`, `0,1,2` or `100m,200m`."""
    cells = [cell.strip() for cell in row.cells]
    if len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]:
        return True  # As pandas writes them, over its index.
    places = [at for at, cell in enumerate(cells[:JUDGED_CELLS]) if is_number(cell)]
    first = [cells[at] for at in places]
    if not below or not first or any(map(is_missing, row.filled[:JUDGED_CELLS])):
        return False
    second = [cell for cell in below[0].filled[:JUDGED_CELLS] if is_number(cell)]
    if all(map(_has_wordy_unit, first)) and not any(map(_has_wordy_unit, second)):
        return bool(second)
    if not all(cell.isdecimal() for cell in first):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(first)}
    if all(map(_is_year, first)):
        under = [r.cells[at].strip() for r in below for at in places if at < len(r.cells)]
        beside_a_word = any(not is_number(cell) and not is_date(cell) for cell in cells)
        if not steps:  # One year alone may be anybody's salary.
            return beside_a_word and not any(re.fullmatch(r"\d{3,4}", cell) for cell in under)
        in_order = min(steps) > 0 or max(steps) < 0
        regular = len(steps) == 1 and steps <= {1, 5, 10}
        years, numbers = (sum(map(test, under)) for test in (_is_year, is_number))
        years_below = years > (0.8 if beside_a_word else 0.5) * numbers
        return in_order and (beside_a_word or regular) and not years_below
    series = len(steps) == 1 and min(steps) > 0 and (len(first) > 4 or first[:3] == ["0", "1", "2"])
    return series and not all(cell.removeprefix("-").isdecimal() for cell in second)


def _are_units(row: Record) -> bool:
    cells = row.filled[:JUDGED_CELLS]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(1[89]|20)\d\d|2100", cell))


def _has_wordy_unit(cell: str) -> bool:
    number = read_number(cell)
    return bool(number and number.unit.isalpha() and not re.fullmatch(CURRENCY, number.unit))


def _spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r'"[^"]*"|\S+', text)]


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
