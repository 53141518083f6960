"""What to do about a path that diverged or stalled. A fix is run before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from descent_lab.engine.plan import NEVER
from descent_lab.errors import Refusal
from descent_lab.experiment.defaults import rounded
from descent_lab.experiment.diagnosis import Diagnosis, Trouble
from descent_lab.experiment.holes import hole_met_by
from descent_lab.experiment.results import Fix
from descent_lab.experiment.setup import Setup, build_problem
from descent_lab.experiment.spec import GivenPath, Optimizer, OptimizerOrPath, Penalty
from descent_lab.experiment.tuning import LONG_TRIAL, TRIAL_POINTS, is_sound, trial, tune
from descent_lab.jobs import Job

AUTOMATIC_RATE: dict[str, Any] = {"learning_rate": None, "rate_changes": []}
CONSTANT = {"schedule": Optimizer().schedule}


@dataclass(frozen=True)
class Remedy:
    """`label` may name any field of the optimizer, which is filled in once it is known."""

    label: str
    optimizer: dict[str, Any]
    experiment: dict[str, Any] = field(default_factory=dict)


def find_fix(
    diagnosis: Diagnosis, asked: OptimizerOrPath, index: int
) -> Job[tuple[str, Fix | None]]:
    """The path's message, and the first remedy that is seen to work, if any does."""
    setup, message = diagnosis.setup, diagnosis.account()
    if isinstance(asked, GivenPath):
        return message, None
    if diagnosis.trouble == Trouble.HOLE and (hole := (yield from hole_met_by(diagnosis.path))):
        if hole.for_every_theta:
            return str(hole), None
        message += f" {hole}"
    if diagnosis.status not in ("diverged", "stalled") and diagnosis.trouble != Trouble.ZEROED:
        return message, None
    for remedy in remedies(diagnosis):
        try:
            other = yield from _remedied(setup, asked, remedy)
        except Refusal:
            continue
        fix = _as_fix(remedy, other, (asked, setup.optimizer(index)))
        if diagnosis.trouble == Trouble.BLOW_UP and other.all_sound:  # It has just been tried.
            return f"{message} {fix.label}.", fix
        after = yield from trial(other, other.plans[0], LONG_TRIAL)
        if after.trouble == Trouble.NO_FLOOR:
            return f"{message} At a lower rate it runs off: this surface has no floor.", None
        if helps(diagnosis, after):
            return f"{message} {fix.label}.", fix
    return message, None


def _remedied(setup: Setup, asked: Optimizer, remedy: Remedy) -> Job[Setup]:
    changes = {
        "optimizers": [asked.model_copy(update=remedy.optimizer)],
        "max_points": TRIAL_POINTS,
        "start": asked.start or setup.experiment.start,
        "record": [],
    }
    experiment, problem = (
        setup.experiment.model_copy(update=remedy.experiment | changes),
        setup.problem,
    )
    if remedy.experiment:
        problem = yield from build_problem(experiment, problem.with_data().data.source)
    yield from tune(other := Setup(experiment, problem))
    return other


def remedies(diagnosis: Diagnosis) -> Iterator[Remedy]:
    """What might help, likeliest first."""
    problem, penalty = diagnosis.problem, diagnosis.setup.experiment.penalty
    if diagnosis.trouble in (Trouble.NO_FLOOR, Trouble.UPHILL, Trouble.STUCK):
        return
    if diagnosis.trouble == Trouble.ZEROED and penalty:
        for less in np.geomspace(10, 1e6, 6):
            weaker = Penalty(kind=penalty.kind, strength=rounded(penalty.strength / less))
            yield Remedy(f"Use a penalty of λ = {weaker.strength:g}", {}, {"penalty": weaker})
        return
    stalled = diagnosis.status == "stalled"
    if stalled and diagnosis.plan.warmup > diagnosis.path.descent.step:
        yield Remedy("Leave out the warm-up", {"warmup": 0})
    if stalled and diagnosis.rate_died:
        yield Remedy("Use a constant rate", CONSTANT)
    if stalled and diagnosis.plan.average_from != NEVER:
        yield Remedy("Stop averaging", {"average_from": None})
    if stalled and diagnosis.plan.clip:
        yield Remedy("Stop clipping", {"clip": None})
    if not stalled and not problem.has_floor:
        # The automatic rate is timid where a typed surface's minimum is far away.
        for less in (4, 20):
            lower = {"learning_rate": rounded(diagnosis.plan.rate / less)}
            yield Remedy("Use α = {learning_rate:g}", AUTOMATIC_RATE | lower)
    afresh = AUTOMATIC_RATE | (CONSTANT if stalled else {})
    scaled = {"standardize": True, "centre_before_powers": True}
    if problem.is_badly_scaled:
        yield Remedy("Standardize the features", afresh, scaled)
    elif stalled and problem.has_alike_powers:
        yield Remedy("Centre x before taking its powers", afresh, scaled)
    if not stalled:
        yield Remedy("Use α = {learning_rate:g}", afresh)
        return
    tight = min(rounded(diagnosis.plan.tolerance / 1_000, 1), diagnosis.setup.defaults.tolerance())
    yield Remedy("Use a tolerance of {tolerance:g}", {"tolerance": tight})
    if problem.model.is_linear or diagnosis.has_risen or diagnosis.is_still_falling:
        both = "Use α = {learning_rate:g} and a tolerance of {tolerance:g}"
        yield Remedy(both, afresh | {"tolerance": tight})


def helps(before: Diagnosis, after: Diagnosis) -> bool:
    if not is_sound(after) or after.status == "stalled" or after.trouble == Trouble.ZEROED:
        return False
    if before.trouble == Trouble.HOLE and not before.problem.rows:
        # Otherwise it may only be slower to get there.
        return after.settled or not after.is_still_falling
    if before.status == "diverged" or before.trouble == Trouble.ZEROED or not after.trouble:
        return True
    return after.excess < before.excess / 2


def _as_fix(remedy: Remedy, other: Setup, olds: tuple[Optimizer, ...]) -> Fix:
    """The fields that give the run that was tried, from the request and from its echo alike."""
    new, before = other.optimizer(0).model_dump(), [old.model_dump() for old in olds]
    fields = {name: value for name, value in new.items() if any(b[name] != value for b in before)}
    fields.pop("label", None)
    # Stating a rate would change the default of `standardize`.
    kept = {"standardize", "centre_before_powers"} if other.problem.standardized else set()
    label = remedy.label.format(**new)
    if (damping := new["rule"].get("damping")) and new["rule"] != before[1]["rule"]:
        label += f", with a damping of {damping:g}"
    return Fix(label, fields, other.experiment.model_dump(include=kept | set(remedy.experiment)))
