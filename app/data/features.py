"""From the data's own columns to the ones that are optimized: powers, then standardizing."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from app.engine.arrays import Floats
from app.engine.compiling import kernel
from app.engine.moments import Moments

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def term_count(features: int, degree: int) -> int:
    return math.comb(features + degree, degree) - 1


def terms(features: int, degree: int) -> list[tuple[int, ...]]:
    """Every product of up to `degree` features, lowest degree first."""
    degrees = range(1, degree + 1)
    return [term for d in degrees for term in combinations_with_replacement(range(features), d)]


def term_names(names: list[str], degree: int) -> list[str]:
    return [
        "·".join(names[j] + str(n).translate(RAISED) * (n > 1) for j, n in Counter(term).items())
        for term in terms(len(names), degree)
    ]


@np.errstate(over="ignore", invalid="ignore")
def with_powers(rows: Floats, degree: int) -> Floats:
    if degree == 1:
        return rows
    products = [rows[:, term].prod(axis=1) for term in terms(rows.shape[1] - 1, degree)]
    return np.column_stack([*products, rows[:, -1]])


@dataclass(frozen=True)
class Scaling:
    """A column is optimized as (value − centre) / scale. The last column is y."""

    centre: Floats
    scale: Floats

    @staticmethod
    def none(width: int) -> "Scaling":
        return Scaling(np.zeros(width), np.ones(width))

    @staticmethod
    def standardizing(moments: Moments, intercept: bool) -> "Scaling":
        centre, scale = moments.mean.copy(), moments.deviation
        constant = scale == 0
        scale[constant] = 1
        if not intercept:
            # Only an intercept, or a column of ones that stands in for one, can undo a centring.
            centre[constant | (stand_in(moments) is None)] = 0
        centre[-1], scale[-1] = 0, 1
        return Scaling(centre, scale)

    def apply(self, rows: Floats) -> Floats:
        """Rescale the rows in place."""
        if self.centre.any() or (self.scale != 1).any():
            # Repeated to a long pattern, so that narrow rows are worked on several at a time.
            _rescale(rows.reshape(-1), np.tile(self.centre, 64), np.tile(self.scale, 64))
        return rows


def stand_in(moments: Moments) -> int | None:
    """The first feature that is constant and not zero, and so can act as an intercept."""
    found = np.flatnonzero(((moments.low == moments.high) & (moments.low != 0))[:-1])
    return int(found[0]) if len(found) else None


@kernel
def _rescale(cells: Floats, centre: Floats, scale: Floats) -> None:
    for first in range(0, len(cells), len(centre)):
        part = cells[first : first + len(centre)]
        for j in range(len(part)):
            part[j] = (part[j] - centre[j]) / scale[j]
