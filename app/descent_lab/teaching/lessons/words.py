"""A lesson's words with their placeholders filled in. A class that asks at once shares the work."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from weakref import WeakValueDictionary

from cachetools import LRUCache

from descent_lab.jobs import Job
from descent_lab.lab import Lab
from descent_lab.teaching.challenges.brief import brief
from descent_lab.teaching.lessons.facts import Facts
from descent_lab.teaching.lessons.file import Lesson, Question
from descent_lab.teaching.lessons.placeholders import Placeholder, filled, placeholders

Texts = Iterable[tuple[str, str]]  # Each after the name of its field.
Wanted = list[tuple[str, Placeholder]]
Values = dict[Placeholder, float]


@dataclass
class Asked:
    title: str
    setting: str
    question: Question | None


@dataclass
class Answered:
    explanation: str
    table: list[list[str]]


class SharedJob:
    """Everyone who waits for it does its next slice, so it goes on as long as anyone stays."""

    def __init__(self, job: Job[Values]) -> None:
        self._job = job
        self._turn = threading.Lock()
        self._outcome: Future[Values] = Future()
        self._yielded: object = None

    def join(self) -> Job[Values]:
        """It yields what the job does, so that the host sees what that needs or waits for."""
        while not self._advance():
            yield self._yielded
        return self._outcome.result()

    def _advance(self) -> bool:
        with self._turn:
            is_waiting = isinstance(self._yielded, Future) and not self._yielded.done()
            try:
                if not (is_waiting or self._outcome.done()):
                    self._yielded = next(self._job)
            except StopIteration as end:
                self._outcome.set_result(end.value)
            except Exception as error:
                self._outcome.set_exception(error)
        return self._outcome.done()


_kept: LRUCache[bytes, Values] = LRUCache(1_000)
_under_way: WeakValueDictionary[bytes, SharedJob] = WeakValueDictionary()
_keeping = threading.Lock()


def _look_up(facts: Facts, wanted: Wanted) -> Job[Values]:
    values = {}
    for field, found in wanted:
        values[found] = yield from facts.look_up(found, field)
    return values


def _filler(lab: Lab, lesson: Lesson, texts: Texts) -> Job[Callable[[str], str]]:
    """Looks up every placeholder in the texts, and returns a function that fills any of them."""
    wanted = [(field, p) for field, text in texts for p in placeholders(lesson.template(text))]
    # The words around them are no part of the key, so typing in the editor runs nothing again.
    runs = lesson.model_dump_json(include={"experiment", "before", "scikit_learn"})
    key = hashlib.sha256(f"{runs}{wanted}".encode()).digest()
    with _keeping:
        if (values := _kept.get(key)) is None:
            job = _under_way.setdefault(key, SharedJob(_look_up(Facts(lab, lesson), wanted)))
    if values is None:
        values = yield from job.join()
        with _keeping:
            _kept[key] = values
    return lambda text: filled(lesson.template(text), values.__getitem__)


def asked(lab: Lab, lesson: Lesson) -> Job[Asked]:
    fill = yield from _filler(lab, lesson, lesson.asked())
    if question := lesson.question:
        texts = {"text": fill(question.text), "choices": list(map(fill, question.choices))}
        question = question.model_copy(update=texts)
    elif challenge := lesson.as_challenge():
        question = Question(text=(yield from brief(lab, challenge)).task)
    return Asked(lesson.shown_title(), fill(lesson.setting), question)


def answered(lab: Lab, lesson: Lesson) -> Job[Answered]:
    fill = yield from _filler(lab, lesson, lesson.answered())
    return Answered(fill(lesson.explanation), [list(map(fill, row)) for row in lesson.table])
