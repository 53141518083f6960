"""The compiled loop is held to the definition, and a run stays with the loop that made it."""

import random
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from descent_lab.analysis.cloud import cloud
from descent_lab.analysis.steps import explain
from descent_lab.engine import lasso
from descent_lab.engine import random as generator
from descent_lab.engine.compiled import store
from descent_lab.engine.compiled.descent import CompiledDescent
from descent_lab.engine.descent import ESCAPED, SETTLED, Descent
from descent_lab.engine.orders import ORDERS
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.experiment import loops
from descent_lab.experiment.run import run
from descent_lab.jobs import complete
from descent_lab.tables import BUILT_IN

CHAOTIC = {
    "model": {"kind": "surface", "name": "bumpy"},
    "optimizers": [{"learning_rate": 0.9, "random_rate": True, "steps": 400}],
}


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(loops, "_on_numpy", {})


def both(setup, starts=None, seeds=None):
    """The first optimizer's whole path by the definition, and by the compiled loop."""
    problem, plan = setup.problem, setup.plans[0]
    assert complete(problem.loop(plan, setup.start, setup.seed, np.inf)) is CompiledDescent
    given = (setup.start, setup.seed) if starts is None else (starts, seeds)
    marks = np.arange(plan.steps + 1)
    descents = [problem.descent(loop, plan, *given, marks) for loop in (Descent, CompiledDescent)]
    for descent in descents:
        complete(descent.go_to())
    return descents


def mixture(seed, kinds=("linear", "linear", "logistic", "network", "formula", "surface")):
    pick = random.Random(seed).choice
    kind = pick(kinds)
    optimizer = {
        "batch_size": pick([1, 1, 4, 7, "all"]),
        "order": pick(ORDERS).name,
        "learning_rate": 0.01,
        "rule": {"kind": pick(["gradient"] * 8 + [k for k in RULES if not RULES[k].extras])},
        "schedule": {"kind": pick(["constant"] * 4 + [*SCHEDULES])},
        "random_rate": pick([False, False, True]),
        "rate_changes": pick([[], [{"step": 20, "learning_rate": 0.003}]]),
        "average_from": pick([None, None, None, 30]),
        "tolerance": pick([None, 0.004]),
        "steps": 70,
        "warmup": seed % 3 * 9,
    }
    model, features = {"kind": kind}, 1
    if kind in ("linear", "logistic"):
        model["intercept"], features = pick([True, True, False]), pick([1, 2, 3, 9, 20, 70])
    if kind == "network":
        model |= {"hidden": pick([[3], [5, 4]]), "activation": pick(["tanh", "relu"])}
    return {
        "model": model,
        "data": {"rows": 23, "features": features, "seed": seed},
        "cost": pick(["half_mse", "mse"]) if kind == "linear" else None,
        "penalty": pick([None, None, {"kind": "l2", "strength": 0.3}, {"kind": "l1"}]),
        "standardize": False,
        "start": "random",
        "seed": seed,
        "optimizers": [optimizer],
    }


@pytest.mark.parametrize("seed", range(120))
def test_any_mixture_takes_the_definitions_steps(set_up, seed):
    defined, compiled = both(set_up(**mixture(seed)))
    assert (compiled.step, compiled.status) == (defined.step, defined.status)
    made = slice(defined.marked)
    assert_allclose(compiled.trace[made], defined.trace[made], rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("rule", [{"kind": "saga"}, {"kind": "svrg", "passes": 0.6}], ids=str)
def test_less_variance_takes_the_definitions_steps_and_reads_as_much(set_up, rule, seed):
    fields = mixture(seed, ("linear", "logistic", "softmax", "network", "formula"))
    fields["optimizers"][0]["rule"] = rule
    fields["penalty"] = {"strength": 0.3} if fields["penalty"] else None
    defined, compiled = both(set_up(**fields))
    assert (compiled.step, compiled.status) == (defined.step, defined.status)
    made = np.arange(defined.marked)
    assert_allclose(compiled.trace[made], defined.trace[made], rtol=1e-10, atol=1e-11)
    assert_array_equal(compiled.examples(made), defined.examples(made))


@pytest.mark.parametrize("order", ["as_given", "with_replacement"])
@pytest.mark.parametrize("rule", ["saga", "svrg"])
def test_a_probe_sees_the_whole_of_a_batch_that_is_summed_in_blocks(set_up, rule, order):
    optimizer = {"rule": {"kind": rule}, "batch_size": 3_000, "order": order, "steps": 9}
    optimizer["learning_rate"] = 0.1
    defined, compiled = both(set_up(data={"rows": 9_001}, optimizers=[optimizer]))
    assert_allclose(compiled.trace, defined.trace, atol=1e-12)


def test_svrg_can_pause_between_its_snapshots(either_loop, set_up):
    optimizer = {"rule": {"kind": "svrg", "passes": 0.01}, "learning_rate": 0.01, "epochs": 1}
    setup = set_up(data={"rows": 5_000}, optimizers=[optimizer])
    descent = complete(setup.begin(setup.plans[0], np.arange(1)))
    descent.advance(1)
    assert descent.step == 1


@pytest.mark.parametrize("rule", ["saga", "svrg"])
def test_less_variance_is_replayed_from_a_checkpoint(either_loop, set_up, rule):
    optimizer = {"rule": {"kind": rule}, "learning_rate": 0.01, "steps": 60}
    setup = set_up(data={"rows": 20}, optimizers=[optimizer])
    trace = complete(run(setup)).paths[0].trace
    for first in (36, 39):  # The second goes on from where the first stopped.
        for step in complete(explain(setup, 0, first, 3)).steps:
            assert_array_equal([step.before, step.after], trace.theta[step.step - 1 :][:2])
            assert step.examples == trace.examples[step.step]
    crowd = complete(cloud(setup, 0, 3, 61, None))
    assert_array_equal(crowd.theta[0], np.float32(trace.theta))
    assert_array_equal(crowd.examples, trace.examples)


@pytest.mark.parametrize("batch", [1, 6, "all"])
def test_softmax_on_the_digits_takes_the_definitions_steps(set_up, batch):
    digits = next(table for table in BUILT_IN if table["id"] == "digits")
    data = {"kind": "table"} | {name: digits[name] for name in ("id", "x", "y")}
    heavy = {"batch_size": batch, "learning_rate": 0.01, "steps": 9, "rule": {"kind": "momentum"}}
    fields = {"data": data, "model": {"kind": "softmax"}, "start": "random"}
    defined, compiled = both(set_up(optimizers=[heavy], **fields))
    assert_allclose(compiled.trace, defined.trace, atol=1e-11)


@pytest.mark.parametrize("features", [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 32, 33, 64, 65])
@pytest.mark.parametrize("kind", ["linear", "logistic"])
def test_sgd_reads_each_feature_once_at_every_width(set_up, kind, features):
    sgd = {"batch_size": 1, "learning_rate": 0.01, "epochs": 4}
    fields = {"data": {"rows": 31, "features": features}, "model": {"kind": kind}}
    fields |= {"penalty": {"strength": 0.2}, "standardize": False, "start": "random"}
    defined, compiled = both(set_up(optimizers=[sgd], **fields))
    assert_allclose(compiled.trace, defined.trace, atol=1e-13)


@pytest.mark.parametrize("seed", range(40))
def test_many_runs_at_once_are_each_the_run_alone(set_up, seed):
    setup = set_up(**mixture(1_000 + seed, ("linear", "logistic", "formula", "surface")))
    starts, seeds = setup.start * np.array([[1], [-1], [0.01]]), np.array([5, 6, 7])
    defined, compiled = both(setup, starts, seeds)
    assert_allclose(compiled.trace, defined.trace, rtol=1e-10, atol=1e-11)
    alone = both(setup, starts[1], seeds[1])[1]
    assert_array_equal(compiled.trace[1, : alone.marked], alone.trace[: alone.marked])


def test_runs_that_end_early_stay_put_or_have_no_value(set_up):
    optimizer = {"learning_rate": 0.1, "steps": 60, "tolerance": 1e-3}
    setup = set_up(model={"kind": "surface", "expression": "t0^4 + t1^2"}, optimizers=[optimizer])
    for descent in both(setup, np.array([[0, 0.1], [9, 0], [1, 1e6]]), np.zeros(3, int)):
        assert descent.status[:2].tolist() == [SETTLED, ESCAPED]
        assert descent.trace[0, -1, 1] == pytest.approx(0.1 * 0.8**15)  # Its 15th step is < 0.001.
        assert np.isnan(descent.trace[1, -1]).all() and np.isfinite(descent.trace[2]).all()


def test_accelerated_functions_give_the_same_bits():
    complete(future for future in store.build([store.CORE]))
    assert store.load([store.CORE])
    key, results = np.uint64(7), []
    for choose in (lambda function: function, lambda function: function.__wrapped__):
        bells, table = np.empty(48), np.random.default_rng(0).normal(size=(6, 7))
        choose(generator.fill_bell)(key, 2**40, bells)
        choose(lasso.clear_below)(table, 0, 0)
        results.append(np.r_[bells, table.ravel(), choose(generator.permutation)(key, 1_000)])
    assert_array_equal(*results)


def test_a_chaotic_run_and_its_replays_keep_their_loop_when_compiling_ends(set_up, monkeypatch):
    defined, compiled = both(set_up(**CHAOTIC))
    assert np.abs(defined.theta - compiled.theta).max() > 1e-3
    with monkeypatch.context() as compiling:
        compiling.setattr(store, "is_built", lambda part: False)
        compiling.setattr(store, "build", lambda parts: [])
        first = complete(run(set_up(**CHAOTIC))).paths[0].theta
    assert_array_equal(first, defined.theta)

    setup = set_up(**CHAOTIC)
    assert_array_equal(complete(run(setup)).paths[0].theta, first)
    assert_array_equal(complete(explain(setup, 0, 400, 1)).steps[0].after, first)
    assert_array_equal(complete(cloud(setup, 0, 5, 2, None)).theta[0, -1], np.float32(first))
    other = set_up(**CHAOTIC, seed=1)
    assert isinstance(complete(other.begin(other.plans[0], np.arange(1))), CompiledDescent)


def test_numpy_takes_over_if_the_compiler_cannot_run(tmp_path):
    script = f"""
import os, sys
os.environ["DESCENT_LAB_COMPILED"] = {str(tmp_path / "stamp")!r}
sys.executable = {str(tmp_path / "gone")!r}
import descent_lab as dl
from descent_lab.experiment import loops
loops.COMPILING = 0
print(dl.run().paths[0].status)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("Numba failed")) == ("converged\n", 1)


@pytest.mark.parametrize("route", ["cloud", "sweep", "basins", "steps", "uphill"])
@pytest.mark.parametrize("kind", ["linear", "logistic"])
def test_an_overlay_is_the_same_without_numba(post, monkeypatch, route, kind):
    sgd = {"batch_size": 1, "learning_rate": 0.05, "steps": 90}
    body = {"experiment": {"data": {"rows": 20}, "model": {"kind": kind}, "optimizers": [sgd]}}
    more, compared = {
        "cloud": ({"seeds": 7}, lambda answer: answer["mean"]),
        "sweep": ({"learning_rates": [0.05, 9], "batch_sizes": [2]}, lambda a: a["examples"]),
        "basins": ({"size": 4}, lambda answer: answer["reaches"]),
        "steps": ({"first": 50, "count": 3}, lambda a: [step["after"] for step in a["steps"]]),
        "uphill": ({}, lambda answer: answer["step"]),
    }[route]
    monkeypatch.setattr(loops, "COMPILING", 0)
    fast = compared(post(route, body | more))
    monkeypatch.setattr(store, "has_numba", lambda: False)
    slow = compared(post(route, body | more))
    assert len(fast)
    assert_allclose(np.array(slow, float), np.array(fast, float), atol=1e-10)
