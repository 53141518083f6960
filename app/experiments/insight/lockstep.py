"""The commonest cloud, plain SGD on a straight line, with its seeds side by side.

One walker's step has to wait for the one before it. Different seeds' steps need not wait for each
other, so the processor can work on several at once.
"""

import numpy as np

from app.engine import chance
from app.engine.arrays import Floats, Ints
from app.engine.compiling import kernel
from app.engine.orders import Reading, arrange
from app.experiments.insight.crowd import Crowd
from app.experiments.runner import Job

# Within these, a group of seeds stays in the cache and is done in one slice.
LANES, MOST_ROWS, MOST_STEPS = 32, 4_096, 50_000


def suits(crowd: Crowd) -> bool:
    plan, objective = crowd.plan, crowd.objective
    line = objective.is_least_squares and objective.model.parts.fixed_size == 2
    varies = plan.schedule != "constant" or plan.random_rate or plan.rate_changes
    extras = objective.l1 or objective.l2 or plan.tolerance or plan.average_from is not None
    sgd = plan.rule == "gradient" and plan.batch == 1 and plan.reading >= Reading.shuffle_once
    small = len(crowd.rows) <= MOST_ROWS and plan.steps <= MOST_STEPS
    return line and sgd and small and not (varies or extras)


def walk(crowd: Crowd, seeds: Ints, marks: Ints) -> Job[Floats]:
    """What `Crowd.walk` gives, from the experiment's start."""
    plan, keys = crowd.plan, chance.stream(seeds, chance.ORDER)
    traces = np.empty((2, len(marks), len(seeds)))
    traces[:, 0] = crowd.setup.start[:, None]
    orders, thetas = np.zeros((LANES, len(crowd.rows)), np.uint32), np.empty((2, LANES))
    rate, reading = plan.rate * crowd.objective.loss.weight, int(plan.reading)
    for group, first in enumerate(range(0, len(seeds), LANES), 1):
        own = keys[first : first + LANES]
        thetas[:] = crowd.setup.start[:, None]
        _walk(crowd.rows, own, reading, rate, plan.escape, marks, orders, thetas, traces, first)
        if group % (MOST_STEPS // plan.steps) == 0:
            yield None
    return traces.T


@kernel
def _walk(
    rows: Floats,
    keys: np.ndarray,
    reading: int,
    rate: float,
    escape: float,
    marks: Ints,
    orders: chance.Order,
    thetas: Floats,
    traces: Floats,
    first: int,
) -> None:
    intercepts, slopes, marked = thetas[0], thetas[1], 1
    for step in range(marks[-1]):
        epoch, at = divmod(step, len(rows))
        if at == 0:
            for w in range(len(keys)):
                arrange(orders[w], reading, keys[w], epoch, 0, len(rows))
        for w in range(len(keys)):
            x, y = rows[orders[w, at], 0], rows[orders[w, at], 1]
            pull = rate * (intercepts[w] + slopes[w] * x - y)
            intercepts[w] -= pull
            slopes[w] -= pull * x
        if step + 1 == marks[marked]:
            for w in range(len(keys)):
                if not abs(intercepts[w]) + abs(slopes[w]) < escape:
                    intercepts[w] = slopes[w] = np.nan
                traces[0, marked, first + w] = intercepts[w]
                traces[1, marked, first + w] = slopes[w]
            marked += 1
