"""Finds the number that a placeholder stands for, by running as much of the lesson as it needs."""

from typing import Any

import numpy as np

from descent_lab.analysis import budgets
from descent_lab.analysis.cloud import cloud
from descent_lab.analysis.compare import compare
from descent_lab.analysis.growth import growth
from descent_lab.bounds import limit
from descent_lab.engine.plan import Plan
from descent_lab.errors import Refusal
from descent_lab.experiment.given import GivenPlan, Retraced
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.lab import Lab
from descent_lab.teaching.lessons import quantities
from descent_lab.teaching.lessons.file import Lesson
from descent_lab.teaching.lessons.placeholders import Placeholder
from descent_lab.teaching.lessons.quantities import Standing

SEEDS = 200  # As many as the cloud draws.
ARRIVED = 0.01  # A path has arrived once it has this share of its first distance left.
SECOND = 1e9  # Of work.


class Unknown(Exception):
    """Why a placeholder has no value."""


class Facts:
    """The numbers of one lesson. Placeholders that need the same run share it."""

    def __init__(self, lab: Lab, lesson: Lesson) -> None:
        self.lab, self.lesson = lab, lesson
        self.kept: dict[Any, Any] = {}
        self.effort = 0.0

    def look_up(self, found: Placeholder, field: str) -> Job[float]:
        try:
            value = yield from self._read(found)
            if value is None:
                raise Unknown("This run has no such number")
            if found.index is not None and found.index >= len(value):
                raise Unknown(f"The model has {len(value)} parameters, counted from 0")
        except Unknown as why:
            raise Refusal(field, f"{found.text} cannot be looked up. {why}.") from None
        return np.asarray(value if found.index is None else value[found.index]).item()

    def _read(self, found: Placeholder) -> Job[Any]:
        experiment, quantity = self.lesson.experiment_of(found.before), found.quantity
        setup = yield from self._once(("setup", found.before), self.lab.setup(experiment))
        if found.subject == "experiment":
            return quantities.OF_THE_EXPERIMENT[quantity](setup)
        if found.subject == "milliseconds":
            timed = self._timed(setup, found.amount)
            times = yield from self._once(("times", found.before, found.amount), timed)
            return 1_000 * getattr(times, quantity)[0]
        if found.subject == "exact":
            best = setup.problem.optimum
            return best and quantities.OF_A_FIT[quantity](Standing(setup, best.theta))
        if found.subject in quantities.SUBJECTS:
            return (yield from self._scikit_learn(setup, found))

        index = self.lesson.optimizer_index(found.subject, found.before) or 0
        if index >= len(setup.plans):  # A surface has no SGD by default.
            raise Unknown("This run has no such optimizer")
        setup, plan = setup.at(index), setup.plans[index]
        if isinstance(plan, GivenPlan):
            if not (read := (quantities.OF_A_FIT | quantities.OF_PROGRESS).get(quantity)):
                raise Unknown("This path was given only as iterates, so it has no settings")
            if found.unit in ("example", "pass") and not plan.counts_examples:
                raise Unknown("This path has no batch size, so count its steps")
            return read(given_standing(setup, plan, _step_of(found, plan)))
        if quantity in quantities.OF_A_PLAN:
            return quantities.OF_A_PLAN[quantity](plan)
        if quantity == quantities.ARRIVALS:
            return (yield from self._arrivals(setup, index))
        step = min(_step_of(found, plan), plan.steps)
        if plan.rule.probes and found.unit == "example":
            step = yield from self._step_within(setup, plan, step, found.amount)
        key = (found.before, index, step)
        standing = yield from self._once(key, self._walk(setup, plan, step))
        return (quantities.OF_A_FIT | quantities.OF_PROGRESS)[quantity](standing)

    def _once(self, key: Any, job: Job[Any]) -> Job[Any]:
        if key not in self.kept:
            self.kept[key] = yield from job
        return self.kept[key]

    def _spend(self, effort: float) -> None:
        self.effort += effort
        if self.effort > limit("VIEW_WORK"):
            raise Unknown("It takes too much work. Ask for it “after N steps”, with N small")

    def _walk(self, setup: Setup, plan: Plan, step: int) -> Job[Standing]:
        """The real path, as far as this step."""
        self._spend(step * setup.problem.step_effort(plan))
        whole_trail = step * setup.problem.point_effort < SECOND / 10 and step <= 100_000
        whole_trail &= step * setup.problem.model.size <= budgets.OVERLAY_NUMBERS // 10
        descent = yield from setup.begin(plan, np.arange(step + 1 if whole_trail else 1))
        yield from descent.go_to(step)
        trail = descent.trace[: descent.marked] if whole_trail else None
        examples = int(descent.examples(np.array([descent.step]))[0])
        return Standing(setup, descent.theta, plan, descent.step, trail, examples)

    def _step_within(self, setup: Setup, plan: Plan, most: int, examples: int) -> Job[int]:
        """The last step within so many examples, for a rule that reads more than its batches."""
        self._spend(most * setup.problem.step_effort(plan))
        descent = yield from setup.begin(plan, np.arange(1))
        while descent.running and (step := descent.step) < most:
            yield from descent.go_to(step + 1)
            if descent.examples(np.array([descent.step]))[0] > examples:
                return step
        return descent.step

    def _arrivals(self, setup: Setup, index: int) -> Job[float | None]:
        if (first := setup.problem.distance(setup.start)) is None:
            return None
        plan = setup.plans[index]
        self._spend(SEEDS * plan.steps * setup.problem.step_effort(plan))
        seeds = list(range(setup.seed, setup.seed + SEEDS))
        ends = (yield from cloud(setup, index, seeds, frames=2, plane=None)).theta[:, -1]
        left = np.array([setup.problem.distance(end) for end in ends])
        return 100 * float(np.mean(left <= ARRIVED * first))

    def _scikit_learn(self, setup: Setup, found: Placeholder) -> Job[Any]:
        if (key := ("compare", found.before)) not in self.kept:
            self._spend(setup.effort)
            self.kept[key] = yield from compare(setup, self.lesson.scikit_learn)
        fits = [entry for entry in self.kept[key].entries if entry.source == "scikit-learn"]
        if not fits:
            raise Unknown(self.kept[key].notes[-1].rstrip("."))
        fit = fits[0 if found.subject == "scikit_learn_default" else -1]
        if fit.theta is None:
            raise Unknown(fit.stopped_because.rstrip("."))
        if found.quantity == "passes":
            return fit.examples // self.kept[key].rows
        return quantities.OF_A_FIT[found.quantity](Standing(setup, fit.theta))

    def _timed(self, setup: Setup, features: int) -> Job[Any]:
        """How long each method takes on this machine, on as many rows as the lesson has."""
        rows = setup.problem.rows
        if not features < rows <= budgets.TIMED_ROWS:
            raise Unknown(f"It needs more rows than features, and {budgets.TIMED_ROWS:,} at most")
        self._spend(SECOND / 10 + (rows + features) * features**2)
        return (yield from growth(rows, [features]))


def given_standing(setup: Setup, plan: GivenPlan, step: int) -> Standing:
    descent, step = Retraced(setup.problem, plan), min(step, plan.steps)
    if step not in plan.step_numbers:
        raise Unknown(f"This path keeps no iterate of step {step:,}")
    descent.advance(0, step)
    trail = descent.trace[: descent.marked] if descent.marked == step + 1 else None
    examples = plan.examples(step) if plan.counts_examples else None
    return Standing(setup, descent.theta, plan, step, trail, examples)


def _step_of(found: Placeholder, plan: Plan) -> int:
    """The last step that is complete at the moment that a placeholder names."""
    if found.unit == "example":
        passes, rest = divmod(found.amount, plan.epoch_rows)
        return passes * plan.steps_per_epoch + rest // plan.batch
    if found.unit == "pass":
        return found.amount * plan.steps_per_epoch
    return found.amount if found.unit else plan.steps
