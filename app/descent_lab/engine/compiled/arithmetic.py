"""Stand-ins for a few of NumPy's functions, inside compiled code."""

import math
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats, Ints

LN2 = math.log(2)


def exp(x: float) -> float:
    """eˣ to about 1e-14, for |x| up to 700. Unlike the C library's, it runs on many x at once."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    doublings = np.rint(x * (1 / LN2))
    r = x - doublings * LN2
    # Taylor's series for the small rest, in three groups that are worked out side by side.
    r2 = r * r
    r4 = r2 * r2
    low = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    power_of_two = np.int64((np.int32(doublings) + 1023) << 52).view(np.float64)
    return (low + r4 * (middle + r4 * high)) * power_of_two


def tanh(z: Floats) -> Floats:
    out = z.copy()
    cells = out.ravel()
    for i in range(len(cells)):
        cells[i] = 1 - 2 / (exp(2 * cells[i]) + 1)
    return out


def to_probabilities(h: Floats) -> None:
    """`softmax` of one example's scores, in place."""
    top, total = h[0], 0.0
    for c in range(len(h)):
        top = max(top, h[c])
    for c in range(len(h)):
        h[c] = exp(h[c] - top)
        total += h[c]
    for c in range(len(h)):
        h[c] *= 1 / total


def class_errors(h: Floats, y: Floats) -> Floats:
    """Its namesake needs the greatest of each row, which Numba has no word for."""
    errors = h.copy()
    for i in range(len(errors)):
        to_probabilities(errors[i])
        errors[i, int(y[i, 0])] -= 1
    return errors


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """For single numbers, of which Numba's own would make an array."""
    return if_true if condition else if_false


def unique(values: Ints, return_index: bool) -> tuple[Ints, Ints]:
    """Each value once, and a place where it is. Numba's own cannot say where."""
    places, kept = np.argsort(values), 0
    for place in places:
        if not kept or values[place] != values[places[kept - 1]]:
            places[kept], kept = place, kept + 1
    return values[places[:kept]], places[:kept]


def copy(into: Floats, x: Floats) -> None:
    for j in range(len(into)):
        into[j] = x[j]
