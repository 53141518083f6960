"""A path's explained steps: as many of the first as there is room for, and the last."""

import numpy as np

from descent_lab.analysis import steps
from descent_lab.errors import Refusal
from descent_lab.experiment.results import PathResult
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.recording.answers import WORK_PER_NUMBER, Answer, encoded

LEAST = 5
REPLAY_WORK = 2_000_000_000  # The last step is left out if the way there takes longer.


def explained(setup: Setup, optimizer: int, path: PathResult, numbers: int) -> Job[list[Answer]]:
    try:
        found = yield from _steps(setup, optimizer, path, numbers)
    except Refusal as refusal:
        return [Answer("steps", {"optimizer": optimizer}, error=refusal.as_json())]
    return [Answer("steps", {"optimizer": optimizer}, encoded(found))]


def _steps(setup: Setup, optimizer: int, path: PathResult, numbers: int) -> Job[steps.Steps]:
    found = yield from steps.explain(setup, optimizer, 1, 1)
    if not found.steps:
        return found
    problem, plan, batch = setup.problem, setup.plans[optimizer], found.steps[0].batch
    size = 10 + 6 * problem.model.size + (3 * (batch.x.size + len(batch.y)) if batch else 0)
    effort = 3 * problem.step_effort(plan) + 2 * problem.point_effort
    most = min(path.steps, max(LEAST, int(numbers / max(size, effort / WORK_PER_NUMBER))))
    while (done := len(found.steps)) < most:
        found.steps += (yield from steps.explain(setup, optimizer, done + 1, most - done)).steps
    if most < path.steps <= REPLAY_WORK / problem.step_effort(plan):
        found.steps += (yield from steps.explain(setup, optimizer, path.steps, 1)).steps
    _check(found.steps, path)
    return found


def _check(made: list[steps.Step], path: PathResult) -> None:
    """A user's function may be random, or have changed since. Its replay is then another path."""
    places = {int(step): k for k, step in enumerate(path.trace.step)}
    again = [step.theta for step in made if step.step in places]
    kept = [path.trace.theta[places[step.step]] for step in made if step.step in places]
    if not np.allclose(again, kept, 1e-6, 1e-9, equal_nan=True):
        raise Refusal("", "This path comes out differently each time, so it cannot be replayed.")
