"""The bounds that hold for everyone, and how work asks whether its host has limits besides."""

import math
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from descent_lab.errors import Refusal

MB = 1 << 20
VALUE = 1e50
NAME_LENGTH = 500
LABEL_LENGTH = 60
FORMULA_DEPTH = 40
LABELS = 50  # A column with more different values than this cannot be classes or 0/1 columns.
LISTED_ROWS = 1_000  # Rows left out are all counted, and this many are listed.
HOMEWORK_NUMBERS = 200_000
HOMEWORK_LENGTH = 6 * MB
ITERATES_BYTES = 4 * MB  # A text or a file that holds a path.
QUESTION_LENGTH = 500
CHOICES = 8
LESSON_FILE_BYTES = 8 * MB
LESSONS = 100  # In one file.
LESSON_TITLE_LENGTH = 120
LESSON_TEXT_LENGTH = 1_000
ROW_NUMBERS = 2**31  # They are kept in 32 bits.

# A host's limits, by name. The server and the site set them. A notebook or a command has none.
HOST_LIMITS: ContextVar[Mapping[str, Any] | None] = ContextVar("limits", default=None)
# Where there are none, the page's controls still need an end. Python may go beyond these.
OFFERED = {
    "OPTIMIZERS": 6,
    "DEGREE": 12,
    "LAYERS": 4,
    "UNITS": 32,
    "ROWS": 300_000_000,
    "CLOUD_SEEDS": 1_000,
    "CURVATURE_PARAMETERS": 256,
    "MESSAGE_BYTES": 8 * MB,
}


def limit(name: str, otherwise: Any = math.inf) -> Any:
    return limits[name] if (limits := HOST_LIMITS.get()) else otherwise


def need(name: str, amount: float, field: str, message: str, kind: type[Refusal] = Refusal) -> None:
    """Refuse an amount over the host's limit. The message may use {amount}, {most} and {times}."""
    if amount > (most := limit(name)):
        raise kind(field, message.format(amount=amount, most=most, times=amount / most))
