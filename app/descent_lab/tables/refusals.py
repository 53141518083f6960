"""The refusals that the readers of several formats share."""

from typing import Any

from descent_lab import bounds
from descent_lab.bounds import limit, need
from descent_lab.errors import Refusal, TooLarge
from descent_lab.tables.arrow import HAS_ARROW
from descent_lab.tables.description import listed, quoted

NO_TABLE = "This does not look like a table: it needs two or more columns, and some numbers."
_PARQUET = "Parquet, " if HAS_ARROW else ""
FORMATS = f"Use CSV or other text in columns, a workbook, {_PARQUET}ARFF or JSON records."


def check_width(columns: int) -> None:
    need("COLUMNS", columns, "file", "The table has {amount:,} columns, and the limit is {most:,}.")


def check_unpacked(what: str, size: int, name: str = "UNPACKED_BYTES") -> None:
    if size > limit(name):
        raise too_large(what, limit(name))


def too_large(what: str, most: int) -> Refusal:
    message = f"This {what} unpacks to more than {most // bounds.MB:,} MB, which is the limit."
    return TooLarge("file", message)


def offering(refusal: Refusal, option: str, choices: list[str], tried: str | None) -> Refusal:
    """A refusal that also lists the sheets, members or tables, so that another can be chosen."""
    message, cause = refusal.message, refusal.details.get("cause", refusal.message)
    details: dict[str, Any] = {f"{option}s": choices}
    if refusal.field == option:
        details["choices"] = choices
    if len(choices) > 1 and tried:
        message, cause = (
            f"{text} That is the {option} {quoted(tried)}." for text in (message, cause)
        )
    if len(choices) > 1 or refusal.field == option:
        numbered = [f"{at} ({quoted(name)})" for at, name in enumerate(choices, 1)]
        message += f" Set {option} to one of these: {listed(numbered)}."
    return refusal.copy(message=message, cause=cause, **details)
