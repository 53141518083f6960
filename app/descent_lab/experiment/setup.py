"""An experiment on its problem, with every default filled in."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Literal, Self

import numpy as np

from descent_lab import bounds
from descent_lab.bounds import limit, need
from descent_lab.data.inline import Inline
from descent_lab.data.source import Source
from descent_lab.data.synthetic import Synthetic
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.descent import Descent
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import NEVER, Plan, batching
from descent_lab.errors import Refusal
from descent_lab.experiment import suitable
from descent_lab.experiment.columns import check_record, efforts
from descent_lab.experiment.data_problem import DataProblem
from descent_lab.experiment.defaults import Defaults, rounded, unused_label
from descent_lab.experiment.given import GivenPlan, Retraced, first_theta, given_plan
from descent_lab.experiment.own import OwnData, OwnSurface
from descent_lab.experiment.problem import Problem
from descent_lab.experiment.results import Budget
from descent_lab.experiment.spec import (
    Experiment,
    GivenPath,
    InlineData,
    Optimizer,
    OptimizerOrPath,
    SyntheticData,
    TableData,
)
from descent_lab.experiment.surface_problem import SurfaceProblem
from descent_lab.jobs import Job


def build_problem(experiment: Experiment, source: Source | None = None) -> Job[Problem]:
    """The problem of a `settled` experiment. Only rows that it does not hold need a `source`."""
    data = experiment.data
    if not data:
        model = experiment.model
        return SurfaceProblem(experiment, model.surface if isinstance(model, OwnSurface) else None)
    if not source and isinstance(data, OwnData):
        source = data.source
    if not source and isinstance(data, InlineData):
        source = Inline(data.x, data.y, data.positive, data.x_names, data.y_name)
    if not source and isinstance(data, SyntheticData):
        source = Synthetic(**data.model_dump(exclude={"kind"}))
    assert source
    return (yield from DataProblem().build(experiment, source))


class Setup:
    """`experiment` is the filled-in one, and `plans` has the engine's plan for each optimizer.

    Automatic rates are first guesses until `tune` has tried them.
    """

    def __init__(self, experiment: Experiment, problem: Problem) -> None:
        self.problem, self.seed = problem, experiment.seed
        self.all_sound = False  # Whether trials have shown that no path ends above its start.
        start = experiment.start or problem.usual_start()
        self.asked: Sequence[OptimizerOrPath] = experiment.optimizers or []
        self._given_starts = {
            n: first_theta(each, problem, f"optimizers.{n}").tolist()
            for n, each in enumerate(self.asked)
            if isinstance(each, GivenPath)
        }
        self._start_at(start, "start")
        check_record(experiment.record, problem)

        self.asked = self.asked or self.defaults.optimizers()
        self.max_points = experiment.max_points or self.defaults.max_points()
        data = experiment.data
        if isinstance(data, InlineData | TableData) and data.positive is None:
            data = data.model_copy(update={"positive": problem.with_data().data.source.positive})
        filled = {"cost": problem.cost_name, "start": start, "max_points": self.max_points}
        self.experiment = experiment.model_copy(update=filled | {"data": data})
        self._own_starts: dict[int, Defaults] = {}
        self.use(self.asked)

    def _start_at(self, start: Sequence[float] | Literal["random"], field: str) -> None:
        self.start, self.start_field = self.problem.start_at(start, self.seed), field
        if len(self.start) != (size := self.problem.model.size):
            has = f"The model has {size} parameter{'s' * (size > 1)}"
            raise Refusal(field, f"{has}, but the start has {len(self.start)}.")
        self.start_cost = self.problem.watched.cost(self.start)
        self.defaults = Defaults(self.problem, self.start)

    def at(self, optimizer: int) -> Self:
        """As this optimizer sees it: with its own start, if it has one."""
        asked = self.asked[optimizer]
        if isinstance(asked, GivenPath):
            start, field = self._given_starts[optimizer], "iterates.0"
        else:
            start, field = asked.start, "start"
        if not start:
            return self
        own = copy(self)
        own._start_at(start, f"optimizers.{optimizer}.{field}")
        own.defaults = self._own_starts.setdefault(optimizer, own.defaults)
        return own

    @property
    def starts(self) -> Floats:
        """A row for each optimizer."""
        return np.array([self.at(n).start for n in range(len(self.asked))])

    def use(self, optimizers: Sequence[OptimizerOrPath]) -> None:
        """Fill in these optimizers, which stand for those that were asked for, and plan them."""
        pairs = [self._filled(n, each) for n, each in enumerate(optimizers)]
        self.optimizers, self.plans = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        taken = {each.label for each in self.asked}
        for asked, filled, plan in zip(self.asked, self.optimizers, self.plans, strict=True):
            if asked.label is None:  # Even if it has been tuned, perhaps in another experiment.
                filled.label = unused_label(self.defaults.label(asked, plan.rule), taken)
                taken.add(filled.label)
        self._check_work()
        self.experiment = self.experiment.model_copy(update={"optimizers": self.optimizers})

    def _filled(self, n: int, entry: OptimizerOrPath) -> tuple[OptimizerOrPath, Plan]:
        if isinstance(entry, Optimizer):
            return self.at(n).plan(entry, f"optimizers.{n}")
        return entry.model_copy(), given_plan(entry, self.problem, self.max_points)

    def index_of(self, optimizer: int | str, field: str = "optimizer") -> int:
        """Of an optimizer that is named by its label or by its number."""
        labels = [each.label for each in self.optimizers]
        if optimizer not in (*labels, *range(len(labels))):
            message = f"Give an optimizer's label, or its number from 0 to {len(labels) - 1}."
            raise Refusal(field, message, choices=labels)
        return labels.index(optimizer) if isinstance(optimizer, str) else optimizer

    def optimizer(self, n: int) -> Optimizer:
        """With its defaults filled in. A given path has none of an optimizer's settings."""
        if isinstance(found := self.optimizers[n], GivenPath):
            message = f"This needs a rule to run, and “{found.label}” was given only as iterates."
            raise Refusal("optimizer", message)
        return found

    def plan(self, optimizer: Optimizer, field: str = "optimizers") -> tuple[Optimizer, Plan]:
        """The optimizer with all its defaults but its label filled in, and its plan."""
        filled, defaults = optimizer.model_copy(), self.defaults
        plan = self._stated_plan(optimizer, field)
        if not (filled.steps or filled.epochs):
            if plan.steps_per_epoch > 1:
                filled.epochs = defaults.epochs(plan)
            else:
                filled.steps = defaults.steps(plan)
                if filled.tolerance is None and not plan.noise:
                    filled.tolerance = defaults.tolerance()
        by_epochs = filled.epochs and filled.epochs * plan.steps_per_epoch
        steps = min(filter(None, (filled.steps, by_epochs, NEVER // 2)))

        if filled.learning_rate is None:
            filled.learning_rate = defaults.rate(plan.rule, plan.batch, steps)
            unstated = (s for s in plan.rule.settings if s.name not in filled.rule.model_fields_set)
            size = max(1, defaults.distance) * 10
            shrunk = {s.name: rounded(s.default / size) for s in unstated if s.per_theta}
            filled.rule = filled.rule.model_copy(update=shrunk)
        return filled, replace(
            plan,
            rate=filled.learning_rate,
            steps=steps,
            tolerance=filled.tolerance or 0,
            escape=defaults.escape(),
            rule=filled.rule.chosen(),
        )

    def _stated_plan(self, optimizer: Optimizer, field: str) -> Plan:
        """The part of the plan that needs no defaults."""
        problem, rows, order = self.problem, max(self.problem.rows, 1), Order[optimizer.order]
        try:
            rule = optimizer.rule.chosen()
        except Refusal as mistake:  # In a typed rule.
            raise mistake.copy(f"{field}.{mistake.field}") from None
        batch, epoch_rows, order = batching(rows, optimizer.batch_size, order, problem.streamed)
        changes = sorted(optimizer.rate_changes, key=lambda change: change.step)
        plan = Plan(
            batch,
            epoch_rows,
            order,
            rate=0,
            steps=0,
            rule=rule,
            schedule=optimizer.schedule.chosen(),
            random_rate=optimizer.random_rate,
            rate_changes=tuple((change.step, change.learning_rate) for change in changes),
            average_from=NEVER
            if optimizer.average_from is None
            else max(optimizer.average_from, 1),
            warmup=optimizer.warmup,
            noise=optimizer.noise,
            clip=optimizer.clip or 0,
        )
        suitable.check(plan, problem, field)
        return plan

    def begin(self, plan: Plan, marks: Ints) -> Job[Descent]:
        """A given path keeps to its own marks."""
        if isinstance(plan, GivenPlan):
            return Retraced(self.problem, plan)
        return (yield from self.problem.begin(plan, self.start, self.seed, marks))

    def points(self, plan: Plan) -> int:
        if isinstance(plan, GivenPlan):
            return len(plan.iterates)
        return min(plan.steps + 1, self.max_points)

    def _work(self, plan: Plan) -> float:
        problem, (step, point) = self.problem, efforts(self.experiment.record, self.problem, plan)
        step, point = step + problem.step_work(plan), point + problem.point_effort
        made = 0 if isinstance(plan, GivenPlan) else plan.steps
        return made * step + self.points(plan) * point

    def _check_work(self) -> None:
        problem = self.problem
        record = self.experiment.record
        numbers = sum(map(self.points, self.plans)) * (problem.model.size + 3 + len(record))
        message = "The traces would hold {amount:,} numbers, and the limit is {most:,}."
        need("TRACE_NUMBERS", numbers, "max_points", message)
        works = [self._work(plan) for plan in self.plans]
        self.effort = sum(works)
        if self.effort > limit("WORK"):
            n = int(np.argmax(works))
            stop = self.budget_field(n)
            times = rounded(self.effort / limit("WORK"))
            message = (
                f"This is {times:,g} times the work that one run may do. Ask for fewer {stop}."
            )
            raise Refusal(f"optimizers.{n}.{stop}", message)

        # Bytes that a run needs: its traces, as arrays and as JSON, and each path's rows and order.
        each = 64 * bounds.MB if problem.streamed else 8 * problem.rows
        each *= 3 if "batch_cost" in record else 1
        self.memory = problem.nbytes + 60 * numbers + each * len(self.plans)
        self.memory += sum(8 * suitable.table_size(plan, problem) for plan in self.plans)
        if isinstance(self.experiment.data, InlineData):  # It is held as Python's numbers, too.
            self.memory += 2 * problem.with_data().data.source.nbytes
        given = (each.iterates for each in self.asked if isinstance(each, GivenPath))
        self.memory += sum(len(rows) * (80 + 60 * len(rows[0])) for rows in given)

    def budget_field(self, n: int) -> str:
        """The field that sets the length of this optimizer's path."""
        if not isinstance(optimizer := self.optimizers[n], Optimizer):
            return "iterates"
        return "steps" if optimizer.steps == self.plans[n].steps else "epochs"

    def budget(self, plan: Plan) -> Budget:
        quick = plan.steps_per_epoch == 1 or self.problem.model.size <= 24
        unknown = isinstance(plan, GivenPlan) and not plan.counts_examples
        return Budget(
            steps=plan.steps,
            examples=None if unknown else plan.examples(plan.steps),
            steps_per_epoch=plan.steps_per_epoch,
            examples_per_epoch=plan.epoch_rows,
            batch_rows=plan.batch,
            reads_everything=plan.reads_everything,
            probes=plan.rule.probes,
            random=plan.is_random,
            stable_below=self.problem.stable_below(plan) if quick else None,
            given=isinstance(plan, GivenPlan),
        )
