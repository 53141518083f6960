"""The placeholders that a lesson can use, with names for an editor to list them by."""

from dataclasses import dataclass

from descent_lab.analysis.frames import LOWERED
from descent_lab.experiment.given import GivenPlan
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.lab import Lab
from descent_lab.teaching.lessons import quantities
from descent_lab.teaching.lessons.facts import given_standing
from descent_lab.teaching.lessons.file import Lesson
from descent_lab.teaching.lessons.quantities import Readers, Standing

MOST_PARAMETERS = 6  # The others can be typed.
# Any other goes by its own name.
TITLES = {
    "cost": "Cost J",
    "held_out_cost": "Held-out cost",
    "times_minimum": "J as a multiple of J*",
    "percent_above": "Percent above J*",
    "distance": "Distance from the minimum",
    "accuracy": "Accuracy in percent",
    "held_out_accuracy": "Held-out accuracy in percent",
    "gradient_norm": "Gradient’s norm",
    "best_step": "Step of the lowest held-out cost",
    "best_held_out_cost": "Lowest held-out cost",
    "steps": "Steps made",
    "examples": "Examples read",
    "passes": "Passes made",
    "uphill": "Steps on which J rose",
    "rate": "Learning rate α",
    "beta": "β",
    "clip": "Clipping norm",
    "warmup": "Warm-up steps",
    "batch": "Examples per step",
    "budget": "Steps allowed",
    "penalty": "Strength λ",
}


@dataclass
class Quantity:
    name: str
    title: str
    moves: bool  # It can be asked for “after N steps”.


@dataclass
class Subject:
    name: str
    title: str
    quantities: list[Quantity]


def subjects(lab: Lab, lesson: Lesson) -> Job[list[Subject]]:
    found = []
    for name, experiment in lesson.experiments().items():
        setup, before = (yield from lab.setup(experiment)), name == "before"
        for subject in _of_one_run(lesson, setup, before):
            if before:
                subject.name, subject.title = f"before.{subject.name}", f"{subject.title}, before"
            found.append(subject)
    return found


def _of_one_run(lesson: Lesson, setup: Setup, before: bool) -> list[Subject]:
    found = []
    start = Standing(setup, setup.start, setup.plans[0], 0, setup.start[None])
    of_a_fit = _having_values(quantities.OF_A_FIT, start)
    moving = [*of_a_fit, *_having_values(quantities.OF_PROGRESS, start)]
    for index, (optimizer, plan) in enumerate(zip(setup.optimizers, setup.plans, strict=True)):
        label = optimizer.label or ""
        # A label outlasts a change of order, but not every label can stand in a placeholder.
        is_plain = label.replace("-", "").isalnum() and label not in quantities.SUBJECTS
        names = [label, str(index + 1)] if is_plain else [str(index + 1)]
        names = [name for name in names if lesson.optimizer_index(name, before) == index]
        if isinstance(plan, GivenPlan):
            known = _having_values(quantities.OF_PROGRESS, given_standing(setup, plan, plan.steps))
            listed = _listed(setup, [*of_a_fit, *known], moves=True)
        else:
            listed = _listed(setup, moving, moves=True)
            listed += _listed(setup, _having_values(quantities.OF_A_PLAN, plan))
        if names:  # Another's label may be the number of its place.
            found.append(Subject(names[0], label, listed))
    if setup.problem.optimum:
        found.append(Subject("exact", "The minimum", _listed(setup, of_a_fit)))
    of_the_scene = _having_values(quantities.OF_THE_EXPERIMENT, setup)
    return [*found, Subject("experiment", "The scene", _listed(setup, of_the_scene))]


def _having_values(readers: Readers, subject: object) -> list[str]:
    return [name for name, read in readers.items() if read(subject) is not None]


def _listed(setup: Setup, names: list[str], moves: bool = False) -> list[Quantity]:
    titles = {name: TITLES.get(name, name.replace("_", " ").capitalize()) for name in names}
    if titles.pop("theta", None):
        indices = range(min(setup.problem.model.size, MOST_PARAMETERS))
        titles |= {f"theta{n}": f"θ{n}".translate(LOWERED) for n in indices}
    return [Quantity(name, title, moves) for name, title in titles.items()]
