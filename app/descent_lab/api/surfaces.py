"""From a cost as Python users give it, by name, formula or function, to an experiment's model."""

import inspect
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from descent_lab.engine.named_surfaces import SURFACES
from descent_lab.engine.surfaces import FunctionSurface, Parameters
from descent_lab.errors import Refusal
from descent_lab.experiment.own import OwnSurface

# The nanoseconds that one call of a user's cost is taken to need. It is never measured, since
# default budgets come from it, and must be the same on every machine.
CALL_EFFORT = 20_000
ARGUMENT_NAMES = {"model.expression": "cost", "model.condition": "condition"}  # For `as_written`.


def surface_of(cost: Any, gradient: Any, start: Any, condition: float | None) -> Any:
    """The `model` of an experiment that minimizes this cost."""
    if condition is not None and cost != "bowl":
        raise Refusal("condition", "Only the bowl has a condition number to set.")
    if callable(cost):
        return _own_surface(cost, gradient, start)
    if gradient is not None:
        raise Refusal("gradient", "Only a function needs one. A formula's is worked out exactly.")
    if not isinstance(cost, str):
        raise Refusal("cost", "Give a surface's name, a formula, or a function of theta.")
    if cost in SURFACES:
        settings = {} if condition is None else {"condition": condition}
        return {"kind": "surface", "name": cost, **settings}
    if re.fullmatch(r"[A-Za-z_ ]{2,}", cost):
        raise Refusal("cost", f"There is no such surface. The names are {', '.join(SURFACES)}.")
    return {"kind": "surface", "expression": cost}


def _own_surface(cost: Any, gradient: Any, start: Any) -> OwnSurface:
    if not isinstance(start, list):
        raise Refusal("start", "A function needs a start, with a number for each parameter.")
    if not (gradient is None or callable(gradient)):
        raise Refusal("gradient", "Give a function of theta.")
    for name, function in {"cost": cost, "gradient": gradient}.items():
        if function is not None:
            _try_at_start(function, start, name)
    calls = 2 if gradient else 2 * len(start)
    surface = FunctionSurface(Parameters(len(start), calls * CALL_EFFORT / 2), cost, gradient)
    return OwnSurface(name=getattr(cost, "__name__", type(cost).__name__), surface=surface)


@np.errstate(all="ignore")
def _try_at_start(function: Callable[..., Any], start: list[float], field: str) -> None:
    """Further on, failed arithmetic is a hole in the surface. Here it is a fault, and is raised."""
    try:
        inspect.signature(function).bind(start)
    except TypeError:
        raise Refusal(field, "The function must take one argument, the array theta.") from None
    except ValueError:  # Some built-in functions have no signature.
        pass
    value = function(np.array(start, np.float64))
    if not (value is None or isinstance(value, Real) or np.asarray(value).dtype.kind in "biuf"):
        raise Refusal(field, f"The function must return real numbers, but it returned {value!r}.")
