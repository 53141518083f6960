"""Slips that newcomers make, and machines that are not as they should be."""

import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import descent_lab as dl

X, Y = [1, 2, 3, 4], [3, 5, 7, 10]


def bowl(theta):
    return (theta[0] - 3) ** 2 + 10 * (theta[1] + 1) ** 2


def heavy_ball(theta, g, rate, v, beta=0.9):
    v = beta * v + g
    return [theta - float(rate) * v, v]


@pytest.mark.parametrize("rate", [None, 0.1, 1e-6])
def test_a_wrong_sign_is_named_and_no_rate_is_offered(rate):
    def backwards(theta):
        return [-2 * (theta[0] - 3), -20 * (theta[1] + 1)]

    optimizer = {"learning_rate": rate, "steps": 200}
    own_gradient = dl.minimize(bowl, [1, 1], gradient=backwards, optimizers=[optimizer])
    optimizer["rule"] = lambda theta, g, rate: theta + rate * g
    own_rule = dl.fit(X, Y, optimizers=[optimizer, optimizer | {"batch_size": 1}])
    for path, culprit in [(own_gradient[0], "gradient"), *((path, "rule") for path in own_rule)]:
        assert (path.status, path.fix) == ("diverged", None)
        assert path.message.endswith(f"Check the sign in your {culprit}.")


def test_a_right_rule_that_overshoots_is_not_blamed_on_its_sign():
    path = dl.fit(X, Y, optimizers=[dl.Optimizer(heavy_ball, learning_rate=9)])[0]
    assert "overshoot" in path.message and path.fix


def test_an_own_rule_gets_a_plain_rate_and_can_be_pickled():
    result = dl.fit(X, Y, optimizers=[dl.Optimizer(heavy_ball, random_rate=True), "momentum"])
    again = dl.run(pickle.loads(pickle.dumps(result)))
    assert_allclose(again[0].theta, result[0].theta, 1e-12)
    assert_allclose(again[0].coefficients, np.polyfit(X, Y, 1)[::-1], 1e-6)


def test_only_the_math_modules_errors_and_complex_roots_are_holes():
    def fussy(theta):
        if theta[0] < 0.5:
            raise ValueError("expected a 2-D array")
        return theta[0]

    steps = [{"learning_rate": 0.3, "steps": 9}]
    with pytest.raises(ValueError, match="2-D"):
        dl.minimize(fussy, [1], optimizers=steps)
    for root in (lambda theta: float(theta[0]) ** 0.5, lambda theta: math.sqrt(theta[0])):
        assert "no finite value" in dl.minimize(root, [1], optimizers=steps)[0].message


def test_categories_are_labels_whatever_they_look_like():
    frame = pd.DataFrame({"age": np.arange(60.0), "y": np.random.default_rng(0).normal(size=60)})
    for categories in (pd.cut(frame.age, 3), [1, 5, 9] * 20, ["NA", "EU", "AS"] * 20):
        frame["kind"] = pd.Categorical(categories)
        result = dl.fit(frame, x="kind", y="y")
        within = frame.y - frame.groupby("kind", observed=True).y.transform("mean")
        assert (result.rows, len(result.problem.parameters)) == (60, 3)
        assert result.optimum.cost == pytest.approx((within**2).mean() / 2)


def test_paths_with_one_label_are_told_apart_in_a_frame():
    ours = [{"label": "A", "learning_rate": rate, "steps": 2} for rate in (0.1, 0.01)]
    late = {"label": "A", "iterates": [[0, 0], [1, 1]], "step_numbers": [5, 6]}
    result = dl.fit(X, Y, optimizers=[*ours, late])
    assert result.to_frame()["path"].tolist() == [0, 0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(("one", "label"), [("adam", "Adam"), (heavy_ball, "heavy_ball")])
def test_one_rule_needs_no_list(one, label):
    assert [path.label for path in dl.fit(X, Y, optimizers=one)] == [label]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda: dl.Optimizer("sgd"), "batch_size=1"),
        (lambda: dl.Optimizer("adam", beta1=0.8), '"kind": "adam", "beta1"'),
        (lambda: dl.fit(X=X, y=Y), r"fit\(X, y\)"),
    ],
)
def test_a_refusal_says_what_to_write(slip, advice):
    with pytest.raises(ValueError, match=advice):
        slip()


def test_a_path_object_in_sys_path_and_then_damaged_files_stop_no_fit(tmp_path):
    script = """
import pathlib, sys, descent_lab as dl
from descent_lab.engine.compiled import store
from descent_lab.experiment import loops
sys.path.append(pathlib.Path(".."))
loops.COMPILING = 0
print(dl.fit([1, 2], [2, 4], optimizers=[{}], progress=False)[0].status, bool(store.LOADED))
"""

    def run():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=env, text=True)

    assert run() == "converged True\n"
    [walk] = tmp_path.rglob("*walk*.nbc")
    walk.write_bytes(b"")
    assert run() == "converged False\n"
    assert not walk.exists()
