"""h(x) = θ0 + θ1·x1 + θ2·x2 + …, for linear and logistic regression alike."""

import numpy as np

from app.engine.arithmetic import add_scaled, dot
from app.engine.arrays import Floats
from app.engine.compiling import pasted
from app.engine.machine import piece
from app.engine.models.base import Model, Parts, Shape


@pasted
def predict(x: Floats, theta: Floats, shape: Shape, work: Floats) -> float:
    first = len(theta) - len(x)  # 1 if θ begins with an intercept.
    weighted = dot(x, piece(theta, first, len(x)))
    return theta[0] + weighted if first else weighted


@pasted
def add_gradient(
    x: Floats, theta: Floats, shape: Shape, work: Floats, slope: float, total: Floats
) -> None:
    first = len(theta) - len(x)
    if first:
        total[0] += slope
    add_scaled(piece(total, first, len(x)), slope, x)


FEW_FEATURES = 12  # Up to here, each size has a loop of its own, with θ held in registers.


class Affine(Model):
    def __init__(self, features: int, intercept: bool) -> None:
        self.intercept = intercept
        self.size = features + intercept
        few = intercept and features <= FEW_FEATURES
        self.parts = Parts("affine", predict, add_gradient, self.size if few else 0)
        self.penalized = np.r_[np.zeros(int(intercept)), np.ones(features)]
        self.effort = 0.6 * features + (0 if few else 4)

    def basis(self, x: Floats) -> Floats:
        """The design matrix X, with h = Xθ."""
        return np.column_stack([np.ones(len(x)), x]) if self.intercept else x

    def names(self, features: list[str]) -> list[str]:
        return ["intercept"] * self.intercept + features

    def unscale(self, theta: Floats, centre: Floats, scale: Floats) -> Floats:
        weights = theta[self.intercept :] / scale
        return np.r_[theta[0] - weights @ centre, weights] if self.intercept else weights
