"""The exported script is run with no names but its own, and must end where the server does.

It borrows the engine's functions, so it is also held to versions that share no code with them.
"""

import ast
import io
import json
import os
import random
import subprocess
import sys
import warnings
from contextlib import redirect_stdout

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, SGDRegressor

import descent_lab as dl
from descent_lab.data.synthetic import SHAPES
from descent_lab.engine.orders import ORDERS
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.server import limits
from tests.engine import naive
from tests.engine.test_rules import FORMULAS, RATE, SHARES, Papers

ROWS = {"kind": "synthetic", "rows": 53, "features": 2, "seed": 4}
SGD = {"batch_size": 1, "learning_rate": 0.03, "epochs": 3}
MINI = {"batch_size": 7, "learning_rate": 0.03, "steps": 45}
BATCH = {"learning_rate": 0.1, "steps": 40}
NEWTON = {"rule": {"kind": "newton"}, "learning_rate": 0.7, "steps": 4}
LOGISTIC = {"kind": "logistic"}
IMPORTS = ("import ", "from ")
NUMPYS_DEFAULTS = {"all": "warn", "under": "ignore"}


def export(client, experiment, status=200):
    response = client.post("/api/runs?format=python", json=experiment)
    assert response.status_code == status, response.text
    return response


@pytest.fixture
def printed(client, tmp_path):
    """Gives an experiment's script, and what it prints.

    Given a console's encoding, it is run by a Python of its own, which is slow to start.
    """

    def run(experiment, encoding=None):
        script = export(client, experiment)
        if not encoding:
            strict = warnings.catch_warnings(action="error")
            with strict, np.errstate(**NUMPYS_DEFAULTS), redirect_stdout(io.StringIO()) as output:
                exec(compile(script.content, "descent.py", "exec"), {"__name__": "__main__"})
            return script.text, output.getvalue()
        (tmp_path / "descent.py").write_bytes(script.content)
        console = os.environ | {"PYTHONIOENCODING": encoding}
        done = subprocess.run(
            [sys.executable, "descent.py"], cwd=tmp_path, env=console, capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return script.text, done.stdout.decode(encoding).replace(os.linesep, "\n")

    return run


@pytest.fixture
def ends(printed):
    """The θ that a script prints for each optimizer."""

    def run(**experiment):
        lines = printed({"standardize": False} | experiment)[1].splitlines()
        return [json.loads(line.partition(": ")[2]) for line in lines]

    return run


@pytest.fixture
def reproduce(printed, post):
    """Checks that an experiment's script prints the server's θ. Gives the script and the paths."""

    def check(experiment, encoding=None):
        (script, rest), paths = printed(experiment, encoding), post("runs", experiment)["paths"]
        assert script.isascii() or not json.dumps(experiment, ensure_ascii=False).isascii()
        imported = {line.split()[1] for line in script.split("\n") if line.startswith(IMPORTS)}
        assert imported <= {"numpy", "math", "sys", "typing"}
        for path in paths:
            assert rest.startswith(f"{path['label']}: [")
            theta, rest = rest[len(path["label"]) + 2 :].split("\n", 1)
            np.testing.assert_allclose(json.loads(theta), path["theta"], rtol=1e-9, atol=1e-9)
        assert not rest
        return script, paths

    return check


CASES = {
    "defaults": {},
    "logistic defaults": {"model": LOGISTIC},
    "mse from a random start": {"cost": "mse", "start": "random", "seed": 2**53},
    "no intercept": {"data": ROWS, "model": {"intercept": False}, "standardize": True},
    "powers": {"data": {"shape": "wave"}, "model": {"degree": 4}, "optimizers": [{"steps": 99}]},
    "products": {"data": ROWS, "model": {"degree": 3}, "standardize": True, "optimizers": [MINI]},
    "held out": {"data": ROWS, "holdout": 0.3, "standardize": True, "optimizers": [SGD, BATCH]},
    "more than one tile": {"data": {"rows": 70_000}, "optimizers": [MINI]},
    "table": {"data": {"kind": "table", "id": "diabetes", "x": ["bmi", "bp"], "y": "progression"}},
    "labels": {
        "data": {"kind": "inline", "x": [1, 2, 3, 4], "y": list("abab"), "positive": "a"},
        "model": LOGISTIC,
        "optimizers": [SGD | {"order": "sorted"}],
    },
    "numbered classes": {
        "data": {"kind": "inline", "x": [1, 2, 3, 4], "y": [3, -1, 3, -1]},
        "model": LOGISTIC,
        "optimizers": [SGD, NEWTON],
    },
    "one row": {"data": {"kind": "inline", "x": [2], "y": [1e-7]}, "optimizers": [SGD]},
    "a column of ones": {
        "data": {"kind": "inline", "x": [[1, 2], [1, 5], [1, 3]], "y": [1, 2, 4]},
        "model": {"intercept": False},
    },
    "a constant column": {
        "data": {"kind": "inline", "x": [[7, 2], [7, 5], [7, 3]], "y": [1, 2, 4]},
        "standardize": True,
        "optimizers": [SGD, NEWTON],
    },
    "timestamps": {"data": {"kind": "inline", "x": [1e9 + 0.1, 1e9 + 1, 1e9 + 3], "y": [1, 2, 4]}},
    "Newton on many rows": {"data": {"rows": 9_000}, "model": LOGISTIC, "optimizers": [NEWTON]},
    "Searches and SAGA on classes, with a penalty": {
        "model": {"kind": "logistic"},
        "penalty": {"kind": "l2", "strength": 0.1},
        "standardize": False,
        "optimizers": [
            {"rule": {"kind": "lbfgs", "history": 2}, "steps": 5},
            {"rule": {"kind": "line_search"}, "steps": 3},
            {"rule": {"kind": "saga"}, "steps": 300},
        ],
    },
    "Noise, clipping, warm-up, drift and an own start": {
        "data": {"drift": -3},
        "optimizers": [MINI | {"noise": 0.5, "clip": 2, "warmup": 9, "start": [3, 1]}, BATCH],
    },
    "L-BFGS and SVRG on a network with three classes": {
        "data": {"shape": "blobs", "rows": 30},
        "model": {"kind": "network", "hidden": [3]},
        "optimizers": [{"rule": {"kind": "lbfgs"}, "steps": 4}, MINI | {"rule": {"kind": "svrg"}}],
    },
    "Typed rules": {
        "optimizers": [
            MINI | {"rule": {"kind": "formula", "update": "y = 0.5y + sigmoid(g); θ -= α*y/t"}},
            BATCH | {"rule": {"kind": "formula", "update": "β += g²; theta -= rate*g/sqrt(β)"}},
        ],
    },
    "Newton with a penalty": {
        "cost": "mse",
        "penalty": {"kind": "l2", "strength": 0.4},
        "standardize": False,
        "optimizers": [NEWTON],
    },
}


@pytest.mark.parametrize("name", CASES)
def test_a_script_repeats_its_run(reproduce, name):
    reproduce(CASES[name])


@pytest.mark.parametrize("name", ["defaults", "L-BFGS and SVRG on a network with three classes"])
def test_it_runs_in_a_python_of_its_own(reproduce, name):
    reproduce(CASES[name], "utf-8")


@pytest.mark.parametrize("order", [order.name for order in ORDERS])
def test_every_order(reproduce, order):
    sizes = (1, 7, 53, 500, "all")
    optimizers = [MINI | {"order": order, "batch_size": size, "steps": 120} for size in sizes]
    reproduce({"data": ROWS, "seed": 9, "optimizers": optimizers})


@pytest.mark.parametrize("rule", RULES)
def test_every_rule(reproduce, rule):
    plans = [BATCH] if RULES[rule].is_full_batch_only else [BATCH, MINI]
    reproduce({"data": ROWS, "optimizers": [plan | {"rule": {"kind": rule}} for plan in plans]})


@pytest.mark.parametrize("kind", SCHEDULES)
def test_every_schedule(reproduce, kind):
    optimizer = MINI | {"steps": 230, "schedule": {"kind": kind}}
    reproduce({"data": ROWS, "optimizers": [optimizer, optimizer | {"random_rate": True}]})


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_data(reproduce, shape):
    model = LOGISTIC if SHAPES[shape].task == "classes" else {}
    reproduce({"data": {"shape": shape, "seed": 3}, "model": model, "optimizers": [MINI]})


RIDGE = {"penalty": {"strength": 0.1}, "standardize": True}
WINE = {"kind": "table", "id": "wine", "x": ["hue", "ash"], "y": "cultivar"}
IRISES = {"kind": "table", "id": "iris", "x": ["sepal_width"], "y": "species"}
DEEP = {"kind": "network", "hidden": [3, 4, 2]}


@pytest.mark.parametrize(
    "fields",
    [
        {"cost": "absolute"},
        {"cost": "huber", "optimizers": [MINI, NEWTON], **RIDGE},
        {"cost": "hinge", "model": LOGISTIC, **RIDGE},
        {"model": {"kind": "softmax"}, "data": WINE, "optimizers": [MINI, NEWTON], **RIDGE},
        {"model": {"kind": "softmax", "intercept": False}, "data": IRISES},
        {"model": DEEP | {"activation": "sigmoid"}, "data": {"shape": "pinwheel"}, **RIDGE},
        {"model": DEEP | {"activation": "relu"}, "cost": "mse"},
        {"model": DEEP, "data": {"shape": "moons"}},
    ],
)
def test_other_models_and_costs(reproduce, fields):
    reproduce({"optimizers": [MINI, BATCH]} | fields)


@pytest.mark.parametrize("seed", range(12))
def test_any_mixture(reproduce, seed):
    pick = random.Random(seed).choice
    changes = [{"step": 20, "learning_rate": 0.01}, {"step": 0, "learning_rate": 0.04}]
    optimizers = [
        {
            "batch_size": pick([1, 5, "all"]),
            "order": pick(ORDERS).name,
            "learning_rate": 0.02,
            "rule": {"kind": pick(["gradient", "gradient", "momentum", "adam"])},
            "schedule": {"kind": pick(["constant", "cosine"])},
            "random_rate": pick([False, True]),
            "rate_changes": pick([[], changes]),
            "average_from": pick([None, 0, 30, 1_000]),
            "tolerance": pick([None, 0.02]),
            "steps": 150,
        }
        for _ in range(6)
    ]
    experiment = {
        "data": ROWS,
        "model": {"kind": pick(["linear", "logistic"]), "intercept": pick([True, True, False])},
        "penalty": [None, {"kind": "l1", "strength": 0.3}, {"kind": "l2"}][seed % 3],
        "standardize": pick([False, True]),
        "start": "random",
        "seed": seed,
    }
    reproduce(experiment | {"optimizers": optimizers})


def test_it_stops_at_the_tolerance(reproduce):
    slowing = MINI | {"schedule": {"kind": "inverse_time"}, "tolerance": 0.01, "steps": 5_000}
    batch = BATCH | {"tolerance": 1e-3, "steps": 5_000}
    _, paths = reproduce({"data": ROWS, "optimizers": [slowing, batch]})
    assert all(8 < path["steps"] < 5_000 for path in paths)


def test_it_stops_where_a_run_diverged(reproduce):
    rates = (1.5, 30, 1e50)
    _, paths = reproduce({"optimizers": [{"learning_rate": r, "steps": 900} for r in rates]})
    assert {path["status"] for path in paths} == {"diverged"}
    huge = {"kind": "inline", "x": [1e50, 2], "y": [1e50, 1]}
    reproduce({"data": huge, "optimizers": [{"learning_rate": 1e50, "steps": 9}]})


def test_it_is_short_and_holds_only_what_it_uses(reproduce):
    inline = {"kind": "inline", "x": [1, 2, 3], "y": [2.1, 3.9, 6.2]}
    script, _ = reproduce({"data": inline, "optimizers": [BATCH]})
    assert len(script.splitlines()) < 40
    defined = {node.name for node in ast.parse(script).body if isinstance(node, ast.FunctionDef)}
    assert defined == {"cost_gradient", "optimizer_1"}


def test_the_default_scenes_descent_fits_a_slide(client):
    slide, below = export(client, {}).text.split("# Below")
    assert len([line for line in slide.splitlines() if line]) <= 22
    assert slide.count("theta = theta - rate * g") == 2
    assert "def permutation" in below
    slide, _ = export(client, {"optimizers": [{"rule": {"kind": "adam"}}]}).text.split("# Below")
    assert "def adam(theta, g, rate, t, m, v, " in slide


@pytest.mark.parametrize("kind", FORMULAS)
def test_a_rule_equals_its_paper(ends, kind):
    x, y, data = naive.made_up(5)
    papers = Papers(naive.with_ones(x))

    def update(theta, g, t):
        papers.past.append(g)
        return getattr(papers, kind)(theta, g, t)

    batch = 23 if RULES[kind].needs_hessian else 3
    optimizer = {"batch_size": batch, "epochs": 9, "learning_rate": RATE, "rule": {"kind": kind}}
    path = naive.descend(papers.x, y, [0, 0, 0], batch, 9, update, "shuffle_each_epoch")
    np.testing.assert_allclose(ends(data=data, optimizers=[optimizer]), path[-1:], atol=1e-9)


def test_orders_and_schedules_equal_the_textbooks(ends):
    x, y, data = naive.made_up(6, rows=29, classes=True)
    optimizers, expected = [], []
    for order, (kind, share) in zip([*ORDERS, ORDERS[0]], SHARES.items(), strict=True):
        how = {"batch_size": 5, "epochs": 50, "order": order.name, "schedule": {"kind": kind}}
        optimizers.append(how | {"learning_rate": 0.2})

        def update(theta, g, t, share=share):
            return theta - 0.2 * share(t - 1) * g

        given = [0, 0, 0], 5, 50, update, order.name, 7, naive.logistic_gradient
        expected.append(naive.descend(naive.with_ones(x), y, *given)[-1])
    found = ends(data=data, model=LOGISTIC, seed=7, optimizers=optimizers)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("average", [False, 30])
def test_sgd_equals_scikit_learns(ends, average):
    x, y, data = naive.made_up(7)
    fixed = {"learning_rate": "constant", "eta0": 0.03, "tol": None, "shuffle": False}
    theirs = SGDRegressor(alpha=0.1, max_iter=3, average=average, **fixed).fit(x, y)
    optimizer = SGD | {"order": "as_given", "average_from": average or None}
    found = ends(data=data, penalty={"kind": "l2", "strength": 0.1}, optimizers=[optimizer])
    np.testing.assert_allclose(found[0], [*theirs.intercept_, *theirs.coef_], atol=1e-9)


def test_newtons_method_finds_scikit_learns_optimum(ends):
    x, y, data = naive.made_up(8, classes=True)
    theirs = LogisticRegression(C=1 / (0.1 * len(y)), solver="newton-cg", tol=1e-12).fit(x, y)
    scene = {"data": data, "model": LOGISTIC, "penalty": {"kind": "l2", "strength": 0.1}}
    found = ends(**scene, optimizers=[NEWTON | {"steps": 30}])
    np.testing.assert_allclose(found[0], [*theirs.intercept_, *theirs.coef_[0]], atol=1e-7)


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("utf-8", "é α 😀"), ("cp1252", r"é \u03b1 \U0001f600"), ("ascii", r"\xe9 \u03b1 \U0001f600")],
)
def test_it_prints_on_any_console(printed, encoding, shown):
    _, output = printed({"optimizers": [BATCH | {"label": "é α 😀"}]}, encoding)
    assert output.startswith(f"{shown}: [")


def test_a_users_own_rule_is_refused():
    own = dl.Optimizer(rule=lambda theta, g, rate: theta - rate * g, learning_rate=0.1, steps=3)
    with pytest.raises(ValueError, match="a rule of your own"):
        dl.fit([1, 2, 3], [2, 4, 7], optimizers=[own]).export("python")


def test_labels_and_names_stay_text(reproduce):
    texts = ['"""\nraise SystemExit(3) #', "');exit(4)#", "{1/0} \\", "α = 0.1\u2028exit(5)"]
    data = {"kind": "inline", "x": [1, 2, 3], "y": [texts[0], texts[1], texts[0]]}
    data |= {"positive": texts[1], "x_names": ["x\rexit(6)"], "y_name": texts[0]}
    optimizers = [BATCH | {"label": text} for text in texts]
    reproduce({"data": data, "model": LOGISTIC, "optimizers": optimizers}, "utf-8")


@pytest.mark.parametrize(
    ("experiment", "field", "words"),
    [
        ({"model": {"kind": "formula"}}, "model.kind", "not for a formula"),
        ({"model": {"kind": "surface"}}, "model.kind", "not for a surface"),
        ({"model": {"kind": "network"}, "optimizers": [NEWTON]}, "optimizers", "Newton"),
        ({"data": {"rows": 9_000_000}, "optimizers": [MINI]}, "data", "in memory"),
    ],
)
def test_what_cannot_be_exported_is_refused(client, experiment, field, words):
    error = export(client, experiment, 422).json()
    assert error["field"] == field and words in error["message"]


def test_a_table_too_large_to_hold_is_refused(client, monkeypatch):
    monkeypatch.setattr(limits, "SCRIPT_CELLS", 100)
    data = {"kind": "table", "id": "tips", "x": ["total_bill"], "y": "tip"}
    assert "up to 50 rows" in export(client, {"data": data}, 422).json()["message"]
