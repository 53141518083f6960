"""The engine's own rules, schedules and models, wrapped for the compiled loop to call."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numba import boolean, float64, int64, uint32

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled import arithmetic
from descent_lab.engine.compiled.compiling import ALLOCATING, FAST, plug_in
from descent_lab.engine.compiled.machine import (
    POINTER,
    SHAPE,
    TABLE,
    VECTOR,
    address,
    piece,
    scratch,
    table_at,
    tuple_at,
)
from descent_lab.engine.compiled.records import GRADIENT, L1, MEMORY, TAPE_CAPACITY, THETA
from descent_lab.engine.losses import class_errors
from descent_lab.engine.orders import Places
from descent_lab.engine.penalties import l1_gradient, stop_at_zero
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.engine.tape import Tape, backward, forward

# Each is given its value when a plug-in is compiled.
FUNCTION: Any = None
SLOPE: Any = None
GIVEN = MEMORIES = SETTINGS = 0  # How many of each the function takes.
READER = float64(TABLE, uint32[::1], boolean, int64, int64, SHAPE, VECTOR, VECTOR)


def rule(name: str, kind: str) -> Any:
    chosen, signature = RULES[kind], float64(POINTER, int64, POINTER, float64, float64)
    counts = {"GIVEN": len(chosen.given), "MEMORIES": len(chosen.memory)}
    counts["SETTINGS"] = len(chosen.settings)
    names = {"FUNCTION": chosen.function, "np_where": arithmetic.where, **counts}
    return plug_in(name, step, signature, FAST, **names)


def step(table: Any, size: int, numbers: Any, rate: float, t: float) -> float:
    """A step of `descend`, one parameter at a time. Returns ‖Δθ‖²."""
    state, moved = table_at(table, MEMORY + MEMORIES, size), 0.0
    settings = tuple_at(numbers, 1, SETTINGS)
    for j in range(size):
        before, g, l1 = state[THETA, j], state[GRADIENT, j], state[L1, j]
        given = (before, l1_gradient(g, before, l1) if l1 else g, rate, t)[:GIVEN]
        if MEMORIES:
            memory = tuple_at(address(state, MEMORY * size + j), size, MEMORIES)
            result = FUNCTION(*(given + memory + settings))
            theta = result[0]
            for k in range(MEMORIES):
                state[MEMORY + k, j] = result[1 + k]
        else:
            theta = FUNCTION(*(given + settings))
        state[THETA, j] = stop_at_zero(before, theta, l1) if l1 else theta
        moved += (state[THETA, j] - before) ** 2
    return moved


def schedule(name: str, kind: str) -> Any:
    names = {"FUNCTION": SCHEDULES[kind].function, "SETTINGS": len(SCHEDULES[kind].settings)}
    return plug_in(name, share, float64(float64, float64, POINTER), FAST, **names)


def share(t: float, total: float, numbers: Any) -> float:
    return FUNCTION(t, total, *tuple_at(numbers, 1, SETTINGS))


class Shape(NamedTuple):
    """Stands in for a model's `self`."""

    sizes: Ints
    numbers: Floats


def batch(name: str, model: str, slope: str) -> Any:
    names = {"FUNCTION": resolve_name(model).gradient, "SLOPE": resolve_name(slope)}
    if names["SLOPE"] is class_errors:
        names["SLOPE"] = arithmetic.class_errors
    return plug_in(name, add_batch, READER, ALLOCATING, np_tanh=arithmetic.tanh, **names)


def add_batch(
    rows: Floats, places: Places, in_order: bool, at: int, count: int,
    shape: tuple[Ints, Floats], theta: Floats, total: Floats,
) -> float:  # fmt: skip
    """Add the gradients of the `count` examples from place `at` on to the total."""
    features = rows.shape[1] - 1
    x, y = np.empty((count, features)), np.empty(count)
    for i in range(count):
        row = rows[at + i if in_order else np.int64(places[at + i])]
        for j in range(features):
            x[i, j] = row[j]
        y[i] = row[features]
    g = FUNCTION(Shape(*shape), theta, x, y, SLOPE)
    for j in range(len(total)):
        total[j] += count * g[j]
    return 0.0


def tape(name: str, slope: str) -> Any:
    return plug_in(
        name, add_each, READER, FAST, SLOPE=resolve_name(slope), np_where=arithmetic.where
    )


def add_each(
    rows: Floats, places: Places, in_order: bool, at: int, count: int,
    shape: tuple[Ints, Floats], theta: Floats, total: Floats,
) -> float:  # fmt: skip
    """The same for a formula, whose tape is quickest to read for one example at a time."""
    length, width = len(shape[0]) // 3, rows.shape[1]
    formula = Tape(table_at(address(shape[0], 0), length, 3), shape[1])
    value, adjoint = scratch(TAPE_CAPACITY, length), scratch(TAPE_CAPACITY, length)
    by_a, by_b = scratch(TAPE_CAPACITY, length), scratch(TAPE_CAPACITY, length)
    for k in range(at, at + count):
        row = piece(rows, (k if in_order else np.int64(places[k])) * width, width)
        h = forward(formula, theta, row, value, by_a, by_b)
        adjoint[:] = 0
        adjoint[length - 1] = SLOPE(h, row[width - 1])
        backward(formula, by_a, by_b, adjoint, total)
    return 0.0
