"""Chooses the loop that makes a run: the definition in NumPy, or the compiled one.

They agree to 1e-9 unless a run is chaotic. So a run that NumPy has made is remembered, and NumPy
makes it, its explained steps and its cloud for the next half hour, even once compiling has ended.
"""

import time
from collections.abc import Hashable

from descent_lab.engine.compiled import store
from descent_lab.engine.compiled.descent import CompiledDescent
from descent_lab.engine.compiled.parts import parts
from descent_lab.engine.descent import Descent
from descent_lab.engine.objective import Objective
from descent_lab.engine.plan import Plan
from descent_lab.jobs import Job

LOADING, COMPILING = 0.5e9, 3e9  # NumPy makes a run that takes fewer nanoseconds than these do.
SHUFFLE_TIME = 200  # For each row, in Python.
SEARCH_LOOKS = 4  # At J and its gradient, in a usual step of a line search.
REMEMBERED, FOR_SECONDS = 100_000, 1_800
_on_numpy: dict[int, tuple[int, float]] = {}  # For each run, its most steps, and until when.
eager = False  # Whether to load Numba for even the smallest run, as the server and the command do.


def choose_loop(objective: Objective, plan: Plan, run: Hashable, work: float) -> Job[type[Descent]]:
    """`run` identifies the data, start and seed, or is None if the run will never be replayed.

    `work` is the nanoseconds that NumPy would take.
    """
    if not ((needed := parts(objective, plan)) and store.has_numba()):
        return Descent
    # The same first steps are the same run, however it goes on.
    key = hash((run, plan.batch, plan.order, plan.rate, plan.rule.kind, plan.rule.chosen))
    steps, until = _on_numpy.get(key, (0, 0))
    if steps >= plan.steps and time.monotonic() < until and work < COMPILING:
        return Descent
    in_use = bool(store.LOADED) or Descent.spent_in_numpy > COMPILING
    worth_loading = eager or in_use or work > LOADING
    if work >= COMPILING or (worth_loading and all(map(store.is_built, needed.values()))):
        yield from store.build(needed.values())
        if store.load(needed.values()):
            return CompiledDescent
    elif in_use or work > LOADING:
        store.build(needed.values())  # For the next run.
    if run:
        if len(_on_numpy) >= REMEMBERED:
            _on_numpy.clear()  # Nearly all are of runs that nobody will ask about again.
        _on_numpy[key] = max(plan.steps, steps), time.monotonic() + FOR_SECONDS
    return Descent


def fastest_loop(objective: Objective, plan: Plan) -> type[Descent]:
    return CompiledDescent if store.has_numba() and parts(objective, plan) else Descent


def numpy_step_time(objective: Objective, plan: Plan, runs: int = 1) -> float:
    """Roughly the nanoseconds that `descend` takes for a step of this many runs."""
    model, rule = objective.model, plan.rule
    example = 3 + model.effort + (SHUFFLE_TIME if plan.order.is_random else 0)
    overhead = 10_000 + model.overheads[1] + 4_000 * len(rule.memory)
    overhead += 30_000 * (plan.alters_gradient + (not rule.built_in))
    overhead += 3_000 * rule.operations
    if rule.probes and "table" in rule.memory:  # SAGA works out each example's own gradient.
        example += 20 * model.size + (0 if model.stacks else model.overheads[1] / 3)
    if rule.probes:
        looks = 2 * SEARCH_LOOKS if rule.searches else 3
        overhead, example = looks * overhead, looks * example
    if rule.needs_hessian:
        overhead += 200_000
        example += 200 + (model.size**2 / 8 if model.is_linear else 2 * model.size * example)
    each = plan.batch * example + (5 + 20 * rule.operations) * model.size
    return overhead + runs * each if stacks(objective, plan) else runs * (overhead + each)


def stacks(objective: Objective, plan: Plan) -> bool:
    """Whether NumPy can make many runs at once."""
    drawn_hessian = plan.rule.needs_hessian and plan.order.is_random
    return objective.model.stacks and plan.rule.stacks and not drawn_hessian


def numpy_work(objective: Objective, plan: Plan) -> float:
    # On a bowl, a run with a tolerance nearly always meets it long before its budget is spent.
    likely = 0.1 if plan.tolerance and objective.model.is_linear else 1
    unread = max(plan.epoch_rows - plan.examples(plan.steps), 0)  # They are shuffled all the same.
    shuffling = SHUFFLE_TIME * unread if plan.order.is_random else 0
    return likely * plan.steps * numpy_step_time(objective, plan) + shuffling
