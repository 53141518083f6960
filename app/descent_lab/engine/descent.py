"""Drives `descend` a slice at a time, records its path, and says when it has ended."""

import time

import numpy as np

from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.batches import Reader
from descent_lab.engine.descend import descend
from descent_lab.engine.objective import Objective
from descent_lab.engine.plan import NEVER
from descent_lab.engine.state import State
from descent_lab.jobs import SLICE, Job

RUNNING, SETTLED, SPENT, ESCAPED = range(4)


class Descent:
    """One run or, with a row of `start` for each, many. Pausing never changes a path.

    `trace[k]` is θ at step `marks[k]`, for k below `marked`. `read` counts the examples of its
    batches, each of which is expected to take `example_time` nanoseconds.
    """

    nanoseconds = 0  # Spent on this run's steps,
    spent_in_numpy = 0  # and on those of all runs that the definition has made.

    def __init__(
        self, objective: Objective, reader: Reader, start: Floats, marks: Ints, example_time: float
    ) -> None:
        self.objective, self.plan, self.reader = objective, reader.plan, reader
        self.examples_per_slice = self.most_per_slice = max(1, int(SLICE / example_time))
        self.resume(State.at(start, self.plan))
        self.watch(marks)

    def resume(self, state: State, longest: float = 0) -> None:
        """Carry on from this state. `longest` is the largest ‖Δθ‖² so far in its epoch."""
        self.state, self.read = state, self.plan.examples(state.step)
        self.longest = np.full(state.theta.shape[:-1], longest, float)
        self.running = state.step < self.plan.steps
        self.status = np.full(self.longest.shape, RUNNING if self.running else SPENT)
        self._steps = descend(self.objective, self.plan, state, self.reader)

    def watch(self, marks: Ints) -> None:
        """Begin a new trace at the present step, which is the first of these."""
        self.marks, self.marked = np.append(marks, np.int64(NEVER)), 1
        *runs, size = self.theta.shape
        self.trace = np.empty((*runs, len(marks), size))
        self.trace[..., 0, :] = self.theta
        # At each mark, the examples that the rule had read for itself, and a search's last rate.
        self.probed, self.searched = np.zeros_like(self.marks), np.empty(len(self.marks))
        self._tally(0)

    def _tally(self, mark: int) -> None:
        has_searched = self.plan.rule.searches and self.step
        self.probed[mark] = self.state.probed
        self.searched[mark] = self.state.memory["here"].rate if has_searched else np.nan

    def _tallied(self, steps: Ints) -> Ints:
        """Where these marks' tallies are. A step beyond the trace so far gets the present ones."""
        self._tally(self.marked)
        return np.minimum(np.searchsorted(self.marks, steps), self.marked)

    def examples(self, steps: Ints) -> Ints:
        """How many examples had been read at each of these marks, by the rule's own looks too."""
        rule, batched = self.plan.rule, self.plan.examples(steps)
        if not rule.probes:
            return batched
        probed = self.probed[self._tallied(steps)]
        return probed if rule.searches else probed + batched

    def rates(self, steps: Ints) -> Floats:
        """The rate of the step that led to each of these marks."""
        if self.plan.rule.searches:
            return self.searched[self._tallied(steps)]
        rates = (self.plan.rate_at(t, self.reader.seed) if t else np.nan for t in steps.tolist())
        return np.fromiter(rates, np.float64)

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def theta(self) -> Floats:
        """Where it is, or its running average once that has begun."""
        return self.state.average if self.step >= self.plan.average_from else self.state.theta

    def go_to(self, step: int = NEVER) -> Job[None]:
        """Go on to where this many steps have been made, or to the end if that comes sooner."""
        while self.running and self.step < step:
            self.advance(self.examples_per_slice, step)
            yield None

    def advance(self, examples: int, until: int = NEVER) -> None:
        """Read about this many more examples, going no further than step `until`."""
        began = time.perf_counter_ns()
        with np.errstate(all="ignore"):
            self._advance(self.read + examples, until)
        took = time.perf_counter_ns() - began + 1
        self.nanoseconds += took
        if type(self) is Descent:
            Descent.spent_in_numpy += took
        # The time was a guess, so slices that turn out long are cut.
        fits = int(self.examples_per_slice * min(2 * SLICE / took, 4))
        self.examples_per_slice = min(max(fits, 1), self.most_per_slice)

    def _advance(self, goal: int, until: int) -> None:
        state = self.state
        while self.running and self.read < goal and state.step < until:
            before, step = state.theta, state.step
            self.read = next(self._steps)
            if state.step > step:
                self._record()
                move = state.theta - before
                self._check(move @ move if move.ndim == 1 else (move * move).sum(axis=1))

    def _record(self) -> None:
        if self.step == self.marks[self.marked]:
            running = self.status == RUNNING if self.status.ndim else ...
            self.trace[running, self.marked, :] = self.theta[running]
            if self.plan.rule.probes:
                self._tally(self.marked)
            self.marked += 1

    def _check(self, moved: Floats) -> None:
        """End the runs that are over, given the last step's ‖Δθ‖²."""
        plan = self.plan
        self._end(~(moved <= plan.escape**2), ESCAPED)  # Written so that NaN ends it too.
        if plan.tolerance:
            self.longest = np.maximum(self.longest, moved)
            if self.step % plan.steps_per_epoch == 0:
                self._end(self.longest < plan.tolerance**2, SETTLED)
                self.longest = 0 * self.longest
        if self.step == plan.steps:
            self._end(np.True_, SPENT)

    def _end(self, which: np.ndarray | np.bool_, status: int) -> None:
        """In the rest of its trace, a run that settled stays put and one that escaped is NaN."""
        if which.any() if which.ndim else which:
            which = which & (self.status == RUNNING)
            self.status[which] = status
            last = np.nan if status == ESCAPED else self.theta[which][:, None]
            self.trace[which, self.marked :] = last
            self.running = bool((self.status == RUNNING).any())


def thinned_steps(steps: int, points: int) -> Ints:
    """Which steps a trace keeps: all if they fit, else the first ones and then ever fewer."""
    if steps < points:
        return np.arange(steps + 1, dtype=np.int64)
    dense = points // 2
    # Counting up as well keeps neighbours apart where the geometric gaps are less than one.
    spread = np.rint(np.geomspace(steps, dense, points - dense)[::-1]).astype(np.int64)
    return np.r_[np.arange(dense), np.maximum(spread, np.arange(dense, points))]
