"""Descent through REST, beside scikit-learn and NumPy doing the same work in this process."""

import itertools
import warnings

import httpx
import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.neural_network import MLPClassifier

from app.data.synthetic import Synthetic
from app.engine.rules import RULES
from tests.benchmarks.harness import report, seconds
from tests.servers import serving

RATE = 1e-3
ROWS = 100_000


def rows_of(shape, rows, features, noise=1.5):
    source = Synthetic(shape, rows, features, noise, seed=0)
    table = source.read(range(source.tiles))
    data = {"shape": shape, "rows": rows, "features": features, "noise": noise}
    return table[:, :-1].copy(), table[:, -1].copy(), data


class Race:
    def __init__(self, web):
        self.web, self.seeds = web, itertools.count()

    def rest(self, data, optimizers, **fields):
        """Seconds from sending the request to having parsed the answer."""
        optimizers = [{"learning_rate": RATE} | optimizer for optimizer in optimizers]

        def post():
            experiment = {"data": data, "optimizers": optimizers, "seed": next(self.seeds)} | fields
            paths = self.web.post("/api/runs", json=experiment).raise_for_status().json()["paths"]
            assert all(path["status"] == "finished" for path in paths)

        return seconds(post)

    def against(self, name, baseline, data, optimizer, at_least=2, copies=1, **fields):
        """`baseline(epochs)` gets enough epochs to take about a second."""
        epochs = max(1, round(3 / seconds(lambda: baseline(3), 2)))
        theirs = copies * seconds(lambda: baseline(epochs), 2)
        ours = self.rest(data, [optimizer | {"epochs": epochs}] * copies, **fields)
        each = 1e9 / (epochs * data["rows"] * copies)
        note = f"{ours * each:.3g} against {theirs * each:.3g} ns an example"
        report(name, theirs / ours, "×", at_least=at_least, note=note)


def scikit_learn(estimator, x, y, **settings):
    fixed = {"penalty": None, "learning_rate": "constant", "eta0": RATE, "tol": None} | settings
    return lambda epochs: estimator.set_params(max_iter=epochs, **fixed).fit(x, y)


def numpy_descent(x, y, batch, link=lambda h: h, update=lambda g, t: RATE * g):
    x, random = np.column_stack([np.ones(len(x)), x]), np.random.default_rng(0)

    def descend(epochs):
        theta, t = np.zeros(x.shape[1]), 0
        for _ in range(epochs):
            order = random.permutation(len(x)) if batch < len(x) else slice(None)
            shuffled, targets = x[order], y[order]
            for at in range(0, len(x), batch):
                rows, t = shuffled[at : at + batch], t + 1
                theta -= update(
                    rows.T @ (link(rows @ theta) - targets[at : at + batch]) / len(rows), t
                )

    return descend


def sigmoid(h):
    return 1 / (1 + np.exp(-h))


def widths(race):
    sgd, logistic = {"batch_size": 1}, {"model": {"kind": "logistic"}}
    for features in (1, 3, 10, 23, 50, 200):
        rows = ROWS if features < 200 else 80_000
        x, y, data = rows_of("line", rows, features)
        theirs = scikit_learn(SGDRegressor(), x, y)
        race.against(
            f"SGD, {features} features, against SGDRegressor",
            theirs,
            data,
            sgd,
            4 if features == 1 else 2,
        )
        theirs = numpy_descent(x, y, rows)
        race.against(
            f"Batch, {features} features, against NumPy",
            theirs,
            data,
            {},
            3 if features == 1 else 2,
        )
        if features in (1, 10, 50):
            x, y, data = rows_of("classes", rows, features)
            theirs = scikit_learn(SGDClassifier(loss="log_loss"), x, y)
            race.against(
                f"Logistic SGD, {features} features, against SGDClassifier",
                theirs,
                data,
                sgd,
                **logistic,
            )
            theirs = numpy_descent(x, y, rows, sigmoid)
            race.against(
                f"Logistic batch, {features} features, against NumPy", theirs, data, {}, **logistic
            )


def variations(race):
    x, y, data = rows_of("line", 77_777, 7)
    sgd = {"batch_size": 1}
    for batch in (7, 333, 5_001):
        theirs = numpy_descent(x, y, batch)
        race.against(
            f"Batches of {batch}, 7 features, against NumPy", theirs, data, {"batch_size": batch}
        )
    for order in ("shuffle_once", "with_replacement", "sorted", "as_given"):
        theirs = scikit_learn(SGDRegressor(), x, y, shuffle=order != "as_given")
        race.against(f"SGD, {order}, against SGDRegressor", theirs, data, sgd | {"order": order})
    for kind in ("l2", "l1"):
        theirs = scikit_learn(SGDRegressor(), x, y, penalty=kind)
        fields = {"penalty": {"kind": kind, "strength": 1e-4}, "standardize": False}
        race.against(f"SGD, {kind} penalty, against SGDRegressor", theirs, data, sgd, **fields)
    theirs = scikit_learn(SGDRegressor(), x, y, average=True)
    race.against("SGD, averaged, against SGDRegressor", theirs, data, sgd | {"average_from": 1})
    theirs = scikit_learn(SGDRegressor(), x, y, learning_rate="invscaling")
    scheduled = sgd | {"schedule": {"kind": "inverse_scaling"}}
    race.against("SGD, inverse scaling, against SGDRegressor", theirs, data, scheduled)
    theirs = scikit_learn(SGDRegressor(), x, y)
    race.against("Six SGDs at once, against six fits", theirs, data, sgd, copies=6)

    # No library has these rules for a linear model. Plain NumPy is a floor for any of them.
    theirs = seconds(lambda: numpy_descent(x, y, 32)(20), 2)
    for kind in (kind for kind, rule in RULES.items() if not rule.full_batch_only):
        ours = race.rest(data, [{"batch_size": 32, "epochs": 20, "rule": {"kind": kind}}])
        report(f"{kind}, batches of 32, against plain descent in NumPy", theirs / ours, "×", 2)


def networks(race):
    x, y, data = rows_of("moons", 2_000, 2, noise=0.15)
    for hidden, activation in (([8], "tanh"), ([16, 16], "tanh"), ([32, 32], "relu")):
        network = MLPClassifier(hidden_layer_sizes=hidden, activation=activation, solver="sgd")
        network.set_params(batch_size=10, momentum=0, n_iter_no_change=10**6)
        race.against(
            f"Network {hidden}, {activation}, batches of 10, against MLPClassifier",
            lambda epochs, network=network: network.set_params(max_iter=epochs).fit(x, y),
            data,
            {"batch_size": 10},
            at_least=10,
            model={"kind": "network", "hidden": hidden, "activation": activation},
        )


def surfaces(web):
    seeds = itertools.count(1)  # New data each time, so that nothing is kept from before.
    models = [{"kind": kind} for kind in ("linear", "logistic", "formula", "surface", "network")]
    for model in [*models, {"kind": "network", "hidden": [32, 32]}]:
        size = 21 if "hidden" in model else 61  # The page starts a large network's coarse.

        def post(model=model, size=size):
            experiment = {"model": model, "data": {"seed": next(seeds)}}
            web.post(
                "/api/surface", json={"experiment": experiment, "size": size}
            ).raise_for_status()

        name = f"Surface, {' '.join(map(str, model.values()))}, 200 rows, {size} × {size}"
        report(name, 1e3 * seconds(post), "ms", at_most=100)


def main():
    warnings.simplefilter("ignore")
    with serving() as server, httpx.Client(base_url=server.url, timeout=300) as web:
        for part in (widths, variations, networks):
            part(Race(web))
        surfaces(web)
