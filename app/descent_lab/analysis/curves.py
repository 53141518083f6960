"""J as a curve, for a model of one parameter: its heights and slopes, and how much to show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.analysis.steps import batch_objective
from descent_lab.analysis.views import Range, check_effort, in_slices
from descent_lab.engine.arrays import Floats
from descent_lab.engine.objective import Objective
from descent_lab.errors import Refusal
from descent_lab.experiment.results import Matrix, Vector
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job

SURVEYED = 121  # Points of the curve that choose its frame.
RUNAWAY_HOPS = 4


@dataclass
class Curve:
    """A cost and its slope at each θ, or null where it has no value."""

    cost: Vector
    slope: Vector
    examples: Matrix  # Some examples' own costs, a row for each. J is the mean over all of them.
    estimate: bool


def curve(setup: Setup, theta: Sequence[float], examples: int = 0) -> Job[Curve]:
    problem, thetas = setup.problem, _column(setup, theta)
    each = 5 + problem.model.effort
    check_effort(len(theta) * (3 * problem.point_effort + examples * each), "theta")
    cost, slope = yield from _measure(problem.watched, thetas, problem.point_effort)
    own = []
    if examples:
        watched = problem.with_data().watched
        for row in problem.with_data().data.sample(examples):
            own.append((yield from in_slices(watched.over(row[None]).costs, thetas, each)))
    estimate = problem.is_estimate(problem.watched)
    return Curve(cost, slope, np.reshape(own, (-1, len(theta))), estimate)


def batch_curve(setup: Setup, theta: Sequence[float], optimizer: int, step: int) -> Job[Curve]:
    """The cost of the examples that one step reads."""
    problem, thetas = setup.problem.with_data(), _column(setup, theta)
    objective, sampled = yield from batch_objective(setup, optimizer, step)
    each = len(objective.rows) * (5 + problem.model.effort)
    check_effort(3 * len(theta) * each, "theta")
    cost, slope = yield from _measure(objective, thetas, each)
    return Curve(cost, slope, np.empty((0, len(theta))), sampled)


def _column(setup: Setup, theta: Sequence[float]) -> Floats:
    if (size := setup.problem.model.size) != 1:
        raise Refusal("experiment.model", f"A curve needs one parameter, and this has {size}.")
    return np.array(theta, np.float64)[:, None]


def _measure(objective: Objective, thetas: Floats, effort: float) -> Job[tuple[Floats, Floats]]:
    cost = yield from in_slices(objective.costs, thetas, effort)
    slope = yield from in_slices(objective.subgradient, thetas, 2 * effort)
    return cost, np.where(np.isfinite(cost), slope[:, 0], np.nan)


@np.errstate(all="ignore")
def theta_range(setup: Setup, held: Floats, lowest: float, runaways: Sequence[Floats]) -> Range:
    """The θ to show: all of `held`, and as much on the far side of the `lowest` place known."""
    reach = np.abs(held - lowest).max()
    # The first hops of a path that runs away show why it does.
    most = 2 * reach or 20 * (1 + abs(lowest))
    hops = np.concatenate([held, *(path[: RUNAWAY_HOPS + 1, 0] for path in runaways)])
    hops = hops[np.abs(hops - lowest) <= most]
    if not reach:
        lowest = (hops.min() + hops.max()) / 2
    reach = np.abs(hops - lowest).max()
    if reach <= 1e-9 * abs(lowest):
        reach = max(abs(lowest), 1)
    theta, cost = _survey(setup, lowest - 1.2 * reach, lowest + 1.2 * reach)

    if not setup.problem.optimum and np.ptp(hops):
        # Among several dips the paths set the frame, and it shows a neighbour that they missed.
        for share in (0.35, 1, 2, 4):
            room = share * np.ptp(hops)
            wider = _survey(setup, hops.min() - room, hops.max() + room)
            if _dips(wider[1]) > 1:
                theta, cost = wider
                break
    valued = np.concatenate([theta[np.isfinite(cost)], hops])
    margin = 0.15 * (np.ptp(valued) or reach)  # Only so much of a hole at either end is shown.
    return float(max(theta[0], valued.min() - margin)), float(min(theta[-1], valued.max() + margin))


@np.errstate(all="ignore")
def cost_range(setup: Setup, shown: Range, held: Range) -> Range:
    """The J to show: all of `held`, the curve's dips and peaks, and part of its walls and poles."""
    cost = _survey(setup, *shown)[1]
    turns = cost[1:-1][(cost[1:-1] - cost[:-2]) * (cost[1:-1] - cost[2:]) > 0]
    cost = np.concatenate([cost[np.abs(cost) < 1e100], held])
    floor, ceiling = np.quantile(cost, [0.1, 0.9])  # A turn far beyond these is a pole.
    marks = [floor, *held, *turns.clip(floor, ceiling)]
    low, high = min(marks), max(marks)
    high = max(high, np.median(cost))
    span = high - low
    low, high = max(cost.min(), low - 0.6 * span), min(cost.max(), high + 0.6 * span)
    if (span := high - low) <= 1e-12 * abs(high):
        span = 10 * (abs(high) or 1)
    return float(low - 0.14 * span), float(high + 0.12 * span)


def _survey(setup: Setup, low: float, high: float) -> tuple[Floats, Floats]:
    theta = np.linspace(low, high, SURVEYED)
    return theta, setup.problem.watched.costs(theta[:, None])


def _dips(cost: Floats) -> int:
    """How many minima there are. The foot of a pole, with a leap beside it, is none."""
    left, right = cost[:-2] - cost[1:-1], cost[2:] - cost[1:-1]
    heights = cost[np.isfinite(cost)]
    leap = np.ptp(np.quantile(heights, [0.1, 0.9])) if len(heights) else 0
    return int(((left > 0) & (right >= 0) & (left + right < leap)).sum())
