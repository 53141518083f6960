"""Gradient descent as a textbook writes it. It shares no code with the engine."""

import math

import numpy as np

MASK = 2**64 - 1


def splitmix(state, n):
    """Output number n of the generator, stepped there the slow way."""
    for _ in range(n + 1):
        state = (state + 0x9E3779B97F4A7C15) & MASK
    z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def epoch_order(order, y, batch, seed, epoch):
    m = len(y)
    if order == "as_given":
        return list(range(m))
    if order == "sorted":
        return sorted(range(m), key=lambda i: y[i])
    key = splitmix(splitmix(splitmix(seed, 1), 0 if order == "shuffle_once" else epoch), 0)
    if order == "with_replacement":
        return [(splitmix(key, k) >> 32) * m >> 32 for k in range(math.ceil(m / batch) * batch)]
    rows = list(range(m))
    for i in range(m):
        j = (splitmix(key, i) >> 32) * (i + 1) >> 32
        rows[i], rows[j] = rows[j], rows[i]
    return rows


def linear_gradient(x, y, theta):
    return x.T @ (x @ theta - y) / len(y)


def logistic_gradient(x, y, theta):
    return x.T @ (1 / (1 + np.exp(-x @ theta)) - y) / len(y)


def descend(x, y, start, batch, epochs, update, order="as_given", seed=0, slope=linear_gradient):
    """Every iterate. `update(theta, gradient, t)` gives the next θ, with t counted from 1."""
    path = [np.array(start, float)]
    for epoch in range(epochs):
        rows = epoch_order(order, y, batch, seed, epoch)
        for at in range(0, len(rows), batch):
            chosen = rows[at : at + batch]
            path.append(update(path[-1], slope(x[chosen], y[chosen], path[-1]), len(path)))
    return np.array(path)


def plain(rate):
    return lambda theta, g, t: theta - rate * g


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def made_up(seed, rows=23, features=2, classes=False):
    """Seeded x and y, and the same as an experiment's data."""
    random = np.random.default_rng(seed)
    x = random.normal(0.3, 1, (rows, features))
    y = 1 + x @ random.normal(size=features) / features**0.5 + random.normal(size=rows)
    y = (y > np.median(y)).astype(float) if classes else y
    return x, y, {"kind": "inline", "x": x.tolist(), "y": y.tolist()}
