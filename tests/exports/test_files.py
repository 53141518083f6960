"""The CSV, and the command's exports."""

import csv
import io
import json
import os
import subprocess

import pytest

from descent_lab.experiment.run import run
from descent_lab.experiment.spec import Experiment
from descent_lab.export.cells import safe_cell
from descent_lab.export.figures import Figures
from descent_lab.jobs import complete
from tests.servers import COMMAND

EXPERIMENT = {
    "holdout": 0.2,
    "optimizers": [
        {"label": "=1+1", "learning_rate": 0.1, "steps": 2_500},
        {"label": 'α; "one",\nrow', "batch_size": 1, "steps": 5},
    ],
    "start": [-2, -1],
}


@pytest.mark.parametrize("text", ["=A1", "+1", "-x", "@SUM(A1)", "\t=1", "\r\n =1", "＝1"])
def test_text_that_could_be_a_formula_is_marked_as_text(text):
    assert safe_cell(text) == f"'{text}"


def test_other_cells_are_left_alone():
    cells = ["SGD", "a=b", "", -1.5, -3, float("nan")]
    assert [safe_cell(cell) for cell in cells] == [*cells[:-1], ""]


def test_the_csv_is_the_trace(client, post):
    response = client.post("/api/runs?format=csv", json=EXPERIMENT)
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    text = io.StringIO(response.content.decode("utf-8-sig"), newline="")
    header, *rows = csv.reader(text, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["label", "step", "examples", "theta_0", "theta_1", "cost", "held_out_cost"]
    labels = ["'=1+1", EXPERIMENT["optimizers"][1]["label"]]
    assert rows == [
        [label, step, examples, *theta, cost, held_out]
        for label, path in zip(labels, post("runs", EXPERIMENT)["paths"], strict=True)
        for step, examples, theta, cost, held_out in zip(*path["trace"].values(), strict=True)
    ]


def test_the_plots_name_their_axes_in_plain_text(client):
    data = {"kind": "inline", "x": [1, 2, 3], "y": [2, 4, 7], "x_names": ["R&D <b>"]}
    setup = complete(client.app.state.lab.setup(Experiment(data=data)))
    figures = Figures(setup, complete(run(setup)))
    assert figures.surface()["layout"]["scene"]["yaxis"]["title"]["text"] == "θ₁ (R&D ‹b›)"
    assert figures.contours()["layout"]["yaxis"]["title"]["text"] == "θ₁ (R&amp;D &lt;b&gt;)"


def test_an_unknown_format_is_refused(post):
    assert post("runs?format=xlsx", {}, 422)["field"] == "format"


def command(folder, *arguments, experiment=EXPERIMENT):
    (folder / "run.json").write_text(json.dumps(experiment))
    env = os.environ | {"DESCENT_LAB_DATA_DIR": str(folder)}
    line = [COMMAND, "run", "run.json", *arguments]
    return subprocess.run(line, cwd=folder, env=env, capture_output=True)


@pytest.mark.parametrize("name", ["csv", "python"])
def test_the_command_exports_what_the_server_does(client, tmp_path, name):
    served = client.post(f"/api/runs?format={name}", json=EXPERIMENT).content
    assert command(tmp_path, "--format", name).stdout == served


def test_a_plot_that_cannot_be_written_keeps_the_result(tmp_path):
    short = {"optimizers": [{"steps": 3}, {"batch_size": 1, "steps": 3}]}
    done = command(tmp_path, "--plot", "nowhere/out.html", experiment=short)
    assert done.returncode == 1 and b"nowhere/out.html cannot be written" in done.stderr
    assert len(json.loads(done.stdout)["paths"]) == 2
