"""Compiles SVRG and SAGA as `methods.py` has them, by giving them a probe that compiles too.

Each gets a loop of its own, which makes arrays as the rule does, and calls the model's plug-in.
"""

from functools import wraps
from pkgutil import resolve_name
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload_method

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled.arithmetic import copy, exp, unique, where
from descent_lab.engine.compiled.compiling import ALLOCATING, FAST, plug_in
from descent_lab.engine.compiled.course import SUM_BLOCK
from descent_lab.engine.compiled.loop import SIGNATURE, add_gradients, fetch, take_steps
from descent_lab.engine.compiled.machine import call, some_rows, tuple_at
from descent_lab.engine.compiled.plug_ins import READER
from descent_lab.engine.compiled.records import GRADIENT, L2, MEMORY, THETA
from descent_lab.engine.orders import Order, Places
from descent_lab.engine.rules import RULES

# Each is given its value when a loop is compiled.
FUNCTION: Any = None
GIVEN = SETTINGS = 0  # How many of each the function takes.
KEEPS_TABLE = False


class Probe(NamedTuple):
    """As its namesake in probe.py. The batch is at the places from `first` up to `last`."""

    count: int  # type: ignore[assignment]
    steps_per_epoch: int
    run: Any
    l2: Floats
    rows: Floats
    places: Places
    shape: tuple[Ints, Floats]
    first: int
    last: int

    def full_gradient(self, theta: Floats) -> Floats:
        return self.gradient(theta, True, 0, self.count)

    def batch_gradient(self, theta: Floats) -> Floats:
        return self.gradient(theta, self.run.order == Order.as_given, self.first, self.last)

    def example_gradients(self, theta: Floats) -> tuple[Ints, Floats]:
        run, size = self.run, self.last - self.first
        in_order = run.order == Order.as_given
        numbers, each = np.empty(size, np.int64), np.zeros((size, len(theta)))
        for k, at in enumerate(range(self.first, self.last)):
            numbers[k] = at if in_order else self.places[at]
            call(run.model, (self.rows, self.places, in_order, at, 1, self.shape, theta, each[k]))
        each *= run.weight
        return numbers, each

    def gradient(self, theta: Floats, in_order: bool, first: int, last: int) -> Floats:
        run, total = self.run, np.zeros(len(theta))
        for at in range(first, last, SUM_BLOCK):
            count = min(SUM_BLOCK, last - at)
            call(run.model, (self.rows, self.places, in_order, at, count, self.shape, theta, total))
        run.probed += last - first
        return run.weight / (last - first) * total + self.l2 * theta


def _compile_method(method: Any) -> None:
    """Numba knows a named tuple's fields, but has to be told of its methods."""

    @overload_method(types.BaseNamedTuple, method.__name__, jit_options=ALLOCATING)
    @wraps(method)
    def choose(self: Any, *arguments: Any) -> Any:
        return method if self.instance_class is Probe else None


for _method in (Probe.full_gradient, Probe.batch_gradient, Probe.example_gradients, Probe.gradient):
    _compile_method(_method)


def for_rule(name: str, kind: str) -> Any:
    rule, code = RULES[kind], RULES[kind].function.__code__
    # Numba cannot pass `probe` by name after unpacked arguments, so it becomes the last of them.
    code = code.replace(co_argcount=code.co_argcount + 1, co_kwonlyargcount=0)
    names = {
        "FUNCTION": FunctionType(code, rule.function.__globals__),
        "GIVEN": len(rule.given),
        "SETTINGS": len(rule.settings),
        "KEEPS_TABLE": "table" in rule.memory,
    }
    return plug_in(name, take_steps, SIGNATURE, ALLOCATING, PROBING=step, np_unique=unique, **names)


def step(state: Floats, numbers: Any, rate: float, t: int, run: Any, batch: Any) -> float:
    """A step of a rule whose memory is a snapshot or a table, and then a mean. Returns ‖Δθ‖²."""
    probe = Probe(len(batch[0]), -(-run.epoch_rows // run.batch), run, state[L2], *batch)
    given = (state[THETA], state[GRADIENT], rate, t)[:GIVEN]
    rest = (state[-1],) + tuple_at(numbers, 1, SETTINGS) + (probe,)  # noqa: RUF005
    if KEEPS_TABLE:  # It is changed in place.
        theta, _, mean = FUNCTION(*(given + (state[MEMORY:-1],) + rest))  # noqa: RUF005
    else:
        theta, snapshot, mean = FUNCTION(*(given + (state[MEMORY],) + rest))  # noqa: RUF005
        copy(state[MEMORY], snapshot)
    copy(state[-1], mean)
    moved = 0.0
    for j in range(len(theta)):
        moved += (theta[j] - state[THETA, j]) ** 2
        state[THETA, j] = theta[j]
    return moved


def affine(name: str, slope: str) -> Any:
    """A linear model as a plug-in. Other loops have it built in."""
    names = {"SLOPE": resolve_name(slope), "np_exp": exp, "np_where": where}
    return plug_in(name, add_each, READER, FAST, **names)


def add_each(
    rows: Floats, places: Places, in_order: bool, at: int, count: int,
    shape: tuple[Ints, Floats], theta: Floats, total: Floats,
) -> float:  # fmt: skip
    """Add the gradients of the `count` examples from place `at` on to the total."""
    width = rows.shape[1]
    for k in range(at, at + count):
        row = k if in_order else fetch(rows, places, k, width, width)
        add_gradients(some_rows(rows, row, 1, 1, width), theta, total)
    return 0.0
