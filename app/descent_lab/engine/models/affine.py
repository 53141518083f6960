"""h(x) = θ0 + θ1·x1 + θ2·x2 + …, for linear and logistic regression alike."""

from typing import Literal

import numpy as np
from pydantic import Field, StrictBool

from descent_lab.engine.arrays import Floats, matvec
from descent_lab.engine.losses import Loss, Slope
from descent_lab.engine.model import Model, ModelSpec
from descent_lab.engine.moments import Moments
from descent_lab.engine.objective import MeanLoss
from descent_lab.engine.optimum import Minimum, Twin, minimize
from descent_lab.fields import Degree
from descent_lab.jobs import Job


class Affine(Model):
    is_linear = stacks = True
    overheads = (0, 10_000)

    def __init__(self, features: int, intercept: bool) -> None:
        effort = 0.6 * features + (0 if intercept and features <= 12 else 4)
        super().__init__(features + intercept, effort)
        self.intercept = self.can_centre = intercept
        self.penalized[: int(intercept)] = 0

    def predict(self, theta: Floats, x: Floats) -> Floats:
        if theta.ndim == x.ndim == 2:
            # A product for each θ, so that it is rounded the same whatever comes with it.
            return self.predict(theta, x[None])
        if self.intercept:
            return theta[..., :1] + matvec(x, theta[..., 1:])
        return matvec(x, theta)

    def gradient(self, theta: Floats, x: Floats, y: Floats, slope: Slope) -> Floats:
        errors = slope(self.predict(theta, x), y)
        total = matvec(x.swapaxes(-1, -2), errors)
        if self.intercept:
            total = np.concatenate([errors.sum(axis=-1, keepdims=True), total], axis=-1)
        return total / y.shape[-1]

    def hessian(self, theta: Floats, x: Floats, y: Floats, loss: Loss) -> Floats:
        assert loss.curvature
        curvatures = loss.curvature(self.predict(theta, x), y)
        root = self.basis(x) * np.sqrt(curvatures / len(x))[..., None]
        return root.swapaxes(-1, -2) @ root

    def basis(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), x]) if self.intercept else x

    def sensitivity(self, objective: MeanLoss, theta: Floats) -> tuple[Floats, float]:
        assert objective.moments
        largest = np.maximum(objective.moments.low**2, objective.moments.high**2)[:-1]
        return objective.squares[0], self.intercept + largest.sum()

    def optimum(self, objective: MeanLoss, twin: Twin | None = None) -> Job[Minimum | None]:
        return minimize(objective, twin)

    def names(self, features: list[str], classes: tuple[str, ...] = ()) -> list[str]:
        return ["intercept", *features] if self.intercept else features

    def unscale(self, theta: Floats, centre: Floats, scale: Floats, raw: Moments) -> Floats:
        weights = theta[self.intercept :] / scale
        if not self.intercept:
            if (ones := raw.stand_in) is not None:
                weights[ones] -= weights @ centre / raw.low[ones]
            return weights
        constant = (raw.low == raw.high)[:-1]  # Such a column only ever adds to the intercept.
        intercept = theta[0] - weights @ centre + weights[constant] @ raw.low[:-1][constant]
        return np.r_[intercept, np.where(constant, 0, weights)]


class AffineModel(ModelSpec):
    intercept: StrictBool = True
    degree: Degree = Field(1, description="Adds every product of up to this many features.")

    @property
    def powers(self) -> int:
        return self.degree

    def build(self, features: list[str]) -> Affine:
        return Affine(len(features), self.intercept)


class LinearModel(AffineModel):
    """h(x) = θ₀ + θ₁x"""

    kind: Literal["linear"] = "linear"
    title, about, place = "Linear", "Fits a line. Its cost is one smooth bowl.", 1
    costs = ("half_mse", "mse", "absolute", "huber", "hinge")


class LogisticModel(AffineModel):
    """p(x) = σ(θ₀ + θ₁x)"""

    kind: Literal["logistic"] = "logistic"
    title, about, place = "Logistic", "Gives the probability of one of two classes.", 2
    costs = ("log_loss", "hinge")
