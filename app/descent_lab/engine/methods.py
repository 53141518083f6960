"""Rules that look at J for themselves, through a `probe`: searches, and SGD with less variance.

A search takes no `g`. Its last look gave the gradient, and `here` carries that to the next step.
"""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.rule import Next, rule
from descent_lab.engine.search import Point, search
from descent_lab.engine.settings import Setting

if TYPE_CHECKING:
    from descent_lab.engine.probe import Probe

Slack = Annotated[float, Setting("c₂", 1e-6, 0.99)]
History = Annotated[float, Setting("m", 1, 100)]
Passes = Annotated[float, Setting("n", 0.01, 1_000)]


@rule("Line search", "θ ← θ − αg, with the α at which J is lowest", stacks=False)
def line_search(
    theta: Floats, rate: float, t: int, here: Point, slack: Slack = 0.001, *, probe: "Probe"
) -> Next:
    """Go straight downhill as far as J falls. Each step then turns a right angle (Cauchy, 1847)."""
    if t == 1:
        here = Point(theta, *probe.evaluate(theta), 0.0)
    here = search(probe.evaluate, here, -here.g, rate, slack)
    return here.theta, here


@rule(
    "Conjugate gradient",
    "θ ← θ + αd, with the best α;  β = max(0, g′·(g′ − g) / g·g);  d ← βd − g′",
    stacks=False,
)
def conjugate_gradient(
    theta: Floats, rate: float, t: int, here: Point, direction: Floats, slack: Slack = 0.1,
    *, probe: "Probe",
) -> Next:  # fmt: skip
    """Search in directions that never undo each other's progress (Polak and Ribiere, 1969)."""
    if t == 1:
        here = Point(theta, *probe.evaluate(theta), 0.0)
    if not here.g @ direction < 0:
        direction = -here.g
    there = search(probe.evaluate, here, direction, rate, slack)
    beta = np.fmax(0, there.g @ (there.g - here.g) / (here.g @ here.g))
    return there.theta, there, beta * direction - there.g


@rule(
    "L-BFGS",
    "θ ← θ − α H⁻¹g, with H estimated from the last m steps, and α from a search",
    rate=lambda on: 1.0,
    stacks=False,
)
def lbfgs(
    theta: Floats, rate: float, t: int, here: Point, pairs: Any,
    history: History = 10, slack: Slack = 0.9, *, probe: "Probe",
) -> Next:  # fmt: skip
    """Newton's step, with the curvature learnt from how g has changed (Liu and Nocedal, 1989)."""
    if t == 1:
        here, pairs = Point(theta, *probe.evaluate(theta), 0.0), []
    there = search(probe.evaluate, here, -inverse_curvature(pairs, here.g), rate, slack)
    s, y = there.theta - here.theta, there.g - here.g
    pairs = [*pairs, (s, y)][-round(history) :] if s @ y > 0 else []
    return there.theta, there, pairs


def inverse_curvature(pairs: list[tuple[Floats, Floats]], g: Floats) -> Floats:
    """The inverse Hessian times g, given recent steps s and the changes y that they made to g."""
    if not pairs:
        return g / (np.linalg.norm(g) or 1)
    shares = []
    for s, y in reversed(pairs):
        shares.append(s @ g / (s @ y))
        g = g - shares[-1] * y
    s, y = pairs[-1]
    g = g * (s @ y / (y @ y))
    for s, y in pairs:
        g = g + (shares.pop() - y @ g / (s @ y)) * s
    return g


@rule(
    "SVRG",
    "every n passes, θ̃ ← θ and μ ← ∇J(θ̃);  θ ← θ − α (g − g̃ + μ), with g̃ the batch's at θ̃",
    rate=lambda on: on.inverse_smoothness / 4,
    stacks=False,
)
def svrg(
    theta: Floats, g: Floats, rate: float, t: int, snapshot: Floats, mean: Floats,
    passes: Passes = 1, *, probe: "Probe",
) -> Next:  # fmt: skip
    """Correct each batch by how wrong it was at a snapshot (Johnson and Zhang, 2013)."""
    if (t - 1) % max(round(passes * probe.steps_per_epoch), 1) == 0:
        snapshot, mean = theta, probe.full_gradient(theta)
    return theta - rate * (g - probe.batch_gradient(snapshot) + mean), snapshot, mean


@rule(
    "SAGA",
    "θ ← θ − α (g − aᵢ + mean of every a);  aᵢ ← g, for the example i that was read",
    rate=lambda on: on.inverse_smoothness / 3,
    stacks=False,
)
def saga(
    theta: Floats, g: Floats, rate: float, table: Floats, mean: Floats, *, probe: "Probe"
) -> Next:
    """Correct each example by its last gradient (Defazio, Bach and Lacoste-Julien, 2014)."""
    if table.ndim == 1:  # Memory starts as one row of zeros, and each example needs its own.
        table = np.zeros((probe.count, len(theta)))
    rows, gradients = probe.example_gradients(theta)
    theta = theta - rate * (g - table[rows].sum(axis=0) / len(rows) + mean)
    if len(rows) > 1:
        rows, once = np.unique(rows, return_index=True)  # A draw may repeat a row.
        gradients = gradients[once]
    mean = mean + (gradients - table[rows]).sum(axis=0) / probe.count
    table[rows] = gradients
    return theta, table, mean
