"""Reading cells: numbers as people write them, marks for a missing value, and labels."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from app import limits
from app.engine.arrays import Floats, Ints

# What a cell shows about itself, as bits.
POINT = 1  # Can only be read with a decimal point: 1.5 or 1,234,567.
COMMA = 2  # Can only be read with a decimal comma: 1,5 or 1.234,5.
POINT_GROUPS = 4  # Certainly has points between its thousands: 1.234,5.
EITHER_POINT = 8  # 1.234 is about one or about a thousand. Its value is the smaller reading.
EITHER_COMMA = 16  # So is 1,234.
WORD = 32  # Neither a number nor a mark for a missing value.
TOTAL = 64  # A word that heads a row of totals.
SUBTOTAL = 128  # One that cannot be anything else.

# Python and pyarrow both use these patterns, so they keep to the syntax that the two share.
MISSING = (
    r"(?i)^([-–—.?*_]*|n\.?/?[ad]\.?|[-+]?nan|null|nil|missing|<na>|nat|\\n|[-+]?(inf|infinity|∞)"
    r"|#(n/a|nv|[a-z/0]+[!?]|#+)|err:\d+)$"
)
_TOTAL = (
    r"(?i)^(totals?( .*)?|sum|average|mean|summe|gesamt(summe)?|totale|totaal|somme"
    r"|suma|soma|итого|всего|合计|合計) ?(:|\(.*\))?$"
)
_PLAIN = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
_EITHER = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_ONE_RUN_OF_DIGITS = r"^\P{Nd}{0,8}\p{Nd}[^-/:]*([eE][-+]?\p{Nd}+)?\P{Nd}*[23]?$"
_FEW_DIGITS = r"^\P{Nd}*([0-9][.,' \xa0\x{202f}]?){1,14}\P{Nd}*$"  # So they are exact as a float.
_PADDING = ' \t\n\r\0"\xa0\u2009\u202f\u3000\u200b\ufeff'

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿₱₦]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|BRL|Rs\.?|kr\.?|zł)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY}?) ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?(?P<end_sign>-?)"
    rf" ?(?P<after>{CURRENCY}|[%‰℃℉㎡]|°[CF]?|[^\W\d_²³]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23²³]?\.?)?"
)
_WHOLE = re.compile(r"\d*|(?!0)\d{1,3}([.,' ])\d{3}(\1\d{3})*|\d\d?(,\d\d)+,\d{3}")
_LOOKALIKES = str.maketrans("−–－＋．，％’\xa0\u2009\u202f", "---+.,%'   ")


class Number(NamedTuple):
    value: float
    flags: int
    unit: str


def read_number(text: str) -> Number | None:
    """Read one cell, such as `1.234,5 €`, `(12.50)` or `45%`."""
    text = text.strip(_PADDING).translate(_LOOKALIKES).lstrip("'=\"")
    if bracketed := re.fullmatch(rf"({CURRENCY}?) ?\((.*)\)", text):  # An accountant's minus.
        text = "-" + bracketed[1] + bracketed[2]
    match = _NUMBER.fullmatch(text) if len(text) <= 64 else None
    if not match:
        return None
    signs = match["sign"] + match["inner_sign"] + match["end_sign"]
    digits, unit = match["digits"], match["before"] + (match["after"] or "")
    point, comma = _with_decimal(digits, "."), _with_decimal(digits, ",")
    if len(signs) > 1 or not (point or comma):
        return None
    if point and comma and "," in digits and unit in ("$", "£"):
        comma = ""
    if point == comma:
        plain, flags = point, 0
    elif not point:
        plain, flags = comma, COMMA | (POINT_GROUPS if "." in digits else 0)
    elif not comma:
        plain, flags = point, POINT
    else:
        plain, flags = (point, EITHER_POINT) if "." in digits else (comma, EITHER_COMMA)
    exponent = match["exponent"] or ""
    return Number(float(signs + plain + exponent), 0 if exponent else flags, unit)


def _with_decimal(digits: str, mark: str) -> str:
    """The digits as Python writes them, or nothing if `mark` cannot be their decimal mark."""
    whole, _, fraction = digits.partition(mark)
    if not _WHOLE.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        return ""
    return re.sub(r"\D", "", whole) + "." + fraction


def is_missing(text: str) -> bool:
    return bool(re.match(MISSING, text.strip(_PADDING)))


def tidy(text: str) -> str:
    """Text without its padding, and with one spelling of spaces and accents."""
    return unicodedata.normalize("NFC", " ".join(text.strip(_PADDING).split()))


def label_key(text: str) -> str:
    return tidy(text).casefold()


@dataclass
class Cells:
    """A stretch of one column. The arrays have one entry for each row."""

    raw: pa.Array
    values: Floats  # NaN where there is no number.
    flags: NDArray[np.uint8]
    units: NDArray[np.int32] | None = None  # Places in `unit_names`, if any cell has a unit.
    unit_names: tuple[str, ...] = ("",)

    def keep(self, rows: NDArray[np.bool_]) -> "Cells":
        units = None if self.units is None else self.units[rows]
        raw = self.raw.filter(pa.array(rows))
        return Cells(raw, self.values[rows], self.flags[rows], units, self.unit_names)

    def written(self) -> NDArray[np.bool_]:
        """Which cells are not blank."""
        texts, which = spellings(self.raw)
        return _array(pc.not_equal(texts, ""))[which]

    def text(self, row: int) -> str:
        cell = self.raw[row].as_py()
        return "" if cell is None else tidy(str(cell))


def read_cells(raw: pa.Array) -> Cells:
    """Read a stretch of a column, in bulk wherever its cells are plain numbers."""
    if pa.types.is_float64(raw.type):
        return Cells(raw, _bounded(raw), np.zeros(len(raw), np.uint8))
    if not pa.types.is_dictionary(raw.type):
        with suppress(pa.ArrowInvalid):
            raw[:32].cast(pa.float64())  # A cast is slow to fail, so try a few cells first.
            return Cells(raw, _bounded(raw.cast(pa.float64())), _marks(raw, "."))
    return _read_each_spelling(raw)


def spellings(raw: pa.Array) -> tuple[pa.Array, NDArray[np.int32]]:
    """The different texts in a column, and which of them each row has."""
    encoded = raw if pa.types.is_dictionary(raw.type) else raw.dictionary_encode()
    texts = pa.concat_arrays([encoded.dictionary.cast(pa.string()), pa.array([""])])
    which = encoded.indices.cast(pa.int32()).fill_null(len(texts) - 1).to_numpy()
    return pc.utf8_trim(texts.fill_null(""), _PADDING), which


def _read_each_spelling(raw: pa.Array) -> Cells:
    texts, which = spellings(raw)
    plain = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None)
    values = _bounded(pc.replace_substring(plain, ",", ".").cast(pa.float64()))
    flags = _marks(plain, ".") | _marks(plain, ",")
    units, unit_places = np.zeros(len(texts), np.int32), {"": 0}

    others = np.flatnonzero(_array(plain.is_null()))
    texts = texts.take(others)
    flags[others[~_matches(texts, MISSING)]] = WORD
    flags[others[_matches(texts, _TOTAL)]] |= TOTAL
    flags[others[_matches(texts, r"(?i)^(grand|sub)[- ]?totals?\b")]] |= TOTAL | SUBTOTAL
    hopeful = np.flatnonzero(_matches(texts, _ONE_RUN_OF_DIGITS))
    dressed = others[hopeful]
    for places, number, found in _read_by_shape(texts.take(hopeful)):
        at = dressed[places]
        values[at], flags[at] = found, number.flags
        units[at] = unit_places.setdefault(number.unit, len(unit_places))
    has_units = len(unit_places) > 1
    return Cells(
        raw, values[which], flags[which], units[which] if has_units else None, (*unit_places,)
    )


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


def _marks(numbers: pa.Array, mark: str) -> NDArray[np.uint8]:
    """The flags of plain numbers that contain this mark."""
    certain, either = (POINT, EITHER_POINT) if mark == "." else (COMMA, EITHER_COMMA)
    place = pc.find_substring(numbers, mark).fill_null(-1).to_numpy()
    length = pc.binary_length(numbers).fill_null(0).to_numpy()
    flags = (place >= 0).astype(np.uint8) * np.uint8(certain)
    three_after = np.flatnonzero((place > 0) & (length - place == 4))
    if len(three_after):
        flags[three_after[_matches(numbers.take(three_after), _EITHER)]] = either
    return flags


def _bounded(numbers: pa.Array) -> Floats:
    values = _array(numbers)
    return np.where(np.abs(values) <= limits.VALUE, values, np.nan)


def _matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return _array(pc.match_substring_regex(texts, pattern))


def _array(array: pa.Array) -> NDArray[Any]:
    return array.to_numpy(zero_copy_only=False)
