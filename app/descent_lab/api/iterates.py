"""From the iterates that a user's own loop kept, in whatever library, to given paths."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np

from descent_lab.api.arguments import plain
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.experiment.given import LABEL, kept_rows

FOR_EACH = ("step_numbers", "true_costs")  # The fields that have a number for each iterate.
MOST_POINTS, MOST_NUMBERS, LEAST_POINTS = 2_000, 500_000, 50
NUDGES = {4: 5e-3, 2: 0.1}  # Of central differences, by the bytes in the cost's kind of float.
# What a function raises when it is given another library's array.
MISMATCHES = (TypeError, AttributeError, ValueError, RuntimeError)
IN_PARTS = "Flatten each θ into one array, as parameters_to_vector or ravel_pytree does."


@dataclass
class Iterates:
    """One path, as it was given."""

    label: str
    table: Floats  # A row for each iterate.
    shape: tuple[int, ...]  # Of one θ, as the user's own cost takes it.
    convert: Callable[[Floats], Any]  # To an array of their own library.
    fields: dict[str, Any]

    @property
    def points(self) -> int:
        """The most that are worth keeping."""
        return min(MOST_POINTS, max(MOST_NUMBERS // self.table.shape[1], LEAST_POINTS))

    def thinned(self, points: int) -> dict[str, Any]:
        """As an entry of an experiment's `optimizers`."""
        count, fields = len(self.table), {"label": self.label} | self.fields
        kept = kept_rows(self.table, points)
        if len(kept) < count and fields.get("step_numbers") is None:
            fields["step_numbers"] = range(count)
        for name in FOR_EACH:
            if fields.get(name) is not None:
                field = f"paths.{self.label}.{name}"
                values = as_array(fields[name], field)
                if values.shape != (count,):
                    raise Refusal(field, f"Give one number for each of the {count:,} iterates.")
                fields[name] = values[kept].tolist()
        return plain(fields) | {"iterates": self.table[kept].tolist()}


def iterates_in(paths: Any) -> list[Iterates]:
    if paths is None or (isinstance(paths, Mapping) and not paths):
        raise Refusal("paths", 'Give θ after each step, as in paths={"Mine": iterates}.')
    if isinstance(paths, Mapping) and "iterates" not in paths:
        return [_read(str(label), path) for label, path in paths.items()]
    only = _read(LABEL, paths)
    if sum(length > 1 for length in only.shape) > 1:
        message = 'Give each path a name, as in paths={"Mine": iterates, "Theirs": others}.'
        raise Refusal("paths", message)
    return [only]


def _read(label: str, path: Any) -> Iterates:
    field, fields = f"paths.{label}", dict(path) if isinstance(path, Mapping) else {}
    given = fields.pop("iterates", None) if isinstance(path, Mapping) else path
    if isinstance(given, Iterable) and not (isinstance(given, str) or hasattr(given, "__array__")):
        given = list(given)
    array = as_array(given, field)
    if not (array.ndim and array.size):
        raise Refusal(field, "Give θ after each step, starting with the start.")
    first = given[0] if isinstance(given, list) else given
    return Iterates(label, array.reshape(len(array), -1), array.shape[1:], _maker(first), fields)


def as_array(value: Any, field: str, is_row: bool = False) -> Floats:
    """A copy in 64 bits, from any device, and leaving any record of gradients behind."""
    if is_row and isinstance(value, Mapping):
        raise Refusal(field, IN_PARTS)
    if isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
        rows = [as_array(each, field, is_row=True) for each in value]
        for n, row in enumerate(rows):
            if row.size != rows[0].size:
                if is_row:
                    raise Refusal(field, IN_PARTS)
                has = f"This iterate has {row.size:,} number{'s' * (row.size != 1)}"
                raise Refusal(f"{field}.{n}", f"{has}, but the first has {rows[0].size:,}.")
        return np.array([row.reshape(rows[0].shape) for row in rows])
    try:
        array = np.asarray(_detached(value))
        if array.dtype.kind not in "cSU":
            return array.astype(np.float64)
    except (TypeError, ValueError):
        pass
    raise Refusal(field, "Give real numbers: an array with a row for each θ, or a list of arrays.")


def _detached(value: Any) -> Any:
    return value.detach().cpu().double().numpy() if hasattr(value, "detach") else value


def for_flat_theta(path: Iterates, cost: Any, gradient: Any) -> tuple[Any, Any]:
    """A user's cost and gradient for a flat array, though they may want a matrix or a tensor."""
    if not callable(cost):
        return cost, gradient
    flat, at_start = _of_flat(path, cost)
    if callable(gradient):
        return flat, _of_flat(path, gradient)[0]
    width = getattr(getattr(at_start, "dtype", None), "itemsize", 8)
    if gradient is not None or width not in NUDGES:
        return flat, gradient

    def differences(theta: Floats) -> Floats:
        lengths = NUDGES[width] * np.maximum(np.abs(theta), 1)
        rises = [flat(theta + nudge) - flat(theta - nudge) for nudge in np.diag(lengths)]
        return np.asarray(np.ravel(rises) / (2 * lengths))

    return flat, differences


def _of_flat(path: Iterates, function: Any) -> tuple[Callable[[Floats], Any], Any]:
    """It is given the iterates' own kind of array, if it takes that. Also gives its first value."""
    shape, convert, first = path.shape or (1,), path.convert, None
    if convert is not np.asarray:
        start = path.table[0].reshape(shape)
        try:
            first = function(convert(start.copy()))
        except MISMATCHES as error:
            convert = np.asarray
            try:
                first = function(start.copy())
            except MISMATCHES:
                raise error from None

    @wraps(function)
    def of_flat(theta: Floats) -> Any:
        value = function(convert(theta.reshape(shape)))
        return (
            np.asarray(_detached(value), np.float64) if _maker(value) is not np.asarray else value
        )

    return of_flat, first


def _maker(like: Any) -> Callable[[Floats], Any]:
    """What makes an array of the same library."""
    if hasattr(like, "new_tensor"):
        return like.new_tensor
    return (
        like.__array_namespace__().asarray if hasattr(like, "__array_namespace__") else np.asarray
    )
