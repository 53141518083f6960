"""Finds the first step at which a student's path leaves the right one, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from app.engine import orders
from app.engine.arrays import Floats, Ints
from app.engine.models import Affine
from app.engine.walkers import Plan
from app.errors import Refusal
from app.experiments.automatic import rounded
from app.experiments.homework.mistakes import (
    Attempt,
    Cause,
    Mistake,
    other_rate,
    other_start,
    usual_mistakes,
)
from app.experiments.homework.pasted import read_list, read_text
from app.experiments.homework.readings import Reading, readings
from app.experiments.results import Counts, Matrix
from app.experiments.runner import Descent, Job
from app.experiments.setup import Setup

CONFIRMING_ROWS = 6  # A mistake must explain this many rows, from the first that differs.
TAMPERED_STEPS = 1_000  # How far a mistake is followed if it must be made one step at a time.
MISTAKE_EFFORT = 200_000_000  # Nanoseconds for which one mistake is followed.


@dataclass
class Marked:
    """`step`, `yours` and `expected` are parallel, and have the rows that were compared."""

    correct: bool
    first_difference: Annotated[int | None, Field(description="A step. The start is step 0.")]
    cause: Cause | None
    message: str
    notes: list[str]
    step: Counts
    yours: Matrix
    expected: Matrix


def check_homework(
    setup: Setup, optimizer: int | str, iterates: str | list[list[float | None]]
) -> Job[Marked]:
    plan, model = _plan(setup, optimizer), setup.problem.model
    intercept = isinstance(model, Affine) and model.intercept
    table, notes = read_text(iterates) if isinstance(iterates, str) else read_list(iterates)
    ways = readings(table, model.size, intercept, plan.steps_per_epoch)
    steps, thetas = yield from _right_path(setup, plan, ways)

    whole = [way for way in ways if not way.lacks_intercept] or ways
    reading = max(whole, key=lambda way: way.agreeing(steps, thetas)[0])
    agreed, compared = reading.agreeing(steps, thetas)
    if agreed == compared and not reading.steps[:compared].any():
        message = f"There is no step to check here. Give θ after some of steps 1 to {plan.steps:,}."
        raise Refusal("iterates", message)

    mistake = None
    if agreed < compared:
        guesses = [
            *usual_mistakes(setup, plan, intercept),
            *_guesses(setup, plan, reading, steps, thetas),
        ]
        if found := (yield from _explain(setup, plan, guesses, ways, agreed)):
            mistake, reading = found
            agreed, compared = reading.agreeing(steps, thetas)
    expected = reading.beside(steps, thetas)
    notes += reading.notes
    if compared < len(reading.steps):
        notes.append(f"The right path ends at step {steps[-1]:,}, so later rows were not checked.")
    step, yours = reading.steps[:compared], reading.thetas[:compared]
    if agreed == compared:
        message = f"Right: your path agrees up to step {step[-1]:,}, to the digits that you gave."
        return Marked(True, None, None, message, notes, step, yours, expected)

    at, (mine, right) = int(step[agreed]), _told_apart(yours[agreed], expected[agreed])
    why = mistake.advice if mistake else _hint(setup, plan, reading)
    message = (
        f"Step {at:,} is the first to differ: you have {mine}, and it should be {right}. {why}"
    )
    cause = mistake.cause if mistake else "missing_intercept" if reading.lacks_intercept else None
    return Marked(False, at, cause, message, notes, step, yours, expected)


def _plan(setup: Setup, optimizer: int | str) -> Plan:
    labels = [each.label for each in setup.optimizers]
    if optimizer not in (*labels, *range(len(labels))):
        message = f"Give an optimizer's label, or its number from 0 to {len(labels) - 1}."
        raise Refusal("optimizer", message, choices=labels)
    return setup.plans[labels.index(optimizer) if isinstance(optimizer, str) else optimizer]


def _right_path(setup: Setup, plan: Plan, ways: list[Reading]) -> Job[tuple[Ints, Floats]]:
    """The steps that any reading asks for, and θ at each. It does not stop at the tolerance."""
    steps = np.unique(np.concatenate([[0], *(way.steps for way in ways)]))
    steps = steps[steps <= plan.steps]
    descent = Descent(setup, replace(plan, tolerance=0), steps)
    while descent.running and descent.record["step"] < steps[-1]:
        descent.advance(descent.examples_per_slice, steps[-1])
        yield None
    reached = int(descent.record["marked"])
    return steps[:reached], descent.walkers.traces[0, :reached]


def _guesses(
    setup: Setup, plan: Plan, reading: Reading, steps: Ints, thetas: Floats
) -> Iterator[Mistake]:
    """Mistakes that take a number from the student's own rows."""
    yield other_start(reading.thetas[0])
    if first := np.flatnonzero(reading.steps[: len(reading.beside(steps, thetas))] == 1).tolist():
        right = reading.beside(steps, thetas)[first[0]] - setup.start
        with np.errstate(all="ignore"):
            rate = plan.rate * (reading.thetas[first[0]] - setup.start) @ right / (right @ right)
        if 0 < rate < 1e50:
            yield other_rate(plan, rounded(rate, 2))


def _explain(
    setup: Setup, plan: Plan, mistakes: list[Mistake], ways: list[Reading], agreed: int
) -> Job[tuple[Mistake, Reading] | None]:
    """The first mistake whose path goes on along the student's, where the right one left it."""
    wanted = np.unique(np.concatenate([way.steps[: agreed + CONFIRMING_ROWS] for way in ways]))
    for mistake in mistakes:
        most = min(
            MISTAKE_EFFORT / setup.step_effort(plan), TAMPERED_STEPS if mistake.step else np.inf
        )
        steps = wanted[wanted <= most]
        attempt = Attempt(setup, mistake.plan or plan)
        mistake.prepare(attempt)
        thetas = yield from attempt.visit(steps, mistake.step)
        for way in ways:
            # Any start explains the row that it was taken from, so that one does not count.
            needed = max(agreed, mistake.cause == "wrong_start") + 1
            explained, compared = way.agreeing(steps[: len(thetas)], thetas)
            if way.lacks_intercept and mistake.cause != "missing_intercept":
                continue
            if explained >= max(needed, min(compared, agreed + CONFIRMING_ROWS)):
                return mistake, way
    return None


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
    before, after = ["…"] * (first > 0), ["…"] * (first + 4 < len(yours))
    return f"({', '.join(before + a + after)})", f"({', '.join(before + b + after)})"


def _hint(setup: Setup, plan: Plan, reading: Reading) -> str:
    if reading.lacks_intercept:
        return "Your rows are one number short, so the intercept θ0 seems to be missing."
    hint = "None of the usual mistakes gives your path."
    if plan.reading >= orders.Reading.shuffle_once or plan.random_rate:
        hint += (
            " This optimizer is random, and your random numbers are not the same as ours. "
            "Read the rows as given, at a fixed rate, both here and in your code."
        )
    if setup.problem.standardized:
        hint += " This experiment standardizes x: subtract its mean and divide by np.std(x)."
    return hint
