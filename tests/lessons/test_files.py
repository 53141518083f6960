"""Lesson files: what opens, what is refused and why, and a served folder."""

import json
from concurrent.futures import Future
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from descent_lab import bounds
from descent_lab.engine.descent import Descent
from descent_lab.errors import NotFound
from descent_lab.jobs import complete
from descent_lab.lab import Lab
from descent_lab.server.application import create_app
from descent_lab.settings import Settings
from descent_lab.site.tables import Page
from descent_lab.tables.held_store import HeldStore
from descent_lab.teaching.lessons.file import Lesson
from descent_lab.teaching.lessons.placeholders import filled, written
from descent_lab.teaching.lessons.words import answered

VERSION_1 = (Path(__file__).parent / "version_1.json").read_bytes()


def file_of(*lessons, **fields):
    return {"format": "descent-lab-lessons", "version": 1, "lessons": list(lessons)} | fields


@pytest.mark.parametrize(
    "content", [VERSION_1, b"\xef\xbb\xbf" + VERSION_1.replace(b"\n", b"\r\n")], ids=["", "Notepad"]
)
def test_a_version_1_file_opens_and_says_what_it_always_has(client, post, content):
    first, second = client.post("/api/lessons/check", content=content).json()["lessons"]
    assert second["id"] == "only-a-title" and second["experiment"] == {}
    asked, answered = post("lessons/question", first), post("lessons/answer", first)
    assert asked["setting"] == "There are 3 rows, and α was 0.01."
    assert asked["question"]["text"] == "Where does α = 0.1 lead?"
    # By hand: J = 56/6, and then θ = (0.4, 14/15).
    assert answered["explanation"] == "J went from 9.33 to 1.8815 {so far}."
    assert answered["table"] == [["", "θ₁"], ["Batch", "0.9333"], ["Exact", "2"]]


def test_checking_a_checked_file_changes_nothing(client, post):
    once = client.post("/api/lessons/check", content=VERSION_1).json()
    assert post("lessons/check", once) == once
    assert once["lessons"][0]["before"] == json.loads(VERSION_1)["lessons"][0]["before"]


def saying(explanation, **fields):
    return {"title": "A", "explanation": explanation} | fields


@pytest.mark.parametrize(
    ("content", "field", "words"),
    [
        ({"optimizers": []}, "format", "not a lesson file"),
        ([], "format", "not a lesson file"),
        (file_of(version=2, novelty=1), "version", "newer"),
        (file_of(), "lessons", "empty"),
        (file_of({}), "lessons.0.title", "required"),
        (file_of({"title": "A", "titel": "B"}), "lessons.0.titel", "no such field"),
        (file_of({"title": "A"}, {"title": "a"}), "lessons.1.id", "earlier lesson"),
        (file_of(saying("", experiment={"seed": -1})), "lessons.0.experiment.seed", "at least"),
        (
            file_of(saying("", question={"text": "?", "choices": ["a", "b"], "correct": 2})),
            "lessons.0.question.correct",
            "counted from 0",
        ),
        *(
            (file_of(saying(text)), "lessons.0.explanation", words)
            for text, words in [
                ("the set {1, 2}", "double a brace"),
                ("{SGD.cost", "not a placeholder"),
                ("{SGD.cost + 1}", "not a placeholder"),
                ("{Adam.cost}", "No optimizer has the label “Adam”"),
                ("{3.cost}", "No optimizer"),
                ("{SGD.__class__}", "Choose one of theta0, cost"),
                ("{SGD.theta}", "needs one"),
                ("{before.SGD.cost}", "no “before”"),
                ("{exact.cost after 3 steps}", "Only a path's progress"),
                ("{milliseconds.batch_step}", "with N features"),
            ]
        ),
    ],
)
def test_a_broken_file_names_its_fault(post, content, field, words):
    refusal = post("lessons/check", content, 422)
    assert refusal["field"] == field and words in refusal["message"]


def test_a_cut_or_huge_file_is_refused(client):
    cut = client.post("/api/lessons/check", content=VERSION_1[:200])
    assert cut.status_code == 422 and "line" in cut.json()["message"]
    huge = client.post("/api/lessons/check", content=VERSION_1 + b" " * bounds.LESSON_FILE_BYTES)
    assert huge.status_code == 413


SURFACE = {"model": {"kind": "surface"}}
LONG = {"data": {"rows": 300_000_000}, "optimizers": [{"batch_size": 1, "epochs": 10}]}


@pytest.mark.parametrize(
    ("lesson", "words"),
    [
        (saying("{SGD.theta2}"), "2 parameters"),
        (saying("{SGD.accuracy}"), "no such number"),
        (saying("{SGD.cost}", experiment=SURFACE), "no such optimizer"),
        (saying("{scikit_learn.cost}", experiment=SURFACE), "only linear and logistic"),
        (saying("{milliseconds.sgd_pass with 500 features}"), "more rows than features"),
        (saying("{1.cost}", experiment=LONG), "too much work"),
    ],
)
def test_a_number_that_the_run_lacks_is_named(post, lesson, words):
    refusal = post("lessons/answer", lesson, 422)
    assert refusal["field"] == "explanation" and words in refusal["message"]
    assert lesson["explanation"] in refusal["message"]


def test_a_timing_is_taken_on_the_rows_of_its_own_scene(post):
    timing = "milliseconds.batch_step with 50 features"
    lesson = saying(f"{{{timing}}} {{before.{timing}}}", before={"data": {"rows": 20}})
    assert "more rows than features" in post("lessons/answer", lesson, 422)["message"]


def test_rounding_at_an_exact_fit_is_not_a_step_uphill(post):
    line = {"kind": "inline", "x": [1, 2, 3], "y": [0.3, 0.5, 0.7]}
    experiment = {"data": line, "optimizers": [{"learning_rate": 0.3, "steps": 3_000}]}
    assert post("lessons/answer", saying("{1.uphill}", experiment=experiment))["explanation"] == "0"


@pytest.mark.parametrize("rate", [0.03, 5])
def test_numbers_are_those_of_the_run_even_if_it_diverges(post, rate):
    optimizer = {"label": "a.b", "batch_size": 7, "learning_rate": rate, "epochs": 3}
    experiment = {"optimizers": [optimizer | {"schedule": {"kind": "linear"}}], "seed": 4}
    [path] = post("runs", experiment)["paths"]
    text = "{a.b.cost:9} {1.theta1:9} {1.steps} {1.cost after 30 examples:9}"
    expected = [path["cost"], path["coefficients"][1], path["steps"], path["trace"]["cost"][4]]
    said = post("lessons/answer", saying(text, experiment=experiment))["explanation"]
    assert said == " ".join(written(value, 9) for value in expected)


def test_a_class_that_asks_at_once_shares_the_work_even_if_the_first_leaves(client, monkeypatch):
    def counted(descent, *arguments, **options):
        before = descent.step
        advance(descent, *arguments, **options)
        steps.append(descent.step - before)

    advance, steps = Descent.advance, []
    monkeypatch.setattr(Descent, "advance", counted)
    optimizer = {"batch_size": 1, "learning_rate": 0.01, "steps": 20_000_000}

    def asking(words=""):
        fields = saying("{1.steps}" + words, experiment={"optimizers": [optimizer]})
        return answered(client.app.state.lab, Lesson.model_validate(fields))

    first, *rest = (asking() for _ in range(3))
    while not steps:
        next(first)
    for job in rest:
        next(job)
    first.close()
    assert [complete(job).explanation for job in rest] == ["20 million"] * 2
    assert complete(asking(" steps, reworded")).explanation == "20 million steps, reworded"
    assert sum(steps) == 20_000_000


def test_words_tell_the_host_what_they_wait_for():
    """A browser has one thread, which the page's answer needs too."""
    asked = []
    page = Page(lambda number, *_: asked.append(number))
    data = {"kind": "table", "id": "a" * 32, "x": ["x"], "y": "y"}
    lesson = Lesson.model_validate(saying("{1.cost}", experiment={"data": data}))
    jobs = [answered(Lab(HeldStore(page)), lesson) for _ in range(2)]
    first, second = map(next, jobs)
    assert isinstance(first, Future) and second is first
    page.answer(*asked)
    for job in jobs:
        with pytest.raises(NotFound):
            complete(job)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.0, "0"),
        (120_000, "120,000"),
        (300_000_000, "300 million"),
        (-2.666, "−2.67"),
        (999.7, "1,000"),
        (1e-5, "1×10⁻⁵"),
        (3.14e12, "3.14×10¹²"),
        (float("inf"), "too large to count"),
    ],
)
def test_numbers_are_written_for_people(value, text):
    assert written(value) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_any_text_survives_with_its_braces_doubled(text):
    assert filled(text.replace("{", "{{").replace("}", "}}"), None) == text


def test_a_folder_is_served_and_a_broken_file_stands_alone(tmp_path, client):
    folder = tmp_path / "lessons"
    built_in = client.get("/api/lessons").json()
    with TestClient(create_app(Settings(data_dir=tmp_path, lessons_dir=folder))) as teacher:

        def extra():
            served = teacher.get("/api/lessons").json()
            assert served[: len(built_in)] == built_in
            return [(lesson["id"], lesson["course"]) for lesson in served[len(built_in) :]]

        def faults():
            return [(f["file"], f["field"]) for f in teacher.get("/api/lessons/faults").json()]

        assert extra() == [] and faults() == [("DESCENT_LAB_LESSONS_DIR", "")]
        folder.mkdir()
        (folder / "a.json").write_text(json.dumps(file_of({"titel": "Oops"})))
        (folder / "b.json").write_bytes(VERSION_1)
        (folder / "._b.json").write_bytes(b"\0\5")
        (folder / "notes.txt").write_text("Not a lesson.")
        assert extra() == [("b/three-points", "Week one"), ("b/only-a-title", "Week one")]
        assert faults() == [("a.json", "lessons.0.title")]

        (folder / "a.json").write_text(json.dumps(file_of({"title": "Mended"})))
        assert extra()[0] == ("a/mended", "a") and faults() == []


def test_the_manuals_example_holds(post):
    manual = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")
    [lesson] = post("lessons/check", json.loads(manual.split("```json")[1].split("```")[0]))[
        "lessons"
    ]
    assert post("lessons/answer", lesson)["explanation"].startswith("J rose from")
    [before], [after] = (post("runs", lesson[run])["paths"] for run in ("before", "experiment"))
    assert before["cost"] < 1.3 < after["trace"]["cost"][0] < after["cost"]
