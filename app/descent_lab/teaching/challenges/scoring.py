"""Scores an entry by running it. Where luck would matter, the middle of several seeds counts."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import JsonValue

from descent_lab.bounds import need
from descent_lab.engine.arrays import Floats
from descent_lab.engine.descent import ESCAPED
from descent_lab.errors import Refusal
from descent_lab.experiment.diagnosis import blown_up
from descent_lab.experiment.results import Matrix
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Experiment
from descent_lab.jobs import Job, Needs, paced
from descent_lab.lab import Lab
from descent_lab.teaching.challenges.brief import Entry, check_goal, entered
from descent_lab.teaching.challenges.terms import MEASURES, Challenge
from descent_lab.teaching.lessons.quantities import OF_A_FIT, Standing

SEEDS = 9  # Odd, so that one run is in the middle.
CHECKS = 400  # The most points of a run at which the goal is checked.
CHECK_WORK = 100_000_000  # There are fewer if they would take more nanoseconds than this.
PATH_POINTS = 60
MET, MISSED, DIVERGED = range(3)


@dataclass
class Score:
    """Scores sort by `rank`, best first: those that met the goal by `spent`, then by `value`."""

    rank: tuple[int, int, float]
    met: bool
    value: float | None  # The goal's measure when the budget ends. None if the run diverged.
    spent: int | None  # How much of the budget had gone when it met the goal for good.
    summary: str
    seeds: int
    seeds_met: int
    entry: dict[str, JsonValue]
    experiment: dict[str, JsonValue]  # The run that counted, with its seed.
    path: Matrix  # Some of that run's θ, from the start on.


@dataclass
class SeedRun:
    seed: int
    steps: int  # Those that the budget covered.
    trail: Floats
    rank: tuple[int, int, float] = (DIVERGED, 0, 0.0)
    value: float | None = None
    spent: int | None = None


def score(lab: Lab, challenge: Challenge, entry: Entry) -> Job[Score]:
    """Raises a Refusal for an entry that sets what is not free, or that cannot be run."""
    return paced(_score(lab, challenge, entry))


def _score(lab: Lab, challenge: Challenge, entry: Entry) -> Job[Score]:
    entry, experiment = yield from entered(lab, challenge, entry)
    try:
        setup = yield from lab.setup(Experiment.model_validate(experiment))
    except Refusal as refusal:  # One step was sound, so it is their number that is not.
        raise refusal.copy("budget") from None
    check_goal(setup, challenge)  # A free control may have changed the problem.
    yield Needs(setup.memory)
    problem, plan = setup.problem, setup.plans[0]
    seeds = SEEDS if plan.is_random or setup.experiment.start == "random" else 1
    work = seeds * (plan.steps * problem.step_effort(plan) + CHECK_WORK)
    need("VIEW_WORK", work, "budget", "Scoring this is {times:.2g} times the work allowed.")

    runs = []
    for n in range(seeds):
        seeded = setup.experiment.model_copy(update={"seed": (setup.seed + n) % 2**53})
        runs.append((yield from _run_seed(Setup(seeded, problem), challenge)))
    middle = sorted(runs, key=lambda run: run.rank)[seeds // 2]
    # What is drawn ends where the score was taken, unless fewer steps would change a schedule.
    if plan.rule.probes and plan.schedule.is_constant and middle.steps:
        experiment["optimizers"][0]["steps"] = middle.steps
    return Score(
        rank=middle.rank,
        met=middle.spent is not None,
        value=middle.value,
        spent=middle.spent,
        summary=_summary(challenge, middle),
        seeds=seeds,
        seeds_met=sum(run.spent is not None for run in runs),
        entry=dict(entry),
        experiment=experiment | ({"seed": middle.seed} if seeds > 1 else {}),
        path=middle.trail[_evenly(len(middle.trail) - 1, PATH_POINTS - 1)],
    )


def _evenly(last: int, gaps: int) -> Any:
    return np.linspace(0, last, min(last, gaps) + 1).round().astype(np.int64)


def _run_seed(setup: Setup, challenge: Challenge) -> Job[SeedRun]:
    """A path must stay at the goal to the end, so one that only flies past has not met it."""
    problem, plan, goal = setup.problem, setup.plans[0], challenge.goal
    checks = CHECK_WORK // (max(problem.rows, 1) * problem.model.effort)
    marks = _evenly(plan.steps, int(np.clip(checks, 10, CHECKS)))
    descent = yield from setup.begin(plan, marks)
    yield from descent.go_to()
    clock = marks if challenge.budget.unit == "steps" else descent.examples(marks)
    # A rule that evaluates J for itself can spend the budget before its last step.
    trail = descent.trace[: min(descent.marked, np.count_nonzero(clock <= challenge.budget.amount))]
    steps = int(marks[len(trail) - 1])

    def measured(theta: Floats) -> float:
        with np.errstate(all="ignore"):
            return float(OF_A_FIT[goal.measure](Standing(setup, theta)))

    value = measured(trail[-1])
    lost = blown_up(setup, problem.watched.costs(trail[-1:]))[0]
    if lost or descent.status == ESCAPED or not math.isfinite(value):
        return SeedRun(setup.seed, steps, trail)
    signed = MEASURES[goal.measure].sign * value
    if not goal.is_met(value):
        return SeedRun(setup.seed, steps, trail, (MISSED, 0, signed), value)
    first = len(trail) - 1
    while first and goal.is_met(measured(trail[first - 1])):
        first -= 1
        yield None
    spent = int(clock[first])
    return SeedRun(setup.seed, steps, trail, (MET, spent, signed), value, spent)


def _summary(challenge: Challenge, run: SeedRun) -> str:
    if run.value is None:
        return "Diverged"
    if run.spent is None:
        return challenge.goal.reading(run.value)
    return f"There after {challenge.budget.words(run.spent)}"
