"""Puts what was found into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from descent_lab.engine.arrays import Floats
from descent_lab.engine.plan import Plan
from descent_lab.experiment.results import Counts, Matrix
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.notes import Note, Noted
from descent_lab.teaching.homework import shuffle
from descent_lab.teaching.homework.advice import advise
from descent_lab.teaching.homework.attempt import Attempt, Budget, Cause, Slip, Trial, run_task
from descent_lab.teaching.homework.readings import Reading, cost_conventions

SHOWN_ROWS, SHOWN_COLUMNS = 4, 12
SAMPLED_STEPS = 8
ONE_SHORT = (
    "Your rows are one number short, so the intercept θ0 seems to be missing. Print it if you "
    "have it, and if not, give X a column of ones."
)
COSTS_ALONE = "These are costs, and not θ."


@dataclass
class Read:
    """The first rows of the text, as they were understood."""

    columns: Annotated[
        list[str], Field(description="`θ0`, `θ1` …, `step`, `cost`, or empty for one not used.")
    ]
    step: Counts
    rows: Matrix
    count: Annotated[int, Field(description="How many rows there are in all.")]


@dataclass
class Marked(Noted):
    """`step`, `yours` and `expected` are parallel, and have the rows that were compared."""

    correct: bool
    complete: Annotated[
        bool, Field(description="Whether θ was shown after every step of the task.")
    ]
    first_difference: Annotated[int | None, Field(description="A step. The start is step 0.")]
    cause: Cause | None
    causes: Annotated[list[Cause], Field(description="`cause`, and any others made with it.")]
    message: str
    advice: Annotated[str | None, Field(description="Why a right path diverges or crawls.")]
    costs_only: Annotated[bool, Field(description="Then `yours` and `expected` hold costs.")]
    read: Read
    step: Counts
    yours: Matrix
    expected: Matrix


@dataclass(frozen=True)
class Finding:
    reading: Reading
    expected: Floats  # The right θ for each row that could be compared.
    agreed: int  # How many of those rows come before the first that differs.
    slips: tuple[Slip, ...] = ()
    notes: Sequence[str] = ()
    own_order: bool = False
    in_own_units: bool = False  # Its θ are in the data's units, though the task standardizes.

    @property
    def is_right(self) -> bool:
        return self.agreed == len(self.expected) and not self.reading.lacks_intercept


def verdict(setup: Setup, plan: Plan, finding: Finding) -> Job[Marked]:
    reading, compared = finding.reading, len(finding.expected)
    step, yours = reading.steps[:compared], reading.values[:compared]
    expected = reading.view(finding.expected) if reading.cost else finding.expected
    if reading.lacks_intercept:
        yours = np.pad(yours, ((0, 0), (1, 0)))
    notes = [*finding.notes, *reading.notes]
    if compared < len(reading.steps) and (finding.is_right or not finding.own_order):
        words = f"The right path ends at step {step[-1]:,}, so later rows were not checked."
        if finding.notes and reading.steps[compared] <= plan.steps:
            words = f"The check ends at step {step[-1]:,}, so later rows were not checked."
        notes.append(Note("path_ended", words))
    complete = yield from _is_complete(setup, plan, finding)
    about = (bool(reading.cost), _as_read(reading), step, yours, expected)

    if finding.is_right:
        thetas = finding.expected
        last = setup.problem.thetas(thetas[-1:])[0] if finding.in_own_units else thetas[-1]
        advice = yield from advise(setup, plan, last)
        notes += _wrong_cost(setup, plan, finding)
        message = _praise(plan, reading, int(step[-1]), complete)
        return Marked(True, complete, None, None, [], message, advice, *about, notes=notes)

    row = finding.agreed
    if reading.lacks_intercept:
        row = min(row, int((np.abs(expected[:, 0]) > 0).argmax()))
    slips = sorted(finding.slips, key=lambda slip: slip.cause == "wrong_start")
    notes += [slip.note for slip in slips if not slip.cause]
    reasons = {slip.words: slip.cause for slip in slips if slip.cause}
    if _is_surely_short(finding) and "missing_intercept" not in reasons.values():
        short: dict[str, Cause] = {ONE_SHORT: "missing_intercept"}
        reasons = short | reasons
    why = " Also: ".join(reasons) or (yield from _hint(setup, plan, finding, row))
    mine, right = _told_apart(yours[row], expected[row])
    message = (
        f"Step {step[row]:,} is the first to differ: you have {mine}, and it should be {right}."
    )
    if reading.cost:
        mine, right = mine.strip("()"), right.strip("()")
        sure = reasons or row or reading.table.labels[reading.columns[0]].kind == "cost"
        opening = COSTS_ALONE if sure else "These look like costs, and not θ."
        message = (
            f"{opening} Step {step[row]:,} is the first to differ: your cost is {mine}, and it "
            f"should be {right}."
        )
    causes = list(dict.fromkeys(reasons.values()))
    at, cause, message = int(step[row]), next(iter(causes), None), f"{message} {why}"
    return Marked(False, complete, at, cause, causes, message, None, *about, notes=notes)


def _is_surely_short(finding: Finding) -> bool:
    """One column of numbers that nothing explains might be anything."""
    reading = finding.reading
    named = reading.table.labels[reading.columns[0]].kind in ("weight", "theta")
    explained = bool(finding.slips) or finding.agreed > 1
    return reading.lacks_intercept and (named or explained or len(reading.columns) > 1)


def _is_complete(setup: Setup, plan: Plan, finding: Finding) -> Job[bool]:
    steps = finding.reading.steps[: len(finding.expected)]
    if finding.reading.cost or np.count_nonzero(steps) < steps[-1] or not steps[-1]:
        return False
    if steps[-1] == plan.steps:
        return True
    return bool(plan.tolerance) and not (yield from run_task(setup, plan, int(steps[-1]))).running


def _praise(plan: Plan, reading: Reading, last: int, complete: bool) -> str:
    if reading.cost:
        return (
            f"{COSTS_ALONE} They agree with the right path's up to step {last:,}. Give θ after "
            "each step to have it checked and drawn."
        )
    message = f"Right: your path agrees up to step {last:,}, to the digits that you gave."
    if complete:
        return f"{message} That is the whole task."
    if last == plan.steps:
        return f"{message} Not every step was shown."
    end = "until θ settles" if plan.tolerance else f"to step {plan.steps:,}"
    return f"{message} The task goes on {end}."


def _as_read(reading: Reading) -> Read:
    table = reading.table
    columns = ["cost" if label.kind == "cost" else "" for label in table.labels]
    if reading.counter is not None:
        columns[reading.counter] = "step"
    for j, column in enumerate(reading.columns, int(reading.lacks_intercept)):
        columns[column] = "cost" if reading.cost else f"θ{j}"
    rows = table.values[:SHOWN_ROWS, :SHOWN_COLUMNS].copy()
    return Read(columns[:SHOWN_COLUMNS], reading.steps[:SHOWN_ROWS], rows, len(table.values))


def _wrong_cost(setup: Setup, plan: Plan, finding: Finding) -> list[Note]:
    """θ may be right while the cost beside it is not, which looks just like a broken descent."""
    reading = finding.reading
    column = next((j for j, c in enumerate(reading.table.labels) if c.kind == "cost"), None)
    thetas = finding.expected[:SAMPLED_STEPS]
    plain = plan.reads_everything and not (
        finding.notes or setup.problem.watched.penalties(thetas[-1:])
    )
    if column is None or reading.cost or len(thetas) < 3 or not plain:
        return []
    has_gaps = (np.diff(reading.steps[: len(thetas)]) > 1).any()
    if has_gaps or setup.problem.description.costs_from_sample:
        return []
    table = reading.table
    printed, unit = (
        a[1 : len(thetas) - 1, column]
        for a in (table.values, 10.0 ** (table.powers - table.decimals).clip(max=300))
    )
    for cost in cost_conventions(setup.problem):
        costs = cost(thetas)
        for others in (costs[:-2], costs[1:-1], costs[2:]):  # Before the step, or after it.
            if np.isclose(printed, others, 1e-3, unit, equal_nan=True).all():
                return []
    words = (
        f"The cost beside your θ is not J: at step {reading.steps[1]:,} you have {printed[0]:.5g}, "
        f"and J is {setup.problem.watched.cost(thetas[1]):.5g}. Check your cost function."
    )
    return [Note("wrong_cost", words)]


def _told_apart(yours: Floats, expected: Floats) -> tuple[str, str]:
    """Both θ, with enough digits to show that they differ."""
    gaps = np.nan_to_num(np.abs(yours - expected), nan=np.inf)
    first = max(min(int(gaps.argmax()), len(yours) - 4), 0) if len(yours) > 4 else 0
    for digits in range(5, 17):
        a, b = (
            [f"{v:.{digits}g}" for v in theta[first : first + 4]] for theta in (yours, expected)
        )
        if a != b:
            break
    before, after = ["…"] if first else [], ["…"] if first + 4 < len(yours) else []
    return f"({', '.join(before + a + after)})", f"({', '.join(before + b + after)})"


def _hint(setup: Setup, plan: Plan, finding: Finding, row: int) -> Job[str]:
    """Only what is known to be so."""
    reading = finding.reading
    if reading.cost:
        return "The mistake may be in the descent or in the cost. Give θ after each step to see."
    if reading.lacks_intercept:
        return "There is one number in each row, and θ has two. Give both, and not only the cost."
    if len(reading.steps) == 1:
        return "You gave only one row. Give θ after every step, and not only the last."
    hints = ["None of the usual mistakes gives your path."]
    wrong = ~reading.close(finding.expected[: row + 1])[row]
    if finding.own_order:
        hints.append("No choice of examples gives that step, and the nearest is shown.")
    elif plan.is_random and not shuffle.can_follow(Attempt.right(setup, plan), reading):
        return (
            f"{hints[0]} This optimizer is random, and your random numbers could not be worked "
            "out. That needs θ after every step, small batches and a rate that is not random. Or "
            "read the rows as given, both here and in your code."
        )
    elif wrong.all():
        hints.append("Every parameter goes wrong there.")
    else:
        verb = "goes" if wrong.sum() == 1 else "go"
        hints.append(f"{_names(wrong)} {verb} wrong first.")
    sound = yield from _sound_updates(setup, plan, reading, row)
    if sound.any() and not sound.all():
        hints.append(f"From your own θ, the update of {_names(sound)} is right each time.")
    return " ".join(hints)


def _sound_updates(setup: Setup, plan: Plan, reading: Reading, row: int) -> Job[np.ndarray]:
    """The parameters that move as they should, if each step is made from the student's own θ."""
    rows = range(max(row, 1), min(row + SAMPLED_STEPS, len(reading.steps)))
    sound = np.full(len(reading.columns), len(rows) > 2)
    simple = plan.is_plain and plan.reads_everything and plan.has_steady_rate
    if not simple or (np.diff(reading.steps[: rows.stop]) > 1).any():
        return np.zeros_like(sound)
    right, budget = Attempt.right(setup, plan), Budget(1e9)
    for n in rows:
        before, after = reading.values[n - 1 : n + 1]
        made = yield from Trial(replace(right, start=before), budget).at(np.ones(1, np.int64))
        if made is None:
            return np.zeros_like(sound)
        with np.errstate(all="ignore"):
            slack = 3 * reading.slack[n]
            sound &= (np.abs(made[0] - after) <= slack) & (np.abs(after - before) > 3 * slack)
    return sound


def _names(chosen: np.ndarray) -> str:
    names = [f"θ{j}" for j in np.flatnonzero(chosen)]
    if len(names) > 4:
        return f"{', '.join(names[:3])} and {len(names) - 3:,} others"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
