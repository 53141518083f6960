"""Follows a student's own shuffle, by working out which examples each step read."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, combinations, combinations_with_replacement
from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Reader
from descent_lab.engine.descend import descend
from descent_lab.engine.orders import Order
from descent_lab.engine.state import State
from descent_lab.jobs import Job
from descent_lab.teaching.homework.attempt import Attempt, Budget, Step, Tampered
from descent_lab.teaching.homework.readings import Reading
from descent_lab.teaching.homework.search import FURTHER_ROWS

MOST_CHOICES = 120_000  # Batches that one step could have read, times the size of θ.
MOST_HISTORIES = 32  # Rounded rows may fit several orders for a while.
LOOSE = 1.5


@dataclass
class Followed:
    thetas: Floats  # The path of the order that was found, for as many rows as it explains.
    wanted: Floats | None  # The nearest that the next row could have been, if it is wrong.
    batches: list[Ints]
    evidence: float  # Digits that were foretold, beyond those that choosing the examples explains.

    @property
    def expected(self) -> Floats:
        return self.thetas if self.wanted is None else np.vstack([self.thetas, self.wanted])


def can_follow(attempt: Attempt, way: Reading) -> bool:
    plan, rows = attempt.plan, attempt.rows
    if not isinstance(rows, np.ndarray) or plan.rule.extras or not plan.rule.built_in:
        return False
    every_step = way.steps[0] <= 1 and (np.diff(way.steps) == 1).all()
    if not every_step or way.cost or way.lacks_intercept or plan.reads_everything:
        return False
    if plan.random_rate or plan.alters_gradient or plan.average_from <= plan.steps:
        return False
    return min(plan.batch, len(rows) - plan.batch) < 20 and _few(len(rows), plan.batch, attempt)


def _few(rows: int, batch: int, attempt: Attempt) -> bool:
    return math.comb(rows, batch) * len(attempt.start) <= MOST_CHOICES


class _Given(Tampered):
    """Hands `descend` a gradient for each batch that might have been read."""

    slopes: Floats

    def gradient(self, theta: Floats, rows: Floats | None = None) -> Floats:
        g, objective = self.slopes, self.attempt.objective
        for change in self.attempt.changes:
            g = change(Step(self.attempt, self.state, theta, rows), g)
        return np.asarray(g + objective.l2 * objective.penalized * theta)


def follow(attempt: Attempt, way: Reading, replacing: bool, budget: Budget) -> Job[Followed]:
    """With `replacing` a step may read any rows. Without, each pass reads each row once."""
    rows: Any = attempt.rows
    count, first = len(rows), int(way.steps[0] == 0)
    most = len(way.steps) if attempt.plan.order.is_random else FURTHER_ROWS
    plan = replace(attempt.plan, order=Order.as_given, epoch_rows=count)
    if replacing:
        plan = replace(plan, epoch_rows=plan.batch)
    attempt = replace(attempt, plan=plan)
    if first and not way.agreeing(attempt.start[None]):
        return Followed(np.zeros((0, len(attempt.start))), attempt.start, [], 0)
    state, used = State.at(attempt.start[None], plan), np.zeros((1, count), bool)
    trail: list[tuple[Floats, Ints, Ints]] = []  # Each step's θ, history before, and batch.
    wanted, evidence = None, 0.0
    for row in range(first, min(len(way.steps), plan.steps + first, most)):
        if state.step % plan.steps_per_epoch == 0:
            used = np.zeros_like(used)
        size = plan.examples(state.step + 1) - plan.examples(state.step)
        left = count - int(used[0].sum())
        repeats = replacing and _few(count + size - 1, size, attempt)
        choices = math.comb(left + (size - 1) * repeats, size)
        each_history = 30_000 + count * attempt.objective.model.effort
        effort = len(used) * (each_history + choices * (200 + 50 * size))
        if not budget.spend(100_000 + effort):
            break
        places = _choices(left, size, repeats)
        batches = np.concatenate([np.flatnonzero(~own)[places] for own in used])
        parents = np.repeat(np.arange(len(used)), choices)
        each = np.array([attempt.objective.example_gradients(rows, t) for t in state.theta])
        before, state = state.theta[0], _rows_of(state, parents)
        given: Any = _Given(attempt, state)
        given.slopes = each[parents[:, None], batches].mean(axis=1)
        with np.errstate(all="ignore"):
            next(descend(given, plan, state, Reader(plan, attempt.seed, None, 1)))
            misses = np.nan_to_num(
                np.abs(state.theta - way.values[row]) / way.slack[row], nan=1e300
            )
            best = np.argsort(misses.sum(axis=1))[
                : max(1, min(MOST_HISTORIES, MOST_CHOICES // choices))
            ]
            moved = np.abs(way.values[row] - before) / way.slack[row] / 2
        if not len(kept := best[misses[best].max(axis=1) <= LOOSE]):
            wanted = state.theta[best[0]]
            break
        evidence += np.log10(moved.clip(min=1)).sum() - math.log10(choices)
        state, used = _rows_of(state, kept), used[parents[kept]]
        used[np.arange(len(kept))[:, None], batches[kept]] = True
        trail.append((state.theta, parents[kept], batches[kept]))
        yield None

    thetas, order, history = [], [], 0
    for theta, parent, batch in reversed(trail):
        thetas.append(theta[history])
        order.append(batch[history])
        history = parent[history]
    path = np.reshape([attempt.start] * first + thetas[::-1], (-1, len(attempt.start)))
    return Followed(path, wanted, order[::-1], evidence)


@lru_cache(16)
def _choices(rows: int, size: int, repeats: bool) -> Ints:
    choose = combinations_with_replacement if repeats else combinations
    return np.fromiter(chain.from_iterable(choose(range(rows), size)), np.int64).reshape(-1, size)


def _rows_of(state: State, which: Ints) -> State:
    memory = {name: value[which] for name, value in state.memory.items()}
    return replace(state, theta=state.theta[which], memory=memory, average=state.average[which])
