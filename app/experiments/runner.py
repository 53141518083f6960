"""Runs a setup in short slices, so that whoever drives it can stop, share out time and stream."""

import time
from collections.abc import Generator, Iterator
from typing import TypeVar

import numpy as np

from app.data.blocks import Blocks
from app.engine.arrays import Floats, Ints
from app.engine.state import RUNNING
from app.engine.walkers import NEVER, Plan, Walkers, thinned_steps
from app.errors import Refusal
from app.experiments.results import Outcome, PathResult, Result, Trace
from app.experiments.setup import Setup
from app.experiments.verdict import outcome

SLICE = 15_000_000  # Nanoseconds of work between two chances to stop.
TRIAL = 30_000_000

T = TypeVar("T")
Job = Generator[object, None, T]  # Long work: it yields after each slice, and returns its result.


def complete(job: Job[T]) -> T:
    """Do a job from start to end."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return end.value


class Descent:
    """One walker and its supply of rows, be they held or streamed."""

    def __init__(self, setup: Setup, plan: Plan, marks: Ints) -> None:
        self.plan, self.data = plan, setup.problem.data
        self.walkers = Walkers(setup.problem.watched, plan, setup.start[None], setup.seed, marks)
        self.record = self.walkers.records[0]
        self.most_per_slice = max(1, int(SLICE * plan.batch / setup.step_effort(plan)))
        self.examples_per_slice = self.most_per_slice
        self.blocks = None
        if self.data.streamed:
            self.blocks = Blocks(
                self.data.source, self.data.scaling.apply, plan.reading, setup.seed
            )
            self.record["blocks"] = self.blocks.count

    @property
    def running(self) -> bool:
        return self.record["status"] == RUNNING

    @property
    def read(self) -> int:
        """Examples read so far, those of an unfinished step included."""
        return int(self.record["epoch"] * self.plan.epoch_rows + self.record["read"])

    def rows(self) -> Floats:
        """The rows that the walker is about to read from."""
        if not self.blocks:
            return self.data.rows
        rows = self.blocks.rows(int(self.record["epoch"]), int(self.record["block"]))
        self.record["span"] = len(rows)
        return rows

    def advance(self, examples: int, until: int = NEVER) -> None:
        """Read about this many more examples, going no further than step `until`."""
        goal, began = self.read + examples, time.thread_time_ns()
        while self.running and self.read < goal and self.record["step"] < until:
            self.walkers.advance(self.rows(), goal - self.read, until)
        # The effort was a guess. Slices that turn out long are cut, which changes no path.
        took = time.thread_time_ns() - began + 1
        fits = int(self.examples_per_slice * min(2 * SLICE / took, 4))
        self.examples_per_slice = min(max(fits, 1), self.most_per_slice)


def kept_steps(setup: Setup, plan: Plan) -> Ints:
    """The steps in a trace. A short trial tells whether a tolerance ends it before it is full."""
    most = setup.max_points - 1
    if plan.tolerance and plan.steps > most and most * setup.step_effort(plan) < TRIAL:
        trial = Descent(setup, plan, np.arange(1))
        trial.advance(NEVER, until=most)
        if not trial.running:
            return np.arange(setup.max_points)
    return thinned_steps(plan.steps, setup.max_points)


class Path(Descent):
    """A descent that is being watched: it gathers a trace, and ends with an outcome."""

    def __init__(self, setup: Setup, index: int) -> None:
        if not np.isfinite(setup.start_cost):
            raise Refusal("start", "The cost is undefined at the start. Start somewhere else.")
        plan = setup.plans[index]
        super().__init__(setup, plan, kept_steps(setup, plan))
        self.setup, self.index = setup, index
        self.points_per_slice = max(1, int(SLICE / setup.point_effort))
        self.pieces: list[Trace] = []
        self.watched = 0
        self.outcome: Outcome | None = None

    def next_piece(self, examples: int) -> Trace | None:
        """Advance, and return the points that this adds to the trace."""
        marks = self.walkers.marks
        self.advance(examples, marks[min(self.watched + self.points_per_slice, len(marks) - 1)])
        marked, step = int(self.record["marked"]), int(self.record["step"])
        steps, thetas = marks[self.watched : marked], self.walkers.traces[0, self.watched : marked]
        self.watched = marked
        if not self.running and marks[marked - 1] != step:
            steps, thetas = np.append(steps, step), np.vstack([thetas, self.walkers.thetas])

        piece, undefined_at = self._measure(steps, thetas) if len(steps) else (None, None)
        if piece:
            self.pieces.append(piece)
        if undefined_at is not None or not self.running:
            self.outcome = outcome(
                self.setup, self.index, Trace.join(self.pieces), self.record, undefined_at
            )
            self.blocks = None  # Frees their memory while other paths go on.
        return piece

    def _measure(self, steps: Ints, thetas: Floats) -> tuple[Trace | None, int | None]:
        """The points up to the first one where J has no value, and that one's step."""
        problem = self.setup.problem
        costs = problem.watched.costs(thetas)
        held_out = problem.held_out.costs(thetas) if problem.held_out else None
        piece = Trace(steps, self.plan.examples(steps), thetas, costs, held_out)
        defined = np.isfinite(costs) & np.isfinite(thetas).all(axis=1)
        if defined.all():
            return piece, None
        first = int(defined.argmin())
        return piece[:first] if first else None, int(steps[first])


class Run:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.paths = [Path(setup, index) for index in range(len(setup.plans))]

    def slices(self) -> Iterator[list[tuple[int, Trace]]]:
        """Each slice's new points. All paths read examples at the same pace, as in a fair race."""
        while going := [path for path in self.paths if not path.outcome]:
            examples = max(1, int(1 / sum(1 / path.examples_per_slice for path in going)))
            pieces = [(path.index, path.next_piece(examples)) for path in going]
            yield [(index, piece) for index, piece in pieces if piece]

    def result(self) -> Job[Result]:
        yield from self.slices()
        problem = self.setup.problem
        paths = [PathResult(**vars(p.outcome), trace=Trace.join(p.pieces)) for p in self.paths]
        return Result(
            self.setup.experiment, problem.rows, problem.optimum, problem.description, paths
        )


def run(setup: Setup) -> Job[Result]:
    return (yield from Run(setup).result())
