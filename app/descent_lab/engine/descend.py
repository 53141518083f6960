"""Gradient descent. This is the definition: it runs every model, rule and order.

Batch descent, mini-batches and SGD differ only in how many examples a batch has. The faster loop
in `compiled/` is tested against this one.
"""

from collections.abc import Iterator
from typing import Any

from descent_lab.engine.batches import Reader
from descent_lab.engine.gradients import adjusted
from descent_lab.engine.objective import Objective
from descent_lab.engine.penalties import stop_at_zero
from descent_lab.engine.plan import Plan
from descent_lab.engine.probe import Probe
from descent_lab.engine.state import State


def descend(objective: Objective, plan: Plan, state: State, reader: Reader) -> Iterator[int]:
    """Move `state` downhill. Pauses after each step, and says how far the batches have come.

    The `yield from` lets it pause inside a batch too, which may be of 300 million rows.
    """
    rule = plan.rule
    for t in range(state.step + 1, plan.steps + 1):
        before, batch, rate = state.theta, reader.batch(t), plan.rate_at(t, reader.seed)

        # The gradient. A line search has it already, from its last look.
        g: Any = None if rule.searches else (yield from batch.mean(objective.gradient, before))
        g = adjusted(g, before, objective, plan, reader.seed, t)  # For L1, noise and clipping.

        extras: dict[str, Any] = {"probe": Probe(objective, batch)} if rule.probes else {}
        if rule.needs_hessian:
            extras["hessian"] = yield from batch.mean(objective.hessian, before)

        # The update. For plain descent it is θ − rate · g, and rules.py has the others.
        theta, memory = rule.step(before, g, rate, t, state.memory, extras)

        if objective.l1:
            theta = stop_at_zero(before, theta, objective.penalized)
        if t >= plan.average_from:
            state.average = state.average + (theta - state.average) / (t - plan.average_from + 1)
        if rule.probes:
            state.probed += extras["probe"].read
        state.theta, state.memory, state.step = theta, memory, t
        yield batch.last
