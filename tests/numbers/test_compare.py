"""scikit-learn is given the experiment's own problem, and is judged fairly."""

import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from tests.engine.naive import made_up
from tests.numbers.awkward import inline

PATIENT = {"tol": None, "max_iter": 3_000}


def entries(post, source, scikit_learn=None, **experiment):
    found = post("compare", {"experiment": experiment, "scikit_learn": scikit_learn or {}})
    return [entry for entry in found["entries"] if entry["source"] in source]


@pytest.mark.parametrize("kind", ["l1", "l2"])
@pytest.mark.parametrize("cost", ["half_mse", "mse", "log_loss"])
def test_it_minimizes_the_same_penalized_cost(post, kind, cost):
    classes = cost == "log_loss"
    fields = {"data": made_up(2, rows=80, features=4, classes=classes)[2], "standardize": True}
    fields |= {"model": {"kind": "logistic" if classes else "linear"}, "cost": cost}
    penalty = {"kind": kind, "strength": 0.1}
    best, fit = entries(post, ("exact", "scikit-learn"), PATIENT, **fields, penalty=penalty)
    assert f"penalty='{kind}', alpha={0.05 if cost == 'mse' else 0.1}" in fit["call"]
    assert fit["cost"] == pytest.approx(best["cost"], rel=1e-3) and fit["distance"] < 0.02


def test_a_notebook_users_own_fits_still_warn_afterwards(post):
    assert "max_iter" in entries(post, ["scikit-learn"], {"max_iter": 1})[0]["stopped_because"]
    assert not [rule for rule in warnings.filters if rule[2] is ConvergenceWarning]


def test_standardizing_is_advised_only_of_features_that_need_it(post):
    circles = {"data": {"shape": "circles"}, "model": {"kind": "logistic"}}
    said = [fit["stopped_because"] for fit in entries(post, ["scikit-learn"], **circles)]
    assert "worse than it began" in said[0] and "standardized" not in "".join(said)
    years = {"data": inline(np.arange(1990, 2020), np.arange(30)), "standardize": False}
    assert "standardized" in entries(post, ["scikit-learn"], **years)[0]["stopped_because"]


@pytest.mark.parametrize("second", [[1] * 5, [-4, -2, 0, 2, 4]], ids=["ones", "twice"])
def test_distance_is_to_the_nearest_of_many_optima(post, second):
    x, y = np.c_[np.arange(-2, 3), second], np.array([-2, 1, 4, 7, 10])
    optimizers = [{"learning_rate": 0.1, "steps": steps} for steps in (2, 500)]
    near, there = entries(post, ["path"], data=inline(x, y), optimizers=optimizers)
    rows = np.c_[np.ones(5), x]
    assert there["distance"] < 1e-12
    shortest = np.linalg.pinv(rows) @ (y - rows @ near["theta"])
    assert near["distance"] == pytest.approx(np.linalg.norm(shortest))
