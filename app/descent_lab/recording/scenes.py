"""Records a scene or a lesson. Each function is a job, and `encode` makes JSON of what it gives."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from descent_lab.analysis import learning, theory
from descent_lab.analysis.budgets import OVERLAY_WORK
from descent_lab.analysis.frames import frame
from descent_lab.analysis.run_messages import replayed
from descent_lab.analysis.views import Plane
from descent_lab.bounds import need
from descent_lab.catalog import catalog
from descent_lab.encoding import encode, fragment
from descent_lab.errors import Refusal
from descent_lab.experiment.references import own_parts
from descent_lab.experiment.results import Result
from descent_lab.experiment.run import run
from descent_lab.experiment.setup import Setup, build_problem
from descent_lab.experiment.spec import Experiment, InlineData, Optimizer, TableData
from descent_lab.experiment.validation import validate
from descent_lab.jobs import Job, Needs
from descent_lab.lab import Lab
from descent_lab.recording import fits, ground
from descent_lab.recording.answers import Answer, RecordedRun, Recording, Sheet, answer, encoded
from descent_lab.recording.explained import explained
from descent_lab.recording.overlays import COSTLY, Overlays
from descent_lab.recording.slider import Slider, stops_of
from descent_lab.recording.view import View
from descent_lab.tables import built_in
from descent_lab.teaching.challenges.brief import brief
from descent_lab.teaching.lessons import words
from descent_lab.teaching.lessons.file import Lesson

NUMBERS = 120_000  # The room for whatever changes from step to step, shared by all the paths.
MEMORY = 64 << 20  # For all but the traces.
RUNS_OF_WORK = 3  # A server allows it the work of so many of its largest runs.
GHOSTS, THEORIES = 3, 12  # The most pinned runs, and changes of rate, that are recorded.
OTHER_COSTS = ("half_mse", "huber", "absolute")
ONE_STEP = {"batch_size": 1, "order": "as_given", "learning_rate": 1e-30, "steps": 1}

Run = tuple[Setup, Result]


def record_scene(lab: Lab, scene: dict[str, Any], numbers: int = NUMBERS) -> Job[Recording]:
    """For a page that can also run things, and states the scene as it is here."""
    draft, stated = Draft(lab, numbers=numbers), scene.get("experiment", {})
    setup = yield from lab.setup(validate(Experiment, stated))
    yield from draft.add([(yield from draft.finished(setup))], [scene.get("view", {})], stated)
    return draft.recording


def record_lesson(
    lab: Lab, lesson: Lesson, for_file: bool = False, numbers: int = NUMBERS
) -> Job[Recording]:
    """Its words, and the scene of each phase."""
    draft, stated = Draft(lab, for_file, numbers), lesson.as_json()
    opening = stated["experiment"] | (stated["before"] or {})
    setups = {}
    for name, experiment in lesson.experiments().items():
        setups[name] = yield from lab.setup(experiment)
        runs = [(yield from draft.finished(setups[name]))]
        if name == "before":
            yield from draft.add(runs, [lesson.view], opening)
        else:
            yield from draft.add(runs, [lesson.view, lesson.view | lesson.reveal], stated[name])
    recording = draft.recording
    if for_file:  # A challenge needs runs, so its task stays as a question to think about.
        stated |= {name: draft.shown(setup.experiment) for name, setup in setups.items()}
        stated |= {name: draft.shown_view(stated[name]) for name in ("view", "reveal")}
        recording.lesson = stated = stated | {"challenge": None, "course": "This file"}
        recording.title = lesson.topic or "A lesson"  # Its own title would give the answer away.
    elif challenge := lesson.as_challenge():
        played = stated["challenge"] | {"experiment": opening}
        recording.answers.append(
            Answer("challenge/brief", played, (yield from brief(lab, challenge)))
        )
    for name, job in (("question", words.asked), ("answer", words.answered)):
        recording.answers.append(Answer(f"lessons/{name}", stated, (yield from job(lab, lesson))))
    return recording


def record_for_file(
    setup: Setup,
    view: dict[str, Any],
    slider: Slider | None = None,
    result: Result | None = None,
    lab: Lab | None = None,
) -> Job[Recording]:
    """A `result` that is given is shown as it is. Pinned runs need the `lab`."""
    draft, stops = Draft(lab, for_file=True), slider and stops_of(setup, slider)
    runs = [(setup, result) if result else (yield from draft.finished(setup))]
    for other in stops.setups.values() if stops else ():
        if other is not setup:
            runs.append((yield from draft.finished(other)))
    yield from draft.add(runs, [view])
    recording = draft.recording
    recording.scene = {"experiment": draft.shown(setup.experiment)}
    recording.scene["view"] = draft.shown_view(view)
    labels = [str(optimizer.label) for optimizer in setup.optimizers]
    recording.title = (" against " if len(labels) == 2 else ", ").join(labels)
    if slider and stops:
        made = [(value, each.optimizers[stops.optimizer]) for value, each in stops.setups.items()]
        recording.slider = {"optimizer": stops.optimizer, "setting": slider.setting, "stops": made}
    return recording


def has_own_table(experiment: Experiment) -> bool:
    data = experiment.data
    return isinstance(data, TableData) and data.id not in built_in.TITLES


class Draft:
    """A recording being made. One for a file holds only the rows on show, and names no table."""

    def __init__(self, lab: Lab | None, for_file: bool = False, numbers: int = NUMBERS) -> None:
        self.numbers = numbers
        self.lab, self.for_file, self.recording = lab, for_file, Recording()
        self._hidden: list[Any] = []
        self._ghosts: list[tuple[Any, Any]] = []  # Each as the view has it, and as it is shown.
        self._work, self._memory = 0.0, 0

    def finished(self, setup: Setup) -> Job[Run]:
        self._spend(setup.effort, "experiment")
        self._memory += setup.memory - setup.problem.nbytes
        yield Needs(setup.problem.nbytes + self._memory + MEMORY)
        return setup, (yield from run(setup))

    def _spend(self, work: float, field: str) -> None:
        self._work += work
        message = "This is {times:.2g} times the work that one recording may do. Ask for less."
        need("WORK", self._work / RUNS_OF_WORK, field, message)

    def shown(self, experiment: Experiment) -> Experiment:
        """In a file, a reference takes the place of the user's own data."""
        data = experiment.data
        if not (self.for_file and (has_own_table(experiment) or isinstance(data, InlineData))):
            return experiment
        if data not in self._hidden:
            self._hidden.append(data)
        reference = {"kind": "own", "ref": str(self._hidden.index(data))}
        return experiment.model_copy(update={"data": reference})

    def shown_view(self, view: dict[str, Any]) -> dict[str, Any]:
        """Without what needs new runs, and with only the pinned runs that were recorded."""
        try:
            encode([[[view]]])  # As deep as it will lie.
        except TypeError:
            raise Refusal("view", "It is nested too deeply, or holds too large a number.") from None
        kept = {n: v for n, v in view.items() if n not in ("challenge", "entry", "controls")}
        if "ghosts" in (overlays := View(view).overlays):
            pinned = _ghosts_in(View(view))
            ghosts = [shown for stated, shown in self._ghosts if stated in pinned]
            kept["overlays"] = overlays | {"ghosts": ghosts or None}
        return kept

    def add(self, runs: Sequence[Run], stated: Sequence[Any], asked: Any = None) -> Job[None]:
        """Runs of one problem, in each of some views. All are drawn in the first one's frame."""
        setup, sheets, views = runs[0][0], self.recording.sheets, [*map(View, stated)]
        overlays = sum(view.shows(name) for view in views for name in COSTLY)
        self._spend(overlays * len(runs) * len(setup.plans) * OVERLAY_WORK, "view.overlays")
        if not self.recording.answers:
            own = own_parts(setup.experiment).values()
            self.recording.answers.append(Answer("catalog", None, encoded(catalog(0, own))))
        first = self._add_run(*runs[0], [] if self.for_file else [asked])
        ids = [first]
        for other in runs[1:]:
            ids.append(self._add_run(*other, [], framed_as=first))
            yield None
        # The scene's own run has the whole room, and a slider's others share as much again.
        rooms = [self.numbers, *[self.numbers // len(runs)] * (len(runs) - 1)]
        sheets.append(Sheet(ids, (yield from fits.fits(setup))))
        for id, each, room in zip(ids, runs, rooms, strict=True):
            yield from self._add_details(id, *each, views, room)
        for n, view in enumerate(views):
            yield from self._add_ghosts(view)
            if all(_ground_of(view) != _ground_of(earlier) for earlier in views[:n]):
                yield from self._add_view(runs, ids, rooms, view, views[:n])

    def _add_run(
        self, setup: Setup, result: Result, asked: list[Any], framed_as: int | None = None
    ) -> int:
        runs, shown = self.recording.runs, copy(setup)
        shown.experiment = self.shown(setup.experiment)
        messages = [fragment(text) for text in replayed(shown, result)]
        runs.append(RecordedRun([shown.experiment, *asked], messages, framed_as))
        return len(runs) - 1

    def _add_details(
        self, id: int, setup: Setup, result: Result, views: list[View], room: int
    ) -> Job[None]:
        """What is the same in any plane."""
        found, each = list[Answer](), room // len(result.paths)
        is_read = any(view.shows("step", "valley", "parts", "algorithms") for view in views)
        for n, path in enumerate(result.paths):
            found += yield from explained(setup, n, path, each if is_read else each // 10)
            found += yield from fits.predictions(setup, path.trace.theta, 2 * each)
        ours = [n for n, asked in enumerate(setup.optimizers) if isinstance(asked, Optimizer)]
        if ours and any(view.fields.get("curve") == "learning" for view in views):
            job = learning.learning_curve(setup, ours[0], 15)
            found.append((yield from answer("learning_curve", {}, job)))
        self.recording.sheets.append(Sheet([id], found))
        for columns in dict.fromkeys(tuple(view.columns(setup.problem)) for view in views):
            yield from self._add_columns(setup, [*columns])
        if any(view.shows("wander") for view in views):
            yield from self._add_theory(setup)
        yield from self._add_other_costs(setup)

    def _add_view(
        self, runs: Sequence[Run], ids: list[int], rooms: list[int], view: View, earlier: list[View]
    ) -> Job[None]:
        (setup, result), sheets = runs[0], self.recording.sheets
        problem, axes = setup.problem, view.axes(setup.problem)
        drawn = frame(setup, [(p.trace.theta, p.status) for p in result.paths], axes or "principal")
        plane = Plane.model_construct(origin=drawn.plane.origin, u=drawn.plane.u, v=drawn.plane.v)
        sheets.append(Sheet(ids, [Answer("frame", {"axes": axes or "principal"}, drawn)]))
        windows = [ground.Window(*view.limits)] if view.limits else []
        windows.append(ground.Window(drawn.x, drawn.y, drawn.to_scale))
        # An earlier view of this plane has recorded the frame's window, and that of its own limits.
        recorded = [other.limits for other in earlier if other.axes(problem) == axes]
        missing = windows
        if recorded:
            missing = [] if view.limits in recorded else windows[:1]
        visited = [path.trace.theta for _, made in runs for path in made.paths]
        for window in missing:
            if problem.model.size == 1:
                sheets.append(Sheet(ids, (yield from ground.curve(setup, window, visited))))
            else:
                sheets.append(Sheet(ids, (yield from ground.surfaces(setup, plane, window)), plane))
        for id, each, room in zip(ids, runs, rooms, strict=True):
            overlays = Overlays(*each, view, plane, windows[0], room)
            sheets.append(Sheet([id], (yield from overlays.answers()), plane))

    def _add_columns(self, setup: Setup, record: list[str]) -> Job[None]:
        if not record:
            return
        experiment = setup.experiment.model_copy(update={"record": record})
        try:
            self._add_run(*(yield from self.finished(Setup(experiment, setup.problem))), [])
        except Refusal as refusal:
            self.recording.answers.append(
                Answer("stream", self.shown(experiment), None, refusal.as_json())
            )

    def _add_theory(self, setup: Setup) -> Job[None]:
        """It changes with each change of rate that the playhead passes."""
        ours = [each for each in setup.optimizers if isinstance(each, Optimizer)]
        changes = sorted({0, *(change.step for each in ours for change in each.rate_changes)})
        for step in dict.fromkeys([*changes[:THEORIES], changes[-1]]):
            so_far = [_up_to(each, step) for each in setup.optimizers]
            experiment = setup.experiment.model_copy(update={"optimizers": so_far})
            job = theory.theory(Setup(experiment, setup.problem))
            asked = {"experiment": self.shown(experiment)}
            self.recording.answers.append((yield from answer("theory", asked, job)))

    def _add_other_costs(self, setup: Setup) -> Job[None]:
        """The data panel draws the best line under each, to show what outliers do."""
        problem, experiment = setup.problem, setup.experiment
        is_line = problem.optimum and len(problem.description.x_names) == 1
        if experiment.cost not in OTHER_COSTS[1:] or not is_line or problem.description.streamed:
            return
        for cost in (other for other in OTHER_COSTS if other != experiment.cost):
            asked = dict(self.shown(experiment)) | {"cost": cost, "optimizers": [ONE_STEP]}
            if all(held.request != asked for held in self.recording.answers):
                job = _optimum(experiment.model_copy(update={"cost": cost}), setup)
                self.recording.answers.append((yield from answer("runs", asked, job)))

    def _add_ghosts(self, view: View) -> Job[None]:
        for stated in _ghosts_in(view):
            if not self.lab or any(stated == known for known, _ in self._ghosts):
                continue
            try:
                setup = yield from self.lab.setup(validate(Experiment, stated))
            except Refusal:
                continue
            _, result = yield from self.finished(setup)
            shown = self.shown(result.experiment)
            self._ghosts.append((stated, shown if self.for_file else stated))
            made = encoded(replace(result, experiment=shown))
            self.recording.answers.append(Answer("runs", self._ghosts[-1][1], made))


def _ghosts_in(view: View) -> list[Any]:
    ghosts = view.overlays.get("ghosts")
    return ghosts[-GHOSTS:] if isinstance(ghosts, list) else []


def _ground_of(view: View) -> list[Any]:
    return [view.fields.get(name) for name in ("axes", "limits", "overlays")]


def _up_to(optimizer: Any, step: int) -> Any:
    if not isinstance(optimizer, Optimizer):
        return optimizer
    changes = [change for change in optimizer.rate_changes if change.step <= step]
    return optimizer.model_copy(update={"rate_changes": changes})


def _optimum(experiment: Experiment, like: Setup) -> Job[dict[str, Any]]:
    problem = yield from build_problem(experiment, like.problem.with_data().data.source)
    return {"optimum": problem.optimum}
