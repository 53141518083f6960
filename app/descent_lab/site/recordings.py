"""What plays before Python has loaded, and what a browser cannot run at all."""

import json
import zlib
from pathlib import Path
from typing import Any

from descent_lab.bounds import HOST_LIMITS
from descent_lab.encoding import encode
from descent_lab.engine.compiled.store import has_numba
from descent_lab.errors import Refusal
from descent_lab.jobs import complete
from descent_lab.lab import Lab
from descent_lab.operations import Host, call
from descent_lab.recording.answers import Answer
from descent_lab.recording.fits import ROWS
from descent_lab.recording.scenes import has_own_table, record_lesson, record_scene
from descent_lab.site.archives import Files
from descent_lab.site.cache import Cache
from descent_lab.site.downloads import Say
from descent_lab.site.limits import LIMITS, TABLE_MB, BrowserLab
from descent_lab.tables import TableStore
from descent_lab.teaching.lessons.file import Lesson
from descent_lab.teaching.lessons.shelf import shelf

# The page's FIRST_SCENE. A test fails if the page has to wait for Python to show it.
OPENING = {
    "experiment": {
        "data": {"kind": "synthetic"},
        "start": [-2.6, -0.9],
        "standardize": False,
        "optimizers": [
            {"label": "Batch", "batch_size": "all", "learning_rate": 0.08, "steps": 600},
            {"label": "SGD", "batch_size": 1, "learning_rate": 0.08, "steps": 600},
        ],
    },
    "view": {"cost_against": "examples"},
}
FEW_NUMBERS = 8_000  # Of what changes from step to step. Python soon takes over.
LISTS = ("catalog", "lessons", "lessons/faults", "gallery")
WORDS = ("lessons/question", "lessons/answer", "challenge/brief")


def checked_lessons(folder: Path | None) -> list[Lesson]:
    if folder and not folder.is_dir():
        raise Refusal("--lessons", f"{folder} is not a folder.")
    found = shelf(folder)
    for fault in found.faults:
        raise Refusal(", ".join(filter(None, [fault.file, fault.field])), fault.message)
    return found.lessons


def record(store: TableStore, folder: Path | None, cache: Cache, say: Say) -> tuple[Files, Files]:
    """The pieces that the site needs, and those that only save waiting for Python."""
    limited = HOST_LIMITS.set(LIMITS)
    try:
        return _record(store, folder, cache, say)
    finally:
        HOST_LIMITS.reset(limited)


def _record(store: TableStore, folder: Path | None, cache: Cache, say: Say) -> tuple[Files, Files]:
    # Without Numba this machine is no faster than a browser, and a race would take hours.
    lab = Lab(store) if has_numba() else BrowserLab(store)
    opening = json.loads(cache.get(b"opening", _opening, lab))
    host = Host(lab, folder, TABLE_MB)
    opening["answers"] = [Answer(name, None, call(host, name)) for name in LISTS]
    needed: Files = {}
    optional: Files = {}
    lessons, built_in = checked_lessons(folder), len(shelf().lessons)
    for number, lesson in enumerate(lessons, 1):
        say(f"Recording lesson {number} of {len(lessons)}: {lesson.id}")
        try:
            recording = json.loads(cache.get(encode(lesson.as_json()), _lesson, lab, store, lesson))
        except Refusal as refusal:
            if number > built_in:
                raise Refusal(f"The lesson {lesson.id} cannot be recorded", str(refusal)) from None
            say(f"The lesson {lesson.id} cannot be recorded on this machine, and will not play.")
            continue
        if _has_own_table(lesson):
            say(f"The site will show up to {ROWS} rows of the table in the lesson {lesson.id}.")
        # Some words need scikit-learn, and all are short, so every visitor gets them.
        answers = recording["answers"]
        opening["answers"] += [held for held in answers if held["name"] in WORDS]
        recording["answers"] = [a for a in answers if a["name"] not in (*WORDS, *LISTS)]
        pieces = optional if recording.pop("runs_in_browser") else needed
        pieces[f"lesson {lesson.id}"] = _packed(recording)
    return needed | {"opening": _packed(opening)}, optional


def _opening(lab: Lab) -> bytes:
    return encode(complete(record_scene(lab, OPENING, numbers=FEW_NUMBERS)))


def _lesson(lab: Lab, store: TableStore, lesson: Lesson) -> bytes:
    runs = _runs_in_browser(store, lesson)
    job = record_lesson(lab, lesson, numbers=FEW_NUMBERS) if runs else record_lesson(lab, lesson)
    return encode(vars(complete(job)) | {"runs_in_browser": runs})


def _runs_in_browser(store: TableStore, lesson: Lesson) -> bool:
    try:
        for experiment in lesson.experiments().values():
            complete(BrowserLab(store).setup(experiment))
    except Refusal:
        return False
    return not _has_own_table(lesson)


def _has_own_table(lesson: Lesson) -> bool:
    return any(map(has_own_table, lesson.experiments().values()))


def _packed(recording: Any) -> bytes:
    return zlib.compress(encode(recording))
