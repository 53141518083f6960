"""`descent-lab`, from the checkout and from a wheel installed elsewhere."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.servers import COMMAND, serving

ROOT = Path(__file__).parent.parent


def command(*arguments, cwd):
    return subprocess.run([COMMAND, *arguments], cwd=cwd, capture_output=True, text=True)


def test_a_table_is_fitted_by_its_column_names(tmp_path):
    (tmp_path / "homes.csv").write_text("rooms;area;price\n2;50,5;201\n3;70;240\n3;100;300\n")
    result = command("run", "homes.csv", "--x", "area", "--y", "price", cwd=tmp_path)
    assert json.loads(result.stdout)["paths"][0]["coefficients"] == pytest.approx([100, 2])
    unchosen = command("run", "homes.csv", cwd=tmp_path)
    assert unchosen.returncode == 1 and "rooms, area, price" in unchosen.stderr


def test_text_is_a_feature_and_a_yes_is_class_1(tmp_path):
    rows = ["west,ja"] * 3 + ["west,nein", "ost,ja", "ost,nein"]
    (tmp_path / "votes.csv").write_text(
        "land,dafür,alter\n" + "".join(f"{row},30\n" for row in rows), "utf-8"
    )
    result = json.loads(
        command("run", "votes.csv", "--x", "land", "--y", "dafür", cwd=tmp_path).stdout
    )
    assert result["problem"]["parameters"][1] == "land = west"
    assert result["experiment"]["data"]["positive"] == "ja"
    assert result["optimum"]["coefficients"] == pytest.approx([0, math.log(3)], abs=1e-9)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('\ufeff{"optimizers": [{"learning_rate": -1}]}', "optimizers.0.learning_rate"),
        ("{oops", "not valid JSON"),
        (None, "cannot be read"),
    ],
)
def test_a_bad_file_gets_one_plain_line(tmp_path, text, words):
    if text:
        (tmp_path / "run.json").write_text(text, "utf-8")
    result = command("run", "run.json", cwd=tmp_path)
    assert result.returncode == 1 and words in result.stderr and result.stderr.count("\n") == 1


def test_an_option_for_tables_is_not_ignored_beside_an_experiment(tmp_path):
    (tmp_path / "run.json").write_text("{}")
    result = command("run", "run.json", "--sheet", "2", cwd=tmp_path)
    assert result.returncode == 1 and "--sheet goes with a table" in result.stderr


def test_an_experiment_can_come_from_a_named_pipe():
    script = f"""'{COMMAND}' run <(echo '{{"seed": 7}}')"""
    printed = subprocess.check_output(["bash", "-c", script])
    assert json.loads(printed)["experiment"]["seed"] == 7


def test_a_reader_that_stops_early_causes_no_traceback():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "run", "-"], **pipes) as child:
        child.stdout.close()
        child.stdin.write(b"{}")
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_a_port_in_use_is_named(server, tmp_path):
    result = command("serve", "--port", str(server.port), cwd=tmp_path)
    assert result.returncode == 1 and f"port {server.port}" in result.stderr


def test_a_wheel_of_the_dockerfiles_sources_serves_the_page(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for line in re.findall(r"^COPY (.+) /source", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        source.mkdir(exist_ok=True)
        subprocess.run(["cp", "-r", *line.split(), source], cwd=ROOT, check=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, "--python", sys.executable, "--target", site, source], check=True)
    (site / "descent_lab" / "static" / "proof.txt").write_text("installed")

    installed = ("env", f"PYTHONPATH={site}", site / "bin" / "descent-lab")
    with serving(installed) as server, httpx.Client(base_url=server.url, timeout=60) as web:
        assert web.get("/static/proof.txt").text == "installed"
        for path in ("/", "/docs", "/static/js/main.js", "/vendor/plotly.min.js", "/api/health"):
            assert web.get(path).status_code == 200
        assert web.get("/api/lessons").json()
