"""Steers the compiled loop through epochs, and ends a run as `Descent` would."""

from typing import Any

from numpy import uint64

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled.machine import call
from descent_lab.engine.descent import RUNNING, SETTLED, SPENT
from descent_lab.engine.orders import Order, Places
from descent_lab.engine.random import below, draw

SUM_BLOCK = 4_096  # Sums are cut at multiples of this alone, so their rounding never varies.


def walk(
    loop: int,  # The address of a `take_steps`.
    rows: Floats,
    places: Places,
    shape: tuple[Ints, Floats],
    runs: Any,
    states: Floats,
    settings: Floats,
    marks: Ints,
    traces: Floats,
    allowance: int,
) -> None:
    """Move each run on, until it has read about `allowance` examples or needs other rows."""
    for r in range(len(runs)):
        run, state, trace, left = runs[r], states[r], traces[r], allowance
        run.arranged &= len(runs) == 1  # Several runs take turns with one `places`.
        while run.status == RUNNING and run.step < run.pause and left > 0:
            if run.order >= Order.shuffle_once and not run.arranged:
                arrange(places, run, len(rows))

            before = run.at
            count, steps = next_stretch(run)
            longest = call(
                loop, (rows, places, shape, run, state, settings, marks, trace, count, steps)
            )
            left -= run.at - before
            run.read += run.at - before
            run.filled = 0 if steps else run.filled + count
            run.longest = max(run.longest, longest)

            if run.status == RUNNING:
                if run.read == run.epoch_rows and run.longest < run.tolerance**2:
                    run.status = SETTLED
                elif run.step == run.steps:
                    run.status = SPENT
            if run.read == run.epoch_rows:
                run.epoch, run.read, run.at, run.longest = run.epoch + 1, 0, 0, 0.0
                run.arranged &= run.order == Order.shuffle_once
            if run.span < run.epoch_rows and run.at in (0, run.span):
                break  # The next block has other rows.


def next_stretch(run: Any) -> tuple[int, int]:
    """How many examples a step reads, and how many steps fit before anything needs attention."""
    room = min(run.span - run.at, SUM_BLOCK - run.at % SUM_BLOCK)
    wanted = min(run.batch - run.filled, run.epoch_rows - run.read)  # The last batch may be short.
    if wanted > room:
        return room, 0
    if wanted < run.batch:
        return wanted, 1
    return wanted, min(room // wanted, min(run.pause, run.steps) - run.step)


def arrange(places: Places, run: Any, rows: int) -> None:
    if run.deals:
        run.half = len(places) // 2 - run.half
    key, half = order_key(run, run.epoch), places[run.half :]
    if run.order == Order.with_replacement:
        for k in range(run.span):
            half[k] = below(key, k, rows)
    else:
        for k in range(run.dealt, run.span):
            deal(key, half, k)
    run.arranged, run.dealt = True, 0


def order_key(run: Any, epoch: int) -> uint64:
    return draw(draw(run.order_key, 0 if run.order == Order.shuffle_once else epoch), run.block)


def deal(key: uint64, places: Places, k: int) -> None:
    """Put row k among those before it, which is a step of Fisher and Yates's shuffle."""
    j = below(key, k, k + 1)
    places[uint64(k)] = places[j]
    places[j] = k
