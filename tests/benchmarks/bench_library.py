"""`import descent_lab` beside scikit-learn, as a notebook meets each. Data is new for every fit."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.linear_model import LogisticRegression

import descent_lab as dl
from descent_lab.engine import compiled
from descent_lab.engine.compiled import store
from tests.benchmarks import baselines
from tests.benchmarks.harness import report, seconds

SMALL = "import numpy as np; x = np.random.default_rng(0).normal(size=(200, 1)); y = 2 * x[:, 0] + "
SMALL += "np.random.default_rng(1).normal(size=200); "
OURS = SMALL + "import descent_lab as dl; dl.fit(x, y)"
THEIRS = SMALL + "from sklearn.linear_model import SGDRegressor; SGDRegressor().fit(x, y)"
SEEDS = itertools.count()


def fresh_python():
    def timed(code, repeats, **variables):
        command, env = [sys.executable, "-c", code], os.environ | variables
        return seconds(lambda: subprocess.run(command, env=env, check=True), repeats)

    theirs = timed(THEIRS, 5)
    compare("A fresh Python, import and a small fit", timed(OURS, 5), theirs, 2)
    with tempfile.TemporaryDirectory() as folder:
        # As pip leaves it: with Python's bytecode, and with nothing that Numba made.
        package, leave_out = Path(folder, "descent_lab"), shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(dl.__file__).parent, package, ignore=leave_out)
        subprocess.run([sys.executable, "-m", "compileall", "-q", package], check=True)
        compare("The same, with nothing compiled", timed(OURS, 1, PYTHONPATH=folder), theirs, 2)


def compare(name, ours, theirs, goal):
    note = f"{1e3 * ours:.1f} ms against {1e3 * theirs:.1f}"
    report(name, theirs / ours, "×", at_least=goal, note=note)


def race(name, make, ours, theirs, goal, repeats=7):
    """The two take turns on the same rows, and the best time of each counts."""
    times = []
    for _ in range(repeats):
        x, y = make(np.random.default_rng(next(SEEDS)))
        times.append([seconds(lambda: fit(x, y), 1) for fit in (ours, theirs)])  # noqa: B023
    compare(name, *np.min(times, axis=0), goal)


def sgd(rows, features, epochs, goal):
    def make(random):
        x = random.normal(size=(rows, features))
        return x, x.sum(axis=1) + random.normal(size=rows)

    optimizer = dl.Optimizer(batch_size=1, learning_rate=baselines.RATE, epochs=epochs)
    race(
        f"Shuffled SGD, {rows:,} rows of {features}, {epochs} epochs",
        make,
        lambda x, y: dl.fit(x, y, optimizers=[optimizer], progress=False),
        lambda x, y: baselines.scikit_learn(x, y)(epochs),
        goal,
    )


def network(hidden, activation, how, goal, epochs=10):
    def make(random):
        x = random.normal(size=(2_000, 2))
        return x, x[:, 0] * x[:, 1] > 0

    model = {"kind": "network", "hidden": hidden, "activation": activation}
    optimizer = dl.Optimizer(batch_size=10, learning_rate=baselines.RATE, epochs=epochs)
    race(
        f"Network {hidden}, {activation}, {epochs} epochs, {how}",
        make,
        lambda x, y: dl.fit(x, y, model=model, optimizers=[optimizer], progress=False),
        lambda x, y: baselines.mlp(x, y, hidden, activation)(epochs),
        goal,
        repeats=3,
    )


def solver(name, optimizer, iterations):
    def make(random):
        x = random.normal(size=(5_000, 10))
        return x, x.sum(axis=1) + random.logistic(size=len(x)) > 0

    fields = {"model": "logistic", "optimizers": [optimizer | {"rule": name}], "progress": False}
    theirs = LogisticRegression(solver=name, C=np.inf, max_iter=iterations, tol=0)
    title = f"{name}, {iterations} iterations on 5,000 rows of 10"
    race(title, make, lambda x, y: dl.fit(x, y, **fields), theirs.fit, 2)


def main():
    warnings.filterwarnings("ignore", module="sklearn")
    fresh_python()
    for epochs in (5, 50):
        for rows, features, goal in ((130_000, 1, 4), (70_000, 9, 2), (50_000, 13, 2)):
            sgd(rows, features, epochs, goal)
    solver("lbfgs", {"steps": 15}, 15)
    solver("saga", {"batch_size": 1, "epochs": 3}, 3)
    shapes = ([8], "tanh"), ([16, 16], "tanh"), ([32, 32], "relu")
    for shape in shapes:
        network(*shape, "with Numba", 8)
    with mock.patch.object(store, "has_numba", bool), mock.patch.object(compiled, "KERNELS", {}):
        for shape in shapes:
            network(*shape, "without Numba", 3)
