"""Reading many cells at once, by the rules that `cells.py` has for one.

Plain numbers are picked out by a compiled loop, and most words by one pattern. What is left is read
once for each spelling, or for each shape of number.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from app import limits
from app.data.tables.cells import (
    COMMA,
    CURRENCY,
    EITHER_COMMA,
    EITHER_POINT,
    MISSING,
    PADDING,
    POINT,
    SUMMARIES,
    WORD,
    Number,
    read_number,
    tidy,
)
from app.engine.arrays import Floats, Ints

Buffer = NDArray[Any] | memoryview
Flags = NDArray[np.uint16]
Places = NDArray[np.int32]

INTERPRETED_BYTES = 1 << 15  # Python gets through this much long before Numba would have started.
_SIGNS = "[^A-Za-z0-9]*"
_LIKE_A_NUMBER = (
    rf"^{_SIGNS}{CURRENCY}?{_SIGNS}\p{{Nd}}[^A-Za-z/:-]*([eE][-+−]?\p{{Nd}}+)?"
    rf"{_SIGNS}[^ 0-9]*[23]?{_SIGNS}$"
)
_NO_MERE_WORD = "|".join(f"({p})" for p in (_LIKE_A_NUMBER, MISSING, *SUMMARIES.values()))
_FEW_DIGITS = r"^\P{Nd}*([0-9][.,' \xa0\x{202f}]?){1,14}\P{Nd}*$"  # So they are exact as a float.
_SPACE, _TAB, _QUOTE, _PLUS, _MINUS, _POINT, _COMMA, _ZERO, _NINE, _E, _BIG_E = b' \t"+-.,09eE'


@dataclass
class Cells:
    """A stretch of one column. The arrays have one entry for each row."""

    raw: pa.Array
    values: Floats  # NaN where there is no number.
    flags: Flags
    units: Places | None = None  # Places in `unit_names`, if any cell has a unit.
    unit_names: tuple[str, ...] = ("",)

    def keep(self, rows: NDArray[np.bool_]) -> "Cells":
        return self.part(self.raw.filter(pa.array(rows)), rows)

    def part(self, raw: pa.Array, rows: slice | NDArray[Any]) -> "Cells":
        """These rows, whose texts are `raw`, with only the units that they have."""
        cells = Cells(raw, self.values[rows], self.flags[rows])
        if self.units is not None and (units := self.units[rows]).any():
            used = np.flatnonzero(np.bincount(units))
            cells.units = np.searchsorted(used, units).astype(np.int32)
            cells.unit_names = tuple(self.unit_names[at] for at in used)
        return cells

    def written(self, rows: Ints) -> NDArray[np.bool_]:
        """Which of these cells are not blank."""
        texts, which = spellings(self.raw.take(rows))
        return _array(pc.not_equal(texts, ""))[which]

    def text(self, row: int) -> str:
        cell = self.raw[row].as_py()
        return "" if cell is None else tidy(str(cell))


def read_columns(columns: list[pa.Array]) -> list[Cells]:
    """Text columns are read end to end, so a wide table costs no more calls than a narrow one."""
    texts = [column for column in columns if column.type == pa.string()]
    joined = _read_texts(pa.concat_arrays(texts)) if texts else None
    read, start = [], 0
    for raw in columns:
        if joined and raw.type == pa.string():
            read.append(joined.part(raw, slice(start, start := start + len(raw))))
        elif pa.types.is_dictionary(raw.type):
            different, which = spellings(raw)
            read.append(_read_texts(different).part(raw, which))
        else:
            read.append(Cells(raw, _bounded(raw), np.zeros(len(raw), np.uint16)))
    return read


def spellings(raw: pa.Array) -> tuple[pa.Array, Places]:
    """The different texts in a column, and which of them each row has."""
    encoded = raw if pa.types.is_dictionary(raw.type) else raw.dictionary_encode()
    texts = pa.concat_arrays([encoded.dictionary.cast(pa.string()), pa.array([""])])
    which = encoded.indices.cast(pa.int32()).fill_null(len(texts) - 1).to_numpy()
    return pc.utf8_trim(texts.fill_null(""), PADDING), which


def _read_texts(raw: pa.Array) -> Cells:
    cells = _read_plain(raw)
    others = np.flatnonzero(cells.flags == WORD)
    if not len(others):
        return cells
    texts, which = spellings(raw.take(others))
    read = _read_others(texts)
    cells.values[others], cells.flags[others] = read.values[which], read.flags[which]
    if read.units is not None:
        cells.units, cells.unit_names = np.zeros(len(raw), np.int32), read.unit_names
        cells.units[others] = read.units[which]
    return cells


def _read_plain(raw: pa.Array) -> Cells:
    """Numbers such as `-1.5` and `2,5e3`. Any other cell that is not blank is a word for now."""
    size = len(raw)
    _, starts, text = raw.buffers()
    starts = np.frombuffer(starts, np.int32)[raw.offset :][: size + 1]
    text = np.frombuffer(text or b"", np.uint8)
    digits, ends = np.empty_like(text), np.zeros_like(starts)
    flags = np.zeros(size, np.uint16)
    text.flags.writeable = starts.flags.writeable = False  # Or each kind would compile anew.
    if len(text) < INTERPRETED_BYTES:
        _pick_plain(text.data, starts.data, digits.data, ends.data, flags.data)
    else:
        _compiled()(text, starts, digits, ends, flags)
    found = np.packbits(ends[1:] > ends[:-1], bitorder="little")
    plain = pa.Array.from_buffers(pa.string(), size, [*map(pa.py_buffer, (found, ends, digits))])
    return Cells(raw, _bounded(plain.cast(pa.float64())), flags)


@cache
def _compiled() -> Callable[..., None]:
    from app.engine.compiling import kernel

    return kernel(_pick_plain)


def _pick_plain(text: Buffer, starts: Buffer, digits: Buffer, ends: Buffer, flags: Buffer) -> None:
    """Copy each cell that is a plain number to `digits`, bare and with a point as its mark."""
    size = 0
    for cell in range(len(flags)):
        start = size
        whole = fraction = mark = 0  # Counts of digits, and the mark between them.
        exponent = -1  # A count of digits too, once there has been an e.
        plain, ended, may_sign, leading_zero = True, False, True, False
        for byte in text[starts[cell] : starts[cell + 1]]:
            if _ZERO <= byte <= _NINE and not ended:
                if exponent >= 0:
                    exponent += 1
                elif mark:
                    fraction += 1
                else:
                    leading_zero |= whole == 0 and byte == _ZERO
                    whole += 1
                may_sign = False
            elif byte in (_SPACE, _TAB, _QUOTE):
                ended = size > start
                continue
            elif byte in (_POINT, _COMMA) and not (mark or ended or exponent >= 0):
                mark, byte, may_sign = byte, _POINT, False
            elif byte in (_PLUS, _MINUS) and may_sign and not ended:
                may_sign = False
            elif byte in (_E, _BIG_E) and exponent < 0 and not ended:
                exponent, may_sign = 0, True
            else:
                plain = False
                break
            digits[size] = byte
            size += 1
        if not plain or exponent == 0 or (size > start and whole + fraction == 0):
            flags[cell], size = WORD, start
        elif fraction == 3 and 1 <= whole <= 3 and exponent < 0 and not leading_zero:
            flags[cell] = EITHER_POINT if mark == _POINT else EITHER_COMMA
        elif mark:
            flags[cell] = POINT if mark == _POINT else COMMA
        ends[cell + 1] = size


def _read_others(texts: pa.Array) -> Cells:
    """Marks for a missing value, words, and numbers with more to them, such as `$4,250.75`."""
    cells = Cells(texts, np.full(len(texts), np.nan), np.full(len(texts), WORD, np.uint16))
    special = np.flatnonzero(_matches(texts, _NO_MERE_WORD))
    texts = texts.take(special)
    cells.flags[special[_matches(texts, MISSING)]] = 0
    for flags, pattern in SUMMARIES.items():
        cells.flags[special[_matches(texts, pattern)]] |= flags
    units, unit_places = np.zeros(len(cells.raw), np.int32), {"": 0}
    for places, number, values in _read_by_shape(texts):
        at = special[places]
        cells.values[at], cells.flags[at] = values, number.flags
        units[at] = unit_places.setdefault(number.unit, len(unit_places))
    if len(unit_places) > 1:
        cells.units, cells.unit_names = units, (*unit_places,)
    return cells


def _read_by_shape(texts: pa.Array) -> Iterator[tuple[Ints, Number, Floats]]:
    """Groups of cells that are numbers: their places, their common reading, and their values.

    `$4,250.75` has the shape `$1,110.11`. Reading the shape once gives the sign, the unit and the
    place of the decimal mark for all its cells, which then only differ in their digits.
    """
    simple = pc.match_substring_regex(texts, _FEW_DIGITS)
    shapes = pc.if_else(simple, pc.replace_substring_regex(texts, "[2-9]", "1"), texts)
    digits = pc.if_else(simple, pc.replace_substring_regex(texts, "[^0-9]+", ""), None)
    whole = _array(digits.cast(pa.float64()))
    shapes, which = spellings(shapes)
    groups = np.split(np.argsort(which), np.cumsum(np.bincount(which)))
    for shape, places in zip(shapes.to_pylist(), groups, strict=False):
        number = read_number(shape)
        if not number or abs(number.value) > limits.VALUE:
            continue
        if number.value and not np.isnan(whole[places[0]]):
            scale = round(int(re.sub(r"\D", "", shape)) / number.value)  # A signed power of ten.
            yield places, number, whole[places] / scale
        else:
            yield places, number, np.full(len(places), number.value)


def _bounded(numbers: pa.Array) -> Floats:
    values = _array(numbers)
    return np.where(np.abs(values) <= limits.VALUE, values, np.nan)


def _matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return _array(pc.match_substring_regex(texts, pattern))


def _array(array: pa.Array) -> NDArray[Any]:
    return array.to_numpy(zero_copy_only=False)
