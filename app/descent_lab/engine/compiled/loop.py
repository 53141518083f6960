"""The one hand-tuned loop. It has linear and logistic models built in, and calls any other."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from numba import float64, from_dtype, int64, uint32

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled.arithmetic import copy, exp, where
from descent_lab.engine.compiled.compiling import FAST, pasted, plug_in
from descent_lab.engine.compiled.course import SUM_BLOCK
from descent_lab.engine.compiled.machine import (
    SHAPE,
    TABLE,
    address,
    call,
    multiply_add,
    piece,
    prefetch,
    scratch,
    some_rows,
)
from descent_lab.engine.compiled.records import (
    AHEAD,
    AVERAGE,
    CAPACITY,
    GRADIENT,
    L2,
    PROBED,
    RUN,
    STEP,
    THETA,
    TOTAL,
)
from descent_lab.engine.descent import ESCAPED
from descent_lab.engine.orders import Order, Places
from descent_lab.engine.random import uniform

# Each is given its value when a loop is compiled.
SLOPE: Any = None  # Of the loss, or None if the model is a plug-in.
PROBING: Any = None  # The step of a rule that probes, or None if the rule is a plug-in.
FIXED = 0  # Set if θ and a row both have this length.
ROOM = CAPACITY + 3
TOGETHER = 1  # How many rows are worked on side by side, if they come in order.
SIGNATURE = float64(
    TABLE, uint32[::1], SHAPE, from_dtype(RUN), TABLE, TABLE, int64[:, ::1], TABLE, int64, int64
)


def for_affine(name: str, slope: str, size: str) -> Any:
    fixed = int(size)
    sizes = {"FIXED": fixed, "ROOM": (fixed or CAPACITY) + 3, "TOGETHER": 1 if fixed else 6}
    names = {"SLOPE": resolve_name(slope), "np_exp": exp, "np_where": where, **sizes}
    return plug_in(name, take_steps, SIGNATURE, FAST, **names)


def for_any_model(name: str) -> Any:
    return plug_in(name, take_steps, SIGNATURE, FAST)


def take_steps(
    rows: Floats,
    places: Places,
    shape: tuple[Ints, Floats],
    run: Any,
    state: Floats,
    settings: Floats,
    marks: Ints,
    trace: Floats,
    count: int,
    steps: int,
) -> float:
    """Read `count` examples and step, `steps` times. With no steps, only read.

    θ goes into `trace` at each step in `marks`. Returns the largest ‖Δθ‖².
    """
    size, width = (FIXED, FIXED) if FIXED else (state.shape[1], rows.shape[1])
    # An intercept is kept apart, so that the weights lie in the groups of four that the
    # processor reads and writes at once.
    lead = 1 if size == width else 0
    theta = piece(scratch(ROOM, ROOM), 3 * lead, size)
    total = piece(scratch(ROOM, ROOM), 3 * lead, size)
    l2 = piece(scratch(ROOM, ROOM), 3 * lead, size)
    copy(l2, piece(state, L2 * size, size))
    copy(theta, piece(state, THETA * size, size))
    copy(total, piece(state, TOTAL * size, size))
    at, step, mark, longest = run.at, run.step, marks[STEP, run.marked], 0.0
    in_order, share = run.order == Order.as_given, run.weight / (run.filled + count)
    rate, varies, probed = run.rate, rate_varies(run), run.probed

    for _ in range(max(steps, 1)):
        if SLOPE is None:
            call(run.model, (rows, places, in_order, at, count, shape, theta, total))
        else:
            # Rows that come in order are read a few at once, from places far apart: memory
            # delivers several streams twice as fast as one.
            groups = count // TOGETHER if in_order and TOGETHER > 1 else 0
            if TOGETHER > 1:
                for k in range(at, at + groups):
                    add_gradients(some_rows(rows, k, TOGETHER, groups, width), theta, total)
            for k in range(at + groups * TOGETHER, at + count):
                row = k if in_order else fetch(rows, places, k, width, width)
                add_gradients(some_rows(rows, row, 1, 1, width), theta, total)
        at += count
        if not steps:
            break

        if varies:
            rate = rate_at(step, run, settings)
        step += 1
        if run.rule or PROBING is not None:
            batch = (rows, places, shape, at - run.filled - count, at)
            moved = step_by_rule(theta, total, share, rate, step, run, state, settings, batch)
        else:
            moved = step_downhill(0, theta, total, share, rate, l2) if lead else 0.0
            for j in range(lead, size):
                moved += step_downhill(j, theta, total, share, rate, l2)
        if step == mark:
            record(theta, step, run, state, marks, trace)
            mark = marks[STEP, run.marked]
        if not moved <= longest:  # Written so that NaN gets in too.
            longest = moved
            if not moved <= run.escape**2:
                run.status = ESCAPED
                break
        if PROBING is not None and run.probed - probed > SUM_BLOCK:
            break  # Snapshots take long, so the run must get its chance to pause.

    run.at, run.step = at, step
    copy(piece(state, THETA * size, size), theta)
    copy(piece(state, TOTAL * size, size), total)
    return longest


@pasted
def add_gradients(rows: Floats, theta: Floats, total: Floats) -> None:
    """`Affine.gradient` of a few rows, summed."""
    features, h = rows.shape[1] - 1, scratch(TOGETHER, TOGETHER)
    first = len(theta) - features  # 1 if θ begins with an intercept.
    weights, by_weight = piece(theta, first, features), piece(total, first, features)
    for i in range(len(rows)):
        h[i] = first * theta[0]
    for j in range(features):
        for i in range(len(rows)):
            h[i] += weights[j] * rows[i, j]
    errors = h
    for i in range(len(rows)):
        errors[i] = SLOPE(h[i], rows[i, features])
    if first:
        for i in range(len(rows)):
            total[0] += errors[i]
    for j in range(features):
        for i in range(len(rows)):
            by_weight[j] += errors[i] * rows[i, j]


def step_downhill(
    j: int, theta: Floats, total: Floats, share: float, rate: float, l2: Floats
) -> float:
    """θⱼ ← θⱼ − αgⱼ, giving Δθⱼ². This commonest rule is several times as fast in place."""
    before = theta[j]
    theta[j] = multiply_add(-rate * share, total[j], (1 - rate * l2[j]) * before)
    total[j] = 0
    return (theta[j] - before) ** 2


def step_by_rule(
    theta: Floats,
    total: Floats,
    share: float,
    rate: float,
    step: int,
    run: Any,
    state: Floats,
    settings: Floats,
    batch: tuple[Any, ...],
) -> float:
    size = len(theta)
    for j in range(size):
        state[THETA, j] = theta[j]
        state[GRADIENT, j] = share * total[j] + state[L2, j] * theta[j]
        total[j] = 0
    if PROBING is None:
        moved = call(run.rule, (address(state, 0), size, address(settings, 0), rate, float(step)))
    else:
        moved = PROBING(state, address(settings, 0), rate, step, run, batch)
    copy(theta, piece(state, THETA * size, size))
    if step >= run.average_from:
        for j in range(size):
            state[AVERAGE, j] += (theta[j] - state[AVERAGE, j]) / (step - run.average_from + 1)
    return moved


def record(theta: Floats, step: int, run: Any, state: Floats, marks: Ints, trace: Floats) -> None:
    for j in range(len(theta)):
        trace[run.marked, j] = state[AVERAGE, j] if step >= run.average_from else theta[j]
    marks[PROBED, run.marked] = run.probed
    run.marked += 1


def rate_varies(run: Any) -> bool:
    return run.schedule != 0 or run.random_rate or run.step < run.warmup


def rate_at(step: int, run: Any, settings: Floats) -> float:
    rate = run.rate
    if run.schedule:
        own = address(settings, settings.shape[1])
        rate *= call(run.schedule, (float(step), float(run.steps), own))
    if step + 1 < run.warmup:
        rate *= (step + 1) / run.warmup
    if run.random_rate:
        rate *= 2 * uniform(run.rate_key, step)
    return rate


def fetch(rows: Floats, places: Places, k: int, width: int, about: int) -> int:
    """The k-th row to read. One that comes soon after is sent for, to be in the cache by then."""
    soon = places[np.uint64(k + max(AHEAD // (about // 8 + 1), 6))] * width
    for line in range(0, about, 8):
        prefetch(address(rows, soon + min(line, width - 1)))
    if about > 2:
        prefetch(address(rows, soon + width - 1))
    return places[np.uint64(k)]
