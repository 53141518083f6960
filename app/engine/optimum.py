"""The exact minimum of linear and logistic models, found without gradient descent."""

import numpy as np

from app.engine.arithmetic import dot
from app.engine.arrays import Floats
from app.engine.compiling import kernel
from app.engine.models import Affine
from app.engine.objective import Objective, balanced, inverse


def minimize(objective: Objective) -> Floats | None:
    """The θ with the least cost, or None where the classes are too well separated to have one."""
    if objective.is_least_squares and not objective.l1:
        return normal_equations(objective)
    return newton(objective)


def normal_equations(objective: Objective) -> Floats:
    """Solved on the moments' factor, which keeps twice the digits that XᵀX would."""
    assert isinstance(objective.model, Affine)
    a, b = objective.squares
    centred = int(objective.model.intercept)  # Then the first equation only sets the intercept.
    size = a.shape[1] - centred
    ridge = np.sqrt(objective.l2 / objective.loss.weight) * np.eye(size)
    left, right = np.vstack([a[centred:, centred:], ridge]), np.r_[b[centred:], np.zeros(size)]
    lengths = np.linalg.norm(left, axis=0)
    lengths[lengths == 0] = np.inf  # A constant column gets no weight.
    weights = np.linalg.lstsq(left / lengths, right, rcond=1e-11)[0] / lengths
    return np.r_[b[0] - a[0, 1:] @ weights, weights] if centred else weights


def newton(objective: Objective) -> Floats | None:
    """Minimize J's quadratic approximation again and again, halving any step that raises J."""
    theta = np.zeros(objective.model.size)
    cost, flat = objective.costs(theta[None])[0], objective.hessian(theta)
    l1 = objective.l1 * objective.model.penalized
    may_separate = not (objective.l1 or objective.l2)
    for _ in range(60):
        slope, hessian = objective.gradients(theta[None])[0], objective.hessian(theta)
        step = lasso_step(hessian, slope, theta, l1) if objective.l1 else -inverse(hessian) @ slope
        if step @ flat @ step <= 1e-16 * (theta @ flat @ theta) + 1e-28 * cost:
            # Examples that are told apart perfectly no longer bend the surface.
            separated = may_separate and rank(hessian, flat) < rank(flat, flat)
            return None if separated else theta + step
        for _ in range(40):
            after = objective.costs((theta + step)[None])[0]
            if after <= cost * (1 + 1e-13):
                break
            step /= 2
        theta, cost = theta + step, after
        if may_separate and cost * len(objective.rows) < np.log(2):
            return None  # No example costs as much as a coin toss: all are on their right side.
    return None if may_separate else theta


def rank(matrix: Floats, like: Floats) -> int:
    scale = balanced(like)[1]
    return int(np.linalg.matrix_rank(matrix / np.outer(scale, scale), tol=1e-13, hermitian=True))


def lasso_step(hessian: Floats, slope: Floats, theta: Floats, l1: Floats) -> Floats:
    """The step that minimizes a quadratic plus Σ l1·|θ|."""
    linear, best = slope - hessian @ theta, theta.copy()
    for _ in range(40):
        coordinate_descent(hessian, linear, l1, best)
        # Once the zeros and signs are right, the rest is a linear system.
        on = (best != 0) | (l1 == 0)
        exact = np.zeros_like(best)
        exact[on] = -inverse(hessian[np.ix_(on, on)]) @ (linear + l1 * np.sign(best))[on]
        signs_hold = (np.sign(exact) == np.sign(best))[l1 > 0].all()
        if signs_hold and (np.abs(hessian @ exact + linear) <= l1 * (1 + 1e-9))[~on].all():
            return exact - theta
    return best - theta


@kernel
def coordinate_descent(hessian: Floats, linear: Floats, l1: Floats, theta: Floats) -> None:
    for _ in range(200):
        for j in range(len(theta)):
            theta[j] = 0
            pull = -linear[j] - dot(hessian[j], theta)
            if abs(pull) > l1[j] and hessian[j, j] > 0:
                theta[j] = np.sign(pull) * (abs(pull) - l1[j]) / hessian[j, j]
