"""The answers that the overlays of a view ask for, about one run. Those that are off have none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from descent_lab.analysis import basins, cloud, curves, penalty, slopes, steps, sweep, uphill, views
from descent_lab.bounds import limit
from descent_lab.experiment.given import GivenPlan
from descent_lab.experiment.results import Result
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import Job
from descent_lab.recording import ground
from descent_lab.recording.answers import WORK_PER_NUMBER, Answer, answer, first_and_last, shortened
from descent_lab.recording.view import View

Question = tuple[str, dict[str, Any], Job[Any]]
SEEDS, VALLEY_SIDE, FAN_ROWS = 200, 21, 200
COSTLY = ("field", "optima", "curvature", "uphill", "basins", "cloud", "sweep", "valley", "fan")
WINDOWED = ("field", "penalty", "basins", "valley", "batch-curve")


@dataclass
class Overlays:
    setup: Setup
    result: Result
    view: View
    plane: views.Plane
    window: ground.Window
    numbers: int  # The room for one overlay that changes from step to step.

    def answers(self) -> Job[list[Answer]]:
        found = []
        for name, request, job in self._questions():
            held = yield from answer(name, request, job)
            found.append(replace(held, window=self.window.ranges if name in WINDOWED else None))
        return found

    def _questions(self) -> Iterator[Question]:
        setup, shows = self.setup, self.view.shows
        if shows("field"):
            for times in (2, 8):
                yield "field", {}, _field(setup, self._grid(times, 41))
        if shows("penalty"):
            yield "penalty", {}, penalty.touching(setup, self._grid(8, 2))
        if shows("optima"):
            yield "optima", {}, penalty.optima(setup, None)
        is_even = setup.experiment.model.kind == "linear" and setup.experiment.cost != "huber"
        if shows("curvature") and is_even:
            yield "curvature", {}, _at_once(slopes.curvature, setup, None, self.plane)
        for n in range(len(self.result.paths)):
            if self._has_rule(n):
                yield from self._of_a_path(n)
            yield from self._along_a_path(n, shows("curvature") and not is_even)

    def _has_rule(self, n: int) -> bool:
        return not isinstance(self.setup.plans[n], GivenPlan)

    def _of_a_path(self, n: int) -> Iterator[Question]:
        setup, shows, whose = self.setup, self.view.shows, {"optimizer": n}
        if shows("uphill"):
            yield "uphill", whose, uphill.uphill(setup, n, self.plane)
        if shows("basins"):
            yield "basins", whose, basins.basins(setup, n, self._grid(2, 161))
        if shows("cloud"):
            asked = self.view.overlays["cloud"]
            seeds = min(asked, limit("CLOUD_SEEDS")) if type(asked) is int and asked > 0 else SEEDS
            frames = int(np.clip(self.numbers / seeds, 20, 300))
            job = cloud.cloud(setup, n, seeds, frames, self.plane)
            yield "cloud", whose | {"seeds": seeds}, job
        if shows("sweep"):
            chosen = self.view.overlays["sweep"]
            axes = chosen if isinstance(chosen, dict) else {}
            x, y = (str(axes[name]) if name in axes else None for name in "xy")
            yield "sweep", whose, sweep.sweep(setup, n, (x, y), {}, None)

    def _along_a_path(self, n: int, curvature: bool) -> Iterator[Question]:
        setup, shows, path = self.setup, self.view.shows, self.result.paths[n]
        problem, budget = setup.problem, setup.budget(setup.plans[n])
        size, has_examples = problem.model.size, problem.rows and self._has_rule(n)
        has_batches = has_examples and not budget.reads_everything
        read = budget.batch_rows * (5 + problem.model.effort)

        def some(count: int, numbers: int, effort: float) -> list[int]:
            return first_and_last(count, int(self.numbers / max(numbers, effort / WORK_PER_NUMBER)))

        def points(numbers: int, effort: float) -> Iterator[tuple[int, list[float]]]:
            for k in some(len(path.trace.step), numbers + size, effort):
                if (np.abs(theta := path.trace.theta[k]) < 1e30).all():
                    yield min(int(path.trace.step[k]) + 1, budget.steps), theta.tolist()

        if shows("valley") and has_batches and size > 1:
            for k in some(path.steps, VALLEY_SIDE**2, VALLEY_SIDE**2 * read):
                job = _valley(setup, n, k + 1, self._grid(3, VALLEY_SIDE))
                yield "valley", {"optimizer": n, "step": k + 1}, job
        if shows("examples") and has_batches and size == 1:
            at = ground.along(replace(self.window, to_scale=False), 81)
            for k in some(path.steps, 3 * len(at), 3 * len(at) * read):
                made = ground.with_theta(curves.batch_curve(setup, at.tolist(), n, k + 1), at)
                yield "batch-curve", {"optimizer": n, "step": k + 1}, made
        if shows("fan") and has_examples:
            for step, theta in points(2 * min(problem.rows, FAN_ROWS), 3 * problem.point_effort):
                asked = {"optimizer": n, "step": step, "theta": theta}
                yield "fan", asked, _at_once(self._fan, n, step, theta)
        if curvature:
            for _, theta in points(10 + size**2, 3 * size * problem.point_effort):
                at_theta = _at_once(slopes.curvature, setup, theta, self.plane)
                yield "curvature", {"theta": theta}, at_theta

    def _fan(self, optimizer: int, step: int, theta: list[float]) -> slopes.Fan:
        rate = steps.rate_at(self.setup, optimizer, step)
        fan = slopes.fan(self.setup, theta, rate, FAN_ROWS, self.plane)
        return replace(fan, steps=shortened(fan.steps))

    def _grid(self, times: float, size: int) -> slopes.Window:
        return *self.window.times(times), size, self.plane


def _at_once(function: Callable[..., Any], *arguments: Any) -> Job[Any]:
    yield None
    return function(*arguments)


def _field(setup: Setup, window: slopes.Window) -> Job[slopes.Slopes]:
    made = yield from slopes.field(setup, window)
    with np.errstate(over="ignore"):
        return replace(made, downhill=made.downhill.astype(np.float32))


def _valley(setup: Setup, optimizer: int, step: int, window: slopes.Window) -> Job[views.Grid]:
    made = yield from slopes.valley(setup, optimizer, step, window)
    return replace(made, z=shortened(made.z))
