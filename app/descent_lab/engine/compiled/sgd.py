"""The hand-tuned loop's commonest case: plain descent on a linear model, one example at a time.

Each step has to wait for the one before, so the weights stay in registers, and the time that the
processor would spend waiting goes to shuffling the next epoch.
"""

from pkgutil import resolve_name
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled.arithmetic import exp, where
from descent_lab.engine.compiled.compiling import FAST, plug_in
from descent_lab.engine.compiled.course import deal, order_key
from descent_lab.engine.compiled.loop import SIGNATURE, fetch, rate_at, rate_varies
from descent_lab.engine.compiled.machine import address, multiply_add, piece, scratch
from descent_lab.engine.compiled.packs import add_scaled, dot, pack_at, scaled, store
from descent_lab.engine.compiled.records import L2, STEP, THETA
from descent_lab.engine.descent import ESCAPED
from descent_lab.engine.orders import Order, Places

# Each is given its value when a loop is compiled.
SLOPE: Any = None
SIZE = 1  # Of a pack.


def for_affine(name: str, slope: str, size: str) -> Any:
    names = {"SLOPE": resolve_name(slope), "SIZE": int(size), "np_exp": exp, "np_where": where}
    return plug_in(name, take_steps, SIGNATURE, FAST, **names)


def take_steps(
    rows: Floats, places: Places, shape: tuple[Ints, Floats], run: Any, state: Floats,
    settings: Floats, marks: Ints, trace: Floats, count: int, steps: int,
) -> float:  # fmt: skip
    """As its namesake in loop.py, where `count` is 1 and θ begins with an intercept."""
    features = SIZE if SIZE <= 2 else rows.shape[1] - 1
    # A feature that the pack has twice counts only in its second half.
    once = scratch(SIZE, SIZE)
    for j in range(SIZE):
        once[j] = 0 if features - SIZE // 2 <= j < SIZE // 2 else 1
    counted = pack_at(address(once, 0), SIZE, SIZE)
    theta, l2 = state[THETA], state[L2]
    bias, weights = theta[0], scaled(counted, pack_at(address(theta, 1), features, SIZE))
    at, step, mark, longest = run.at, run.step, marks[STEP, run.marked], 0.0
    rate, varies, in_order = run.rate, rate_varies(run), run.order == Order.as_given
    weight, on_bias, on_weights = run.weight, l2[0], l2[1]
    dealing, key = run.dealt == at and run.deals, order_key(run, run.epoch + 1)
    now, later = places[run.half :], places[len(places) // 2 - run.half :]

    for _ in range(steps):
        row = at if in_order else fetch(rows, now, at, features + 1, SIZE)
        if dealing:
            deal(key, later, at)
        if varies:
            rate = rate_at(step, run, settings)
        at, step = at + 1, step + 1

        example = piece(rows, row * (features + 1), features + 1)
        x = pack_at(address(example, 0), features, SIZE)
        error = SLOPE(dot(weights, x, bias), example[np.uint64(features)])
        downhill = scaled(-rate * weight, scaled(counted, x))
        move = add_scaled(error, downhill, scaled(-rate * on_weights, weights))
        weights = add_scaled(error, downhill, scaled(1 - rate * on_weights, weights))
        before, bias = bias, multiply_add(-rate * weight, error, (1 - rate * on_bias) * bias)

        if step == mark:
            put(bias, weights, trace[run.marked])
            run.marked += 1
            mark = marks[STEP, run.marked]
        moved = dot(move, move, (bias - before) ** 2)
        if not moved <= longest:
            longest = moved
            if not moved <= run.escape**2:
                run.status = ESCAPED
                break

    run.at, run.step = at, step
    if dealing:
        run.dealt = at
    put(bias, weights, theta)
    return longest


def put(bias: float, weights: Any, theta: Floats) -> None:
    lanes = scratch(SIZE, SIZE)
    store(weights, address(lanes, 0), SIZE)
    theta[0] = bias
    for j in range(SIZE):
        theta[1 + j if j < SIZE // 2 else len(theta) - SIZE + j] = lanes[j]
