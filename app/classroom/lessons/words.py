"""A lesson's words with their placeholders filled in. They are kept, since a class asks at once."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cachetools import LRUCache

from app.classroom.lessons.facts import Facts
from app.classroom.lessons.file import Lesson, Question
from app.classroom.lessons.placeholders import Placeholder, filled, placeholders
from app.experiments.lab import Lab
from app.experiments.runner import Job

_kept: LRUCache[bytes, dict[Placeholder, float]] = LRUCache(500)
_keeping = threading.Lock()


@dataclass
class Asked:
    setting: str
    question: Question | None


@dataclass
class Answered:
    explanation: str
    table: list[list[str]]


def _filler(
    lab: Lab, lesson: Lesson, texts: Iterable[tuple[str, str]]
) -> Job[Callable[[str], str]]:
    """Looks up every placeholder in the texts, and returns a function that fills any of them."""
    with _keeping:
        values = _kept.setdefault(hashlib.sha256(lesson.model_dump_json().encode()).digest(), {})
    facts = Facts(lab, lesson)
    for field, text in texts:
        for found in placeholders(text):
            if found not in values:
                values.setdefault(found, (yield from facts.look_up(found, field)))
    return lambda text: filled(text, values.__getitem__)


def asked(lab: Lab, lesson: Lesson) -> Job[Asked]:
    fill = yield from _filler(lab, lesson, lesson.asked())
    if question := lesson.question:
        texts = {"text": fill(question.text), "choices": list(map(fill, question.choices))}
        question = question.model_copy(update=texts)
    return Asked(fill(lesson.setting), question)


def answered(lab: Lab, lesson: Lesson) -> Job[Answered]:
    fill = yield from _filler(lab, lesson, lesson.answered())
    return Answered(fill(lesson.explanation), [list(map(fill, row)) for row in lesson.table])
