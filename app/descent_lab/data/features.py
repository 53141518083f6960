"""From the data's own columns to the ones that are optimized: powers, then standardizing."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from descent_lab.data.source import Feature
from descent_lab.engine.arrays import Floats
from descent_lab.engine.moments import Moments

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Term = tuple[int, ...]  # The features that are multiplied.


def term_count(features: list[Feature], degree: int) -> int:
    """How many `terms` there are, found without making them."""
    texts = Counter(feature.column for feature in features if feature.label is not None)
    numbers = len(features) - texts.total()
    ways = [1] + [0] * degree  # To take so many labels, each from a column of its own.
    for labels in texts.values():
        ways = [1] + [ways[d] + labels * ways[d - 1] for d in range(1, degree + 1)]
    return sum(n * math.comb(numbers + degree - d, numbers) for d, n in enumerate(ways)) - 1


def terms(features: list[Feature], degree: int) -> list[Term]:
    """Every product of up to `degree` features, lowest degree first.

    None has two labels of one column: a label's square is itself, and two labels never meet.
    """

    def fits(term: Term, new: Feature) -> bool:
        return new.label is None or all(features[j].column != new.column for j in term)

    longest: list[Term] = [(j,) for j in range(len(features))]
    found = list(longest)
    for _ in range(degree - 1):
        longer = ((term, j) for term in longest for j in range(term[-1], len(features)))
        longest = [(*term, j) for term, j in longer if fits(term, features[j])]
        found += longest
    return found


def term_name(features: list[Feature], term: Term) -> str:
    def factor(feature: Feature, power: int) -> str:
        if power > 1:
            return feature.name + str(power).translate(RAISED)
        return f"({feature.name})" if feature.label is not None and len(term) > 1 else feature.name

    return "·".join(factor(features[j], power) for j, power in Counter(term).items())


@np.errstate(over="ignore", invalid="ignore")
def with_powers(rows: Floats, terms: list[Term]) -> Floats:
    if len(terms) == rows.shape[1] - 1:
        return rows
    return np.column_stack([*(rows[:, term].prod(axis=1) for term in terms), rows[:, -1]])


@np.errstate(all="ignore")
def expansion(products: list[Term], shift: Floats, scale: Floats) -> Floats:
    """Multiplies out the products of x = shift + scale · z, into a triangle.

    Column k has the k-th one's coefficients on the products of z. Both count from the empty one, 1.
    """
    every: list[Term] = [(), *products]
    place = {term: k for k, term in enumerate(every)}
    matrix = np.eye(len(every))
    for term in products:
        j, lower, column = term[-1], matrix[:, place[term[:-1]]], matrix[:, place[term]]
        column[:] = shift[j] * lower
        for k in np.flatnonzero(lower):
            column[place[tuple(sorted((*every[k], j)))]] += scale[j] * lower[k]
    return matrix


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
            centre[constant | (moments.stand_in is None)] = 0
        centre[-1], scale[-1] = 0, 1
        return Scaling(centre, scale)

    def apply(self, rows: Floats) -> Floats:
        """Rescale the rows in place."""
        if not (self.centre.any() or (self.scale != 1).any()):
            return rows
        # Repeated to a long pattern, since NumPy is slow along short rows.
        times = min(len(rows), 1 + 16_384 // len(self.centre))
        cells = rows.reshape(-1)
        centre, scale = np.tile(self.centre, times), np.tile(self.scale, times)
        with np.errstate(all="ignore"):
            for at in range(0, len(cells), len(centre) or 1):
                part = cells[at : at + len(centre)]
                part -= centre[: len(part)]
                part /= scale[: len(part)]
        return rows
