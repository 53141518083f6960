"""The lesson file. The built-in lessons, a teacher's saved ones and a served folder all use it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, StrictBool, model_validator

from descent_lab import bounds
from descent_lab.analysis import budgets
from descent_lab.analysis.compare import ScikitLearn
from descent_lab.errors import TooLarge
from descent_lab.experiment.spec import Experiment
from descent_lab.experiment.validation import read_json, validate
from descent_lab.fields import Mistake, Strict, example
from descent_lab.teaching.challenges.terms import Challenge, Terms
from descent_lab.teaching.lessons.placeholders import Placeholder, placeholders
from descent_lab.teaching.lessons.quantities import OF_A_FIT, OF_AN_OPTIMIZER, OF_PROGRESS, SUBJECTS
from descent_lab.teaching.lessons.tex import marked

FORMAT, VERSION = "descent-lab-lessons", 1

Title = Annotated[str, Field(max_length=bounds.LESSON_TITLE_LENGTH)]
Text = Annotated[str, Field(max_length=bounds.LESSON_TEXT_LENGTH)]
Row = Annotated[list[Title], Field(max_length=4)]
View = dict[str, JsonValue]


class Question(Strict):
    text: Annotated[str, Field(min_length=1, max_length=bounds.QUESTION_LENGTH)]
    choices: list[Title] = Field([], max_length=bounds.CHOICES)
    correct: int | None = Field(None, strict=True, description="An index into `choices`.")

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        count = len(self.choices)
        if count == 1:
            raise Mistake("choices", "Give two choices or more, or none for an open question")
        if self.correct is not None and not 0 <= self.correct < count:
            raise Mistake("correct", f"There are {count} choices, and they are counted from 0")
        return self


EXAMPLE = {
    "title": "A rate that is too large diverges",
    "question": {"text": "What happens with α = {Batch.rate}?"},
    "explanation": "J rose from {Batch.cost after 0 steps} to {Batch.cost}.",
    "experiment": {"optimizers": [{"label": "Batch", "learning_rate": 1.4, "steps": 10}]},
}


class Lesson(Strict):
    model_config = example(EXAMPLE)

    id: str = Field("", max_length=400, description="For its link. Omitted, made from the title.")
    title: Title = Field(min_length=1, description="The claim. A question hides it until the end.")
    chapter: Title = Field("", description="The part of its course that it is listed under.")
    topic: Title = Field("", description="Its name in the menu, which gives nothing away.")
    setting: Text = Field("", description="What is on the screen, said before the question.")
    question: Question | None = None
    challenge: Terms | None = Field(None, description="Set in place of a question.")
    explanation: Text = ""
    table: list[Row] = Field([], max_length=7, description="Rows of text, headings first.")
    tex: StrictBool = Field(False, description="Whether its text has TeX between dollar signs.")
    experiment: Experiment = Experiment()
    before: Experiment | None = Field(None, description="What differs until the run is played.")
    view: View = Field({}, description="As in a link.")
    reveal: View = Field({}, description="What the reveal changes in the view.")
    scikit_learn: ScikitLearn = ScikitLearn()
    course: str | None = Field(None, description="Set by the server: the title of its file.")

    def experiment_of(self, before: bool) -> Experiment:
        if not (before and self.before):
            return self.experiment
        changes = {name: getattr(self.before, name) for name in self.before.model_fields_set}
        return self.experiment.model_copy(update=changes)

    def experiments(self) -> dict[str, Experiment]:
        """Each that it shows, by the name of its field."""
        before = {"before": self.experiment_of(before=True)} if self.before else {}
        return {"experiment": self.experiment} | before

    def as_challenge(self) -> Challenge | None:
        """It opens on the `before` scene, if there is one, and the experiment is then an answer."""
        if not self.challenge:
            return None
        return Challenge(**dict(self.challenge), experiment=self.experiment_of(before=True))

    def optimizer_index(self, name: str, before: bool) -> int | None:
        """An optimizer is named by its label, or by its place counted from 1."""
        optimizers = self.experiment_of(before).optimizers
        labels = [o.label for o in optimizers] if optimizers else ["Batch", "SGD"]
        names = {str(n + 1): n for n in range(len(labels))}
        return (names | {label: n for n, label in enumerate(labels) if label}).get(name)

    def template(self, text: str) -> str:
        """One of its texts, in which every single brace belongs to a placeholder."""
        return marked(text) if self.tex else text

    def shown_title(self) -> str:
        """It holds no placeholders, so its braces are its own."""
        return marked(self.title, for_filling=False) if self.tex else self.title

    def asked(self) -> Iterator[tuple[str, str]]:
        """Each text that is shown before the reveal, after the name of its field."""
        yield "setting", self.setting
        if self.question:
            yield "question.text", self.question.text
            for n, choice in enumerate(self.question.choices):
                yield f"question.choices.{n}", choice

    def answered(self) -> Iterator[tuple[str, str]]:
        yield "explanation", self.explanation
        for n, row in enumerate(self.table):
            yield from ((f"table.{n}", cell) for cell in row)

    def as_json(self) -> dict[str, Any]:
        """Its experiments are left as they were written, so that their defaults stay defaults."""
        before = self.before and self.before.model_dump(exclude_unset=True)
        written = {"experiment": self.experiment.model_dump(exclude_unset=True), "before": before}
        return self.model_dump(exclude=set(written)) | written

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        self.id = self.id or "-".join(re.findall(r"\w+", self.title.lower())) or "lesson"
        if self.challenge and self.question:
            raise Mistake("question", "A challenge is its own question, so leave this out")
        field = "title"
        try:
            self.shown_title()
            for field, text in (*self.asked(), *self.answered()):  # noqa: B007
                for found in placeholders(self.template(text)):
                    self._check(found)
        except ValueError as error:
            raise Mistake(field, str(error)) from None
        return self

    def _check(self, found: Placeholder) -> None:
        is_path = found.subject not in SUBJECTS
        known = OF_AN_OPTIMIZER if is_path else SUBJECTS[found.subject]
        moves = is_path and found.quantity in OF_A_FIT | OF_PROGRESS
        if found.before and not self.before:
            fault = "This lesson has no “before”"
        elif is_path and self.optimizer_index(found.subject, found.before) is None:
            fault = f"No optimizer has the label “{found.subject}”"
        elif found.quantity not in known:
            fault = f"Choose one of {', '.join(known).replace('theta', 'theta0')}"
        elif (found.quantity == "theta") != (found.index is not None):
            fault = "Only theta takes a number, as in theta0, and it needs one"
        elif found.subject == "milliseconds":
            fits = found.unit == "feature" and 1 <= found.amount <= budgets.TIMED_FEATURES
            fault = "" if fits else f"Add “with N features”, up to {budgets.TIMED_FEATURES}"
        else:
            fits = not found.unit or (moves and found.unit != "feature")
            fault = "" if fits else "Only a path's progress takes “after N steps”"
        if fault:
            raise ValueError(f"{found.text} cannot be looked up. {fault}")


class LessonFile(Strict):
    model_config = example({"format": FORMAT, "version": VERSION, "lessons": [EXAMPLE]})

    format: Literal["descent-lab-lessons"]
    version: Literal[1]
    title: Title = Field("", description="The heading that its lessons are listed under.")
    lessons: list[Lesson] = Field(min_length=1, max_length=bounds.LESSONS)

    @model_validator(mode="before")
    @classmethod
    def _is_of_this_format(cls, value: Any) -> Any:
        """Checked first, since every other fault of another kind of file is beside the point."""
        if not isinstance(value, dict) or value.get("format") != FORMAT:
            raise Mistake("format", f'This is not a lesson file, which has "format": "{FORMAT}"')
        version = value.get("version")
        if isinstance(version, int) and version > VERSION:
            raise Mistake("version", f"This file is from a newer Descent Lab (version {version})")
        return value

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Self:
        ids = [lesson.id for lesson in self.lessons]
        for n, id in enumerate(ids):
            if id in ids[:n]:
                raise Mistake(f"lessons.{n}.id", f"An earlier lesson also has the id “{id}”")
        return self


def read(content: bytes) -> LessonFile:
    """A lesson file, or a refusal that names its fault."""
    if len(content) > bounds.LESSON_FILE_BYTES:
        most = bounds.LESSON_FILE_BYTES // bounds.MB
        raise TooLarge("", f"A lesson file holds at most {most} MB.")
    return validate(LessonFile, read_json(content))
