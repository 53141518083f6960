"""Reading one cell: numbers as people write them, marks for a missing value, and labels."""

import re
import unicodedata
from typing import NamedTuple

# What a cell shows about itself, as bits.
POINT = 1  # Can only be read with a decimal point: 1.5 or 1,234,567.
COMMA = 2  # Can only be read with a decimal comma: 1,5 or 1.234,5.
POINT_GROUPS = 4  # Certainly has points between its thousands: 1.234,5.
EITHER_POINT = 8  # 1.234 is about one or about a thousand. Its value is the smaller reading.
EITHER_COMMA = 16  # So is 1,234.
WORD = 32  # Neither a number nor a mark for a missing value.
SEASON = 64  # Like 2019-20, which shows that 2011-12 is no month either.
NAME_AND_NUMBER = 128  # Like Jan-20, whose number may be a day or a count instead of a year.

# Python and pyarrow both use this pattern, so it keeps to the syntax that the two share.
MISSING = (
    r"(?i)^([-–—.?*_]*|n\.?/?[ad]\.?|[-+]?nan|null|nil|missing|<na>|nat|\\n|[-+]?(inf|infinity|∞)"
    r"|#(n/a|nv|[a-z/01]+[!?]|#+)|err:\d+)$"
)
_MISSING = re.compile(MISSING)
PADDING = ' \t\n\r\0"\xa0\u2009\u202f\u3000\u200b\ufeff'

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿₱₦]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|BRL|Rs\.?|kr\.?|zł)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY}?) ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?(?P<end_sign>-?)"
    rf" ?(?P<after>{CURRENCY}|[%‰℃℉㎡]|°[CF]?|[^\W\d_²³]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23²³]?\.?)?"
)
_BRACKETED = re.compile(rf"({CURRENCY}?) ?\((.*)\)")  # An accountant's minus.
_WHOLE = re.compile(r"\d*|(?!0)\d{1,3}([.,' ])\d{3}(\1\d{3})*|\d\d?(,\d\d)+,\d{3}")
_LOOKALIKES = str.maketrans("−–－＋．，％’\xa0\u2009\u202f", "---+.,%'   ")


class Number(NamedTuple):
    value: float
    flags: int
    unit: str
    plain: str  # As Python writes it.


def read_number(text: str) -> Number | None:
    """Read one cell, such as `1.234,5 €`, `(12.50)` or `45%`."""
    text = text.strip(PADDING).translate(_LOOKALIKES).lstrip("'=\"")
    if bracketed := _BRACKETED.fullmatch(text):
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
    if exponent := match["exponent"] or "":
        flags = {EITHER_POINT: POINT, EITHER_COMMA: COMMA}.get(flags, flags)
    plain = signs + plain + exponent
    return Number(float(plain), flags, unit, plain)


def _with_decimal(digits: str, mark: str) -> str:
    """The digits as Python writes them, or nothing if `mark` cannot be their decimal mark."""
    whole, _, fraction = digits.partition(mark)
    if not _WHOLE.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        return ""
    return re.sub(r"\D", "", whole) + "." + fraction


def is_missing(text: str) -> bool:
    return bool(_MISSING.match(text.strip(PADDING)))


def is_missing_label(text: str) -> bool:
    """Among labels, ND is North Dakota and not “no data”."""
    return is_missing(text) and label_key(text) != "nd"


def tidy(text: str) -> str:
    """Text without its padding, and with one spelling of spaces and accents."""
    return unicodedata.normalize("NFC", " ".join(text.strip(PADDING).split()))


def label_key(text: str) -> str:
    return tidy(text).casefold()
