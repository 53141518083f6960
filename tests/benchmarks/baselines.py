"""What people would use instead. Each takes x and y, and gives a function that does some epochs.

As a script, this makes its own data and runs one of them, as the alternative to the command.
"""

import json
import sys
import warnings

import numpy as np

RATE = 1e-3


def scikit_learn(x, y, classes=False, copies=1, **settings):
    from sklearn.linear_model import SGDClassifier, SGDRegressor

    estimator = SGDClassifier(loss="log_loss") if classes else SGDRegressor()
    fixed = {"penalty": None, "learning_rate": "constant", "eta0": RATE, "tol": None} | settings
    return lambda epochs: [
        estimator.set_params(max_iter=epochs, **fixed).fit(x, y) for _ in range(copies)
    ]


def mlp(x, y, hidden, activation):
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(hidden_layer_sizes=hidden, activation=activation, solver="sgd")
    network.set_params(batch_size=10, momentum=0, n_iter_no_change=10**6)
    return lambda epochs: network.set_params(max_iter=epochs).fit(x, y)


def numpy(x, y, batch=None, classes=False):
    x, random, batch = (
        np.column_stack([np.ones(len(x)), x]),
        np.random.default_rng(0),
        batch or len(x),
    )

    def descend(epochs):
        theta = np.zeros(x.shape[1])
        for _ in range(epochs):
            order = random.permutation(len(x)) if batch < len(x) else slice(None)
            shuffled, targets = x[order], y[order]
            for at in range(0, len(x), batch):
                rows = shuffled[at : at + batch]
                h = 1 / (1 + np.exp(-(rows @ theta))) if classes else rows @ theta
                theta -= RATE * (rows.T @ (h - targets[at : at + batch])) / len(rows)

    return descend


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    name, settings, data, epochs = json.loads(sys.argv[1])
    random = np.random.default_rng(0)
    x = random.normal(size=(data["rows"], data["features"]))
    y = x[:, 0] + random.normal(size=len(x))
    globals()[name](x, y if data["shape"] == "line" else y > 0, **settings)(epochs)
