"""What may be done to a gradient before a rule is given it."""

from typing import Any

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.objective import Objective
from descent_lab.engine.penalties import l1_gradient
from descent_lab.engine.plan import Plan
from descent_lab.engine.random import NOISE, normal, stream


def adjusted(
    g: Floats, theta: Floats, objective: Objective, plan: Plan, seed: Any, t: int
) -> Floats:
    """Step t's gradient at θ, with any L1 penalty, then any noise, then any clipping."""
    if objective.l1:
        g = l1_gradient(g, theta, objective.l1 * objective.penalized)
    if plan.noise:
        g = noisy(g, plan.noise, seed, t)
    return clipped(g, plan.clip) if plan.clip else g


def noisy(g: Floats, deviation: float, seed: Any, t: int) -> Floats:
    """With step t's own noise added to each part."""
    size = g.shape[-1]
    return g + deviation * normal(stream(seed, NOISE)[..., None], (t - 1) * size + np.arange(size))


def clipped(g: Floats, most: float) -> Floats:
    """Scaled down to this norm, if it is longer (Pascanu, Mikolov and Bengio, 2013)."""
    return g * (most / np.maximum(np.linalg.norm(g, axis=-1, keepdims=True), most))
