"""What can be done with a result, and the forms that `dl.run` takes."""

import doctest
import json
import pickle
import re
import subprocess
import sys
import webbrowser
from importlib import import_module
from pathlib import Path
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descent_lab as dl

ROOT = Path(__file__).parents[2]
X, Y = np.array([1.0, 2, 3, 5]), np.array([2.0, 4, 7, 9])


@pytest.fixture(scope="module")
def result():
    both = [{"learning_rate": 0.1, "steps": 20}, {"batch_size": 1, "learning_rate": 0.02}]
    return dl.fit(X, Y, optimizers=both)


@pytest.mark.parametrize(
    "name", ["", ".api.calls", ".api.viewing", ".api.arguments", ".api.result"]
)
def test_the_docstrings_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(f"descent_lab{name}"), extraglobs={"dl": dl})
    assert tried and not failed


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/tutorial.md"])
def test_the_manuals_examples_print_what_it_says(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(go.Figure, "show", go.Figure.to_json)
    blocks = re.findall(
        r"^```(python|text)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M
    )
    names = {}
    for language, block in blocks:
        if language == "python":
            capsys.readouterr()
            exec(block, names)
        else:
            assert capsys.readouterr().out == block
    assert "dl" in names


def test_a_path_is_found_by_its_label(result):
    assert result["SGD"] is result.paths[1] is result[-1] and "SGD" in result
    with pytest.raises(KeyError, match="'Batch', 'SGD'"):
        result["Adam"]
    with pytest.raises(KeyError, match="2 paths"):
        dl.run(optimizers=[{"label": "Batch"}] * 2)["Batch"]


def test_default_labels_are_told_apart_from_all_others():
    mine = {"iterates": [[0, 0], [1, 1]]}
    optimizers = [{}, {"learning_rate": 0.1}, {"label": "Batch 2"}, mine, mine, {"label": "Mine"}]
    result = dl.run(optimizers=optimizers)
    labels = ["Batch", "Batch 3", "Batch 2", "Mine 2", "Mine 3", "Mine"]
    assert [path.label for path in result] == labels
    assert [path.label for path in dl.run(result)] == labels
    assert {line.name for line in result.figure("cost").data} >= set(labels)


def test_a_label_does_not_come_from_an_earlier_run_with_the_same_trials(post):
    for batch_size, labels in (("all", ["Batch", "Batch 2"]), (1, ["SGD", "Batch"])):
        first = {"batch_size": batch_size, "learning_rate": 0.01, "steps": 2}
        paths = post("runs", {"optimizers": [first, {}]})["paths"]
        assert [path["label"] for path in paths] == labels


def test_a_rule_with_a_long_name_can_be_run_again():
    def rule(theta, g, rate):
        return theta - rate * g

    rule.__name__ = "long_" * 20
    result = dl.minimize("bowl", optimizers=[{"rule": rule, "steps": 2}] * 2)
    first, second = dl.run(result)
    assert first.label.startswith("long_") and second.label.endswith(" 2")


@pytest.mark.parametrize("library", [None, "polars", "pyarrow"])
def test_the_frame_is_the_traces(result, library):
    frame = result.to_frame(library)
    assert type(frame).__module__.startswith(library or "pandas")
    frame = frame.to_pandas() if library else frame
    sgd, trace = frame[frame.label == "SGD"], result["SGD"].trace
    assert_array_equal(
        sgd[["step", "theta_0", "theta_1", "cost"]], np.c_[trace.step, trace.theta, trace.cost]
    )


def test_the_surface_is_the_cost(result):
    grid = result.surface(size=5)
    costs = [[np.mean((a + b * X - Y) ** 2) / 2 for a in grid.x] for b in grid.y]
    assert_allclose(grid.z, costs)
    contours = result.figure("contours")
    assert contours.layout.xaxis.range == (grid.x[0], grid.x[-1])
    (batch,) = contours.select_traces({"name": "Batch"})
    assert_array_equal(np.c_[batch.x, batch.y], result["Batch"].trace.theta)


@pytest.mark.parametrize(
    "experiment",
    [
        {"data": {"shape": "moons"}, "model": "network", "holdout": 0.2},
        {"data": {"features": 3}, "optimizers": [{"learning_rate": 50}] * 2},
        {"model": {"intercept": False}},
        {"model": "logistic", "optimizers": [{"steps": 3}] * 8},
        {"data": {"kind": "inline", "x": [1], "y": [0]}},
        {"model": {"kind": "surface", "expression": "log(t0)+t1^2"}},
        {"model": {"kind": "surface", "name": "saddle"}},
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_run_has_its_figures(experiment):
    result = dl.run({"optimizers": [{"steps": 30}]} | experiment)
    for name in ("surface", "contours", "cost", *(["data"] if result.rows else [])):
        figure = result.figure(name)
        assert isinstance(figure, go.Figure) and json.loads(figure.to_json())["data"]


def test_each_saved_file_gives_the_run_back(result, tmp_path):
    theta = result["SGD"].trace.theta
    assert_array_equal(dl.run(result.save(tmp_path / "a.json"))["SGD"].trace.theta, theta)
    pd.testing.assert_frame_equal(pd.read_csv(result.save(tmp_path / "a.CSV")), result.to_frame())
    printed = subprocess.check_output([sys.executable, result.save(tmp_path / "a.py")], text=True)
    assert_allclose(json.loads(printed.splitlines()[-1].split(":")[1]), theta[-1])
    assert b"<title>Batch against SGD</title>" in result.save(str(tmp_path / "a.html")).read_bytes()


def test_optimizers_and_results_can_pass_between_processes():
    adam = pickle.loads(pickle.dumps(dl.Optimizer("adam", schedule="cosine", steps=9)))
    frame = pd.DataFrame({"x": X, "kind": list("abab"), "y": Y})
    for result in (dl.fit(frame, y="y", optimizers=adam), dl.minimize("t0^2", optimizers=adam)):
        back = pickle.loads(pickle.dumps(result))
        assert_array_equal(dl.run(back.experiment)["Adam"].theta, result["Adam"].theta)
        assert_array_equal(back.surface(3).z, result.surface(3).z)


def test_show_uses_the_browser_outside_a_notebook(result, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", shown.append)
    monkeypatch.setitem(sys.modules, "ipykernel", sys)  # To have imported it makes no notebook.
    result.show()
    assert "Batch against SGD" in Path(url2pathname(shown.pop()[7:])).read_text("utf-8")


def test_run_takes_a_lessons_link_and_a_servers_table(post):
    lesson = json.loads(
        (ROOT / "app/descent_lab/teaching/lessons/course/110-bowl.json").read_bytes()
    )
    tips = {"data": {"kind": "table", "id": "tips", "x": ["total_bill"], "y": "tip"}}
    first = lesson["lessons"][0]
    for given, same in (
        (f"https://a.example/?lesson={first['id']}", first["experiment"]),
        (tips, tips),
    ):
        assert_allclose(dl.run(given)[0].theta, post("runs", same)["paths"][0]["theta"], 1e-9)


def rows(count, features=1):
    values = np.random.default_rng(0).normal(size=(count, features + 1))
    return dl.fit(values[:, 1:], values[:, 0], optimizers=[{"steps": 1}])


def step(theta, g, rate):
    return theta - rate * g


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r: r.figure("pie"), "name: .*contours"),
        (lambda r: dl.minimize("bowl").figure("data"), "name: "),
        (lambda r: r.surface(size=1), "size: "),
        (lambda r: r.surface(x_range=(1, 1)), "x_range: "),
        (lambda r: r.save("scene.pdf"), "path: "),
        (lambda r: r.to_frame("excel"), "library: "),
        (lambda r: dl.minimize(sum, [1], optimizers={"steps": 1}).link(), "cost: There is no link"),
        (lambda r: dl.run(optimizers={"rule": step}).link(), "optimizers.0.rule: There is no link"),
        (lambda r: rows(60_000).link(), "data: There is no link"),
        (lambda r: rows(600_000).link(), "data: There is no link"),
        (lambda r: rows(5, 300).link(), ".*There is no link to this scene: a server would refuse"),
        (lambda r: dl.run(optimizers=[{"steps": 1}] * 7).link(), "optimizers: There is no link"),
        (lambda r: dl.run(r.link()[:-9]), "experiment: This link is damaged"),
        (lambda r: dl.run(r.link().replace("#v1", "#v2")), "experiment: .*newer"),
        (lambda r: dl.run("https://a.example/"), "experiment: .*no scene"),
        (lambda r: dl.run("https://a.example/?lesson=none"), "experiment: .*no lesson"),
        (lambda r: dl.run("nowhere.json"), "experiment: nowhere.json cannot be read"),
        (lambda r: dl.run([1]), "experiment: "),
        (lambda r: dl.run({"data": {"rows": 0}}), "data.rows: "),
    ],
)
def test_what_cannot_be_done_is_named(result, call, words):
    with pytest.raises(ValueError, match=f"^{words}"):
        call(result)
