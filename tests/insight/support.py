import numpy as np


def scatter(seed, rows=40, features=1, noise=1.0):
    """Inline data from NumPy's own generator, with its design matrix and targets."""
    rng = np.random.default_rng(seed)
    x = rng.normal(rng.uniform(-1, 1, features), rng.uniform(0.6, 1.5, features), (rows, features))
    y = 1 + x @ rng.normal(size=features) + noise * rng.normal(size=rows)
    data = {"kind": "inline", "x": x.tolist(), "y": y.tolist()}
    return data, np.column_stack([np.ones(rows), x]), y


def experiment(data=None, /, fields=None, **optimizer):
    """One optimizer, on unscaled data."""
    return {"data": data, "standardize": False, "optimizers": [optimizer]} | (fields or {})


def trace_of(post, asked, **fields):
    trace = post("runs", asked | fields)["paths"][0]["trace"]
    return {name: np.array(column) for name, column in trace.items()}


def half_mse(design, y, thetas):
    return ((np.asarray(thetas) @ design.T - y) ** 2).mean(axis=-1) / 2
