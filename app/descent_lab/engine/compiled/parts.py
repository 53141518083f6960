"""Which compiled parts a run needs.

Rules, schedules and models are each compiled once and called by address, so that a new one adds
one part, and not one for each combination.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

from descent_lab.engine.compiled.records import CAPACITY, PACKS, TAPE_CAPACITY
from descent_lab.engine.compiled.store import CORE
from descent_lab.engine.losses import LOSSES, Slope, class_errors, one
from descent_lab.engine.model import Model
from descent_lab.engine.models import MODELS
from descent_lab.engine.models.affine import Affine
from descent_lab.engine.models.formula import Formula
from descent_lab.engine.models.softmax import Softmax
from descent_lab.engine.objective import MeanLoss, Objective
from descent_lab.engine.plan import NEVER, Plan
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES

PROBING = ("svrg", "saga")  # The rules that probe and yet are compiled, by probing.py.
# Up to this many parameters, each size has a loop of its own, with θ in registers. With eight, LLVM
# makes one for AVX-512 that is three times slower than the general loop.
FEW = 7


def parts(objective: Objective, plan: Plan) -> dict[str, str] | None:
    """Each by its role, or None if only NumPy can make this run."""
    model, rule = objective.model, plan.rule
    slope = objective.loss.slope if isinstance(objective, MeanLoss) else one
    ours = all(f.__module__.startswith("descent_lab.") for f in (type(model).gradient, slope))
    if not ours or type(model).gradient is Model.gradient or not rule.built_in:
        return None
    if plan.alters_gradient or (rule.extras and rule.kind not in PROBING):
        return None
    if model.size > CAPACITY or len(model.sizes) > 3 * TAPE_CAPACITY:
        return None
    found = {"core": CORE} | _of_model(model, slope)
    if rule.probes:
        found["loop"] = f"probing:for_rule {rule.kind}"
        found.setdefault("model", f"probing:affine {_name(slope)}")
    elif not rule.is_plain or objective.l1 or plan.average_from != NEVER:
        found["rule"] = f"plug_ins:rule {rule.kind}"
    elif plan.batch == 1 and (sgd := _of_sgd(model, slope)):
        found = {"core": CORE, "sgd": sgd}
    if not plan.schedule.is_constant:
        found["schedule"] = f"plug_ins:schedule {plan.schedule.kind}"
    return found


def _of_model(model: Model, slope: Slope) -> dict[str, str]:
    if isinstance(model, Affine):
        size = model.size if model.intercept and model.size <= FEW else 0
        return {"loop": f"loop:for_affine {_name(slope)} {size}"}
    if isinstance(model, Softmax):
        return {"loop": "loop:for_any_model", "model": f"softmax:reader {model.outputs}"}
    reader = "tape" if isinstance(model, Formula) else f"batch {_name(type(model))}"
    return {"loop": "loop:for_any_model", "model": f"plug_ins:{reader} {_name(slope)}"}


def _of_sgd(model: Model, slope: Slope) -> str | None:
    if not (isinstance(model, Affine) and model.intercept and model.size - 1 <= max(PACKS)):
        return None
    return f"sgd:for_affine {_name(slope)} {min(size for size in PACKS if size >= model.size - 1)}"


def _name(value: Any) -> str:
    return f"{value.__module__}:{value.__qualname__}"


def usual_parts() -> Iterator[str]:
    """Likeliest first."""
    yield CORE
    for features in (1, 2, *range(FEW, 2, -1), *PACKS):
        for kind, spec in MODELS.items():
            model = spec(kind=kind).build([f"x{j}" for j in range(1, features)] + ["x"])
            for cost in spec.costs:
                if LOSSES[cost].has_straight_sides and features > 2:
                    continue  # So rare a part can wait until it is needed.
                yield from _of_model(model, LOSSES[cost].slope).values()
                yield from filter(None, [_of_sgd(model, LOSSES[cost].slope)])
        for spec, classes in product(MODELS.values(), (3, 10)):
            if spec.softmax_from:
                model = spec.model_construct().for_classes(["x"], classes)
                yield from _of_model(model, class_errors).values()
        yield f"plug_ins:tape {_name(one)}"
        yield from (f"plug_ins:rule {kind}" for kind, rule in RULES.items() if not rule.extras)
        yield from (f"plug_ins:schedule {k}" for k, s in SCHEDULES.items() if not s.is_constant)
    yield from (f"probing:for_rule {kind}" for kind in PROBING)
    yield from (f"probing:affine {_name(LOSSES[cost].slope)}" for cost in ("mse", "log_loss"))
