"""A linear score for each class, which softmax turns into their probabilities.

θ is laid out as a network's layer is: each class's intercept, then each class's weight for the
first feature, and so on.
"""

from typing import Literal

import numpy as np

from descent_lab.bounds import need
from descent_lab.engine.arrays import Floats
from descent_lab.engine.losses import Loss, Slope, softmax
from descent_lab.engine.model import TOO_MANY_PARAMETERS, Model
from descent_lab.engine.models import affine
from descent_lab.engine.moments import Moments
from descent_lab.engine.objective import MeanLoss
from descent_lab.engine.optimum import Minimum, Twin
from descent_lab.engine.softmax_optimum import minimize_softmax
from descent_lab.jobs import Job


class Softmax(Model):
    is_linear = True
    usual_steps, usual_points = 20_000, 400
    overheads = (30, 25_000)

    def __init__(self, features: int, classes: int, intercept: bool) -> None:
        size = (features + intercept) * classes
        super().__init__(size, effort=20 + features + 0.25 * size)
        self.score = affine.Affine(features, intercept)  # The model of any one class's score.
        self.outputs, self.intercept, self.can_centre = classes, intercept, intercept
        self.layers = (features, classes)
        self.penalized = self.score.penalized.repeat(classes)

    def table(self, theta: Floats) -> Floats:
        """A view of θ with a column for each class."""
        return theta.reshape(*theta.shape[:-1], self.score.size, self.outputs)

    def predict(self, theta: Floats, x: Floats) -> Floats:
        table = self.table(theta)
        return table[..., :1, :] + x @ table[..., 1:, :] if self.intercept else x @ table

    def gradient(self, theta: Floats, x: Floats, y: Floats, slope: Slope) -> Floats:
        errors = slope(self.predict(theta, x), y) / len(y)
        by_weight = (x.T @ errors).ravel()
        return np.concatenate([errors.sum(axis=0), by_weight]) if self.intercept else by_weight

    def hessian(self, theta: Floats, x: Floats, y: Floats, loss: Loss) -> Floats:
        """The mean of xxᵀ ⊗ (diag(p) − ppᵀ)."""
        if theta.ndim > 1:
            return np.array([self.hessian(one, x, y, loss) for one in theta])
        basis, p = self.basis(x), softmax(self.predict(theta, x))
        both = (basis[:, :, None] * p[:, None, :]).reshape(len(x), self.size)
        own = self.table(basis.T @ both)[:, None] * np.eye(self.outputs)[:, None]
        return (own.reshape(self.size, self.size) - both.T @ both) / len(x)

    def basis(self, x: Floats) -> Floats:
        return self.score.basis(x)

    def sensitivity(self, objective: MeanLoss, theta: Floats) -> tuple[Floats, float]:
        return self.score.sensitivity(objective, theta)

    def optimum(self, objective: MeanLoss, twin: Twin | None = None) -> Job[Minimum | None]:
        return minimize_softmax(objective, self.score)

    def names(self, features: list[str], classes: tuple[str, ...] = ()) -> list[str]:
        return [f"{name} for {label}" for name in self.score.names(features) for label in classes]

    def unscale(self, theta: Floats, centre: Floats, scale: Floats, raw: Moments) -> Floats:
        each = [self.score.unscale(one, centre, scale, raw) for one in self.table(theta).T]
        return np.transpose(each).ravel()


class SoftmaxModel(affine.AffineModel):
    """p(x) = softmax(b + Wx)"""

    kind: Literal["softmax"] = "softmax"
    title, about, place = "Softmax", "Gives the odds of each of several classes.", 3
    costs = ("log_loss",)
    softmax_from = 2

    def for_classes(self, features: list[str], classes: int) -> Softmax:
        model = Softmax(len(features), classes, self.intercept)
        need("PARAMETERS", model.size, "data.x", TOO_MANY_PARAMETERS)
        return model
