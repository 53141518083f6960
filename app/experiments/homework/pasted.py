"""From what a student's code printed to a table of numbers, each still as it was written."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from app import limits
from app.errors import Refusal

NUMBER = r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|(?:nan|inf(?:inity)?)\b)"
TOKEN = re.compile(
    rf"""(?P<gap>\.\.\.|…)
    | (?P<aside>\b(?:np\.)?float\d\d\b(?!\()|shape=\([\d, ]*+\)|/\d+)  # As in "step 3/100".
    | (?P<number>{NUMBER})
    | (?:np\.)?(?:float|int)\d\d\((?P<wrapped>{NUMBER})\)
    | (?P<word>[^\W\d]\w*(?:\[\d+\](?=\ ?[=:]))?)  # Digits in a name, such as theta0, are its own.
    | (?P<open>[\[({{]) | (?P<close>[\])}}]) | (?P<end>\n)""",
    re.IGNORECASE | re.VERBOSE,
)
DECIMAL_COMMAS = re.compile(r"\d,\d+[ ;\t]+-?\d+,\d|\d,\d+ ?[;\t]|[;\t] ?-?\d+,\d")
BETWEEN_LINES = -1


@dataclass
class Found:
    """A number, and the lowest depth of brackets between it and the number before."""

    text: str
    line: int
    dip: int


def read_text(text: str) -> tuple[list[list[str]], list[str]]:
    """The rows of numbers in a text, and notes on what was left out."""
    text = "\n".join(text.replace("−", "-").splitlines())
    if not re.search(r"[.\[(]", text) and DECIMAL_COMMAS.search(text):
        text = text.replace(",", ".")
    found, deepest, worded = _scan(text)
    if not found:
        raise Refusal("iterates", "There are no numbers here. Paste θ after each step, one a line.")

    rows = _split(found, deepest)
    longest = max(rows, key=len)
    if len(rows) > 1 and len(longest) > 3 * (
        len(found) - len(longest)
    ):  # One printed array, among remarks.
        rows = [
            part for row in rows for part in (_split(row, deepest) if row is longest else [row])
        ]
    return _even(rows, worded)


def _split(found: list[Found], deepest: int) -> list[list[Found]]:
    """Rows end wherever the text is least deep: at the ends of lines, or between brackets."""
    cut = min((number.dip for number in found[1:]), default=deepest)
    firsts = [n for n, number in enumerate(found) if n == 0 or number.dip == cut < deepest]
    return [found[first:last] for first, last in pairwise([*firsts, len(found)])]


def _scan(text: str) -> tuple[list[Found], int, set[int]]:
    """The numbers, the depth of the deepest one, and the lines that have words."""
    found: list[Found] = []
    line, depth, dip, deepest, worded = 1, 0, 0, 0, set()
    for count, token in enumerate(TOKEN.finditer(text)):
        kind = token.lastgroup
        if len(found) > limits.HOMEWORK_NUMBERS or count > 5 * limits.HOMEWORK_NUMBERS:
            raise too_long()
        if kind in ("number", "wrapped"):
            found.append(Found(token[kind], line, dip))
            dip, deepest = depth, max(deepest, depth)
        elif kind == "open":
            depth += 1
        elif kind == "close":
            depth = max(depth - 1, 0)
            dip = min(dip, depth)
        elif kind == "end":
            line, dip = line + 1, dip if depth else BETWEEN_LINES
        elif kind == "word":
            worded.add(line)
        elif kind == "gap" and (depth or line not in worded):
            message = f"Line {line} has “...” in place of some numbers. Print every row, as with"
            raise Refusal("iterates", f"{message} print(np.array(history).tolist()).")
    return found, deepest, worded


def _even(rows: list[list[Found]], worded: set[int]) -> tuple[list[list[str]], list[str]]:
    """Leave out remarks before and after the table, such as "Converged in 52 steps"."""
    widths = Counter(len(row) for row in rows)
    width = max(widths, key=lambda w: (widths[w], w))
    fitting = [n for n, row in enumerate(rows) if len(row) == width]
    odd = [(n, row) for n, row in enumerate(rows) if len(row) != width]
    for n, row in odd:
        if row[0].line not in worded or fitting[0] < n < fitting[-1]:
            count = f"{len(row)} number{'s' * (len(row) != 1)}"
            message = (
                f"Row {n + 1}, on line {row[0].line}, has {count}, but the others have {width}."
            )
            raise Refusal("iterates", message)
    notes = [f"Line {row[0].line} was left out: it is not like the others." for _, row in odd[:3]]
    return [[number.text for number in rows[n]] for n in fitting], notes


def read_list(rows: list[list[float | None]]) -> tuple[list[list[str]], list[str]]:
    """The same for a list. The shortest way to write a float shows where it was rounded."""
    if sum(map(len, rows)) > limits.HOMEWORK_NUMBERS:
        raise too_long()
    for n, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = f"This row has {len(row)} numbers, but the first has {len(rows[0])}."
            raise Refusal(f"iterates.{n}", message)
    return [["nan" if v is None else repr(v).removesuffix(".0") for v in row] for row in rows], []


def too_long() -> Refusal:
    message = f"Up to {limits.HOMEWORK_NUMBERS:,} numbers can be checked. Send the first steps."
    return Refusal("iterates", message)
