"""A descent whose steps are made by the compiled loop."""

import numpy as np

from descent_lab.engine import random
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.compiled.parts import parts
from descent_lab.engine.compiled.records import AHEAD, AVERAGE, L1, L2, MEMORY, RUN, THETA
from descent_lab.engine.compiled.store import LOADED
from descent_lab.engine.descent import ESCAPED, RUNNING, Descent
from descent_lab.engine.objective import MeanLoss
from descent_lab.engine.orders import Order, arrange
from descent_lab.engine.plan import NEVER
from descent_lab.engine.state import State

PLANNED = ("batch", "order", "epoch_rows", "random_rate", "warmup", "average_from", "steps")


class CompiledDescent(Descent):
    """Its parts must have been loaded. Its `state` is made of views of the loop's own table."""

    runs: np.ndarray | None = None

    def resume(self, state: State, longest: float = 0) -> None:
        super().resume(state, longest)
        objective, shape = self.objective, self.longest.shape
        where, height = self._memory_rows()
        table = np.zeros((*shape, height, objective.model.size))
        rows = np.moveaxis(table, -2, 0)
        rows[THETA], rows[AVERAGE] = state.theta, state.average
        rows[L2], rows[L1] = objective.l2 * objective.penalized, objective.l1 * objective.penalized
        memory = {name: rows[where[name]] for name in state.memory}
        for name, values in state.memory.items():
            memory[name][:] = values
        self.state = State(rows[THETA], memory, rows[AVERAGE], state.step, state.probed)
        self.states = table.reshape(-1, *table.shape[-2:])

        runs = self._prepare() if self.runs is None else self.runs
        runs["weight"] = objective.loss.weight if isinstance(objective, MeanLoss) else 1
        runs["status"], runs["step"], runs["filled"] = self.status, state.step, 0
        runs["longest"], runs["probed"] = longest, state.probed
        self.status, self.longest = runs["status"].reshape(shape), runs["longest"].reshape(shape)

    def watch(self, marks: Ints) -> None:
        super().watch(marks)
        self.marks, self.probed = self.mark_table = np.array([self.marks, self.probed])

    def _memory_rows(self) -> tuple[dict[str, int | slice], int]:
        """Where each of the rule's memories is in the state's table, and that table's height."""
        where, end = dict[str, int | slice](), MEMORY
        for name in self.plan.rule.memory:
            if name == "table" and isinstance(rows := self.reader.rows, np.ndarray):
                where[name] = slice(end, end := end + len(rows))
            else:
                where[name], end = end, end + 1
        return where, end

    def _prepare(self) -> np.ndarray:
        plan, seed = self.plan, self.reader.seed
        self.parts = {role: LOADED[p] for role, p in (parts(self.objective, plan) or {}).items()}
        self.places = np.zeros(AHEAD, np.uint32)
        settings = [list(entry.values.values()) for entry in (plan.rule, plan.schedule)]
        self.settings = np.array([row + [0] * (16 - len(row)) for row in settings], np.float64)
        self.runs = runs = np.zeros(len(self.states), RUN)
        for name in (*PLANNED, "tolerance", "escape"):
            runs[name] = getattr(plan, name)
        for role in self.parts.keys() & {"model", "rule", "schedule"}:
            runs[role] = self.parts[role].address
        alone = len(runs) == 1 and not callable(self.reader.rows)
        runs["deals"] = alone and plan.order == Order.shuffle_each_epoch and "sgd" in self.parts
        runs["order_key"] = random.stream(seed, random.ORDER)
        runs["rate_key"] = random.stream(seed, random.RATE)
        return runs

    def _advance(self, goal: int, until: int) -> None:
        runs, plan, model = self.runs, self.plan, self.objective.model
        assert runs is not None
        if many := self.status.ndim > 0:  # They must all pause at the same step.
            until = min(until, self.step + max(1, (goal - self.read) // plan.batch))
        loop = self.parts.get("sgd") or self.parts["loop"]
        traces = self.trace.reshape(len(runs), -1, model.size)
        runs["marked"][runs["status"] == RUNNING] = self.marked
        while self.running and self.step < until and (many or self.read < goal):
            runs["rate"] = np.ravel(plan.base_rate(self.step + 1))
            runs["pause"] = min([until, *(s for s, _ in plan.rate_changes if s > self.step)])
            rows, allowance = self._find_rows(runs), NEVER if many else goal - self.read
            given = (rows, self.places, (model.sizes, model.numbers), runs, self.states)
            marks = self.mark_table
            self.parts["core"](loop.address, *given, self.settings, marks, traces, allowance)
            last = runs[runs["step"].argmax()]
            self.state.step, self.marked = int(last["step"]), int(last["marked"])
            self.state.probed = int(last["probed"])
            self.read = plan.examples(self.step) + int(last["filled"])
            self.running = bool((runs["status"] == RUNNING).any())
        if many:
            self._fill_in(runs, traces)

    def _find_rows(self, runs: np.ndarray) -> Floats:
        reader = self.reader
        if reader.rows is None:
            # The loop reads a surface's formula as it would an example's.
            runs["span"] = self.plan.epoch_rows
            return np.zeros((self.plan.epoch_rows, 1))
        rows, at, span = reader.find(self.read)
        epoch, number, first = reader.block
        if (runs["epoch"][0], runs["block"][0]) != (epoch, number):
            runs["arranged"] = runs["dealt"] = 0
        runs["epoch"], runs["block"], runs["span"] = epoch, number, span
        runs["at"], runs["read"] = at, first + at
        if self.plan.order != Order.as_given and len(self.places) < span + AHEAD:
            halves = 2 if runs["deals"][0] else 1
            self.places, runs["arranged"] = np.zeros(halves * (span + AHEAD), np.uint32), False
            if self.plan.order == Order.sorted:
                self.places[:span] = arrange(Order.sorted, rows, span, 0, 0, 0)
        return rows

    def _fill_in(self, runs: np.ndarray, traces: Floats) -> None:
        """The rest of the traces of those that have ended."""
        averaged = (runs["step"] >= self.plan.average_from)[:, None]
        ends = np.where(averaged, self.states[:, AVERAGE], self.states[:, THETA])
        ends[runs["status"] == ESCAPED] = np.nan
        for r in np.flatnonzero((runs["status"] != RUNNING) & (runs["marked"] < traces.shape[1])):
            traces[r, runs["marked"][r] :] = ends[r]
