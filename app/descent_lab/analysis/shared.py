"""Small things that several analyses need."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from descent_lab.analysis.views import Plane, plane_vectors, table
from descent_lab.engine.arrays import Floats, Ints
from descent_lab.engine.orders import Order
from descent_lab.engine.plan import Plan, batching
from descent_lab.errors import Refusal
from descent_lab.experiment.setup import Setup
from descent_lab.fields import checked_as

CountTable = Annotated[Ints, checked_as(list[list[int]])]


def seen_by(setup: Setup, optimizer: int) -> tuple[Setup, Plan]:
    """The setup with this optimizer's start, and its plan."""
    if optimizer >= len(setup.plans):
        raise Refusal("optimizer", f"Choose an optimizer from 0 to {len(setup.plans) - 1}.")
    setup.optimizer(optimizer)  # It refuses a given path.
    return setup.at(optimizer), setup.plans[optimizer]


def one_theta(setup: Setup, theta: list[float]) -> Floats:
    return table([theta], setup.problem.model.size, "theta")[0]


@np.errstate(all="ignore")
def drawn(setup: Setup, thetas: Floats, plane: Plane | None) -> Floats:
    """Where each θ is in the plane or, with no plane, θ itself."""
    if not plane:
        return thetas
    origin, axes = plane_vectors(setup, plane)
    # As one table, since NumPy is slow at many small products.
    return ((thetas.reshape(-1, len(origin)) - origin) @ axes.T).reshape(*thetas.shape[:-1], 2)


def fitted_to(plan: Plan, rows: int, batch: int, order: Order) -> Plan:
    """The plan for this many held rows, read in batches of this size."""
    batch, epoch_rows, order = batching(rows, batch if batch < rows else "all", order)
    return replace(plan, batch=batch, epoch_rows=epoch_rows, order=order)


@np.errstate(all="ignore")
def went_up(setup: Setup, before: Floats, after: Floats) -> np.ndarray:
    """Whether J rose by more than rounding could explain."""
    return after - before > 1e-13 * np.abs(before) + 1e-24 * abs(setup.start_cost)
