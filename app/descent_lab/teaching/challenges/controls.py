"""The controls that a challenge can leave free. Each is named after the field that it sets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue

from descent_lab.engine.orders import ORDERS
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Optimizer

SHARES = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999]
FINE, COARSE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9), (1, 2, 5)
MOST_DEGREE = 12
MOST_TYPED = 4  # A start of more parameters is not for typing.


@dataclass
class Option:
    value: JsonValue
    title: str


@dataclass
class Control:
    """It has `stops` for a slider, or `options` for a list, or else it is a list of numbers."""

    name: str
    title: str
    value: JsonValue  # In the opening scene.
    stops: list[float] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)


def _decades(low: int, high: int, steps: tuple[float, ...] = COARSE) -> list[float]:
    return [float(f"{n}e{power}") for power in range(low, high) for n in steps] + [10.0**high]


def offered(setup: Setup, index: int) -> dict[str, Control]:
    """Every control that means something for this optimizer of this scene."""
    controls = *_of_optimizer(setup, setup.optimizer(index)), *_of_problem(setup)
    return {control.name: control for control in controls}


def _of_optimizer(setup: Setup, optimizer: Optimizer) -> Iterator[Control]:
    power = math.floor(math.log10(optimizer.learning_rate or 1))
    rates = _decades(power - 2, max(power + 2, min(power + 4, 1)), FINE)
    yield Control("learning_rate", "α", optimizer.learning_rate, rates)
    if rows := setup.problem.rows:
        sizes = [size for size in _decades(0, 9, (1, 2, 3, 4, 5, 8)) if size < rows]
        yield Control("batch_size", "the batch size", optimizer.batch_size, [*sizes, rows])
        orders = [Option(order.name, order.title) for order in ORDERS]
        yield Control("order", "the order", optimizer.order, options=orders)
    rules = {kind: rule for kind, rule in RULES.items() if rows or not rule.reduces_variance}
    for part, entries in (("rule", rules), ("schedule", SCHEDULES)):
        chosen = getattr(optimizer, part)
        kinds = [Option(kind, entry.title) for kind, entry in entries.items()]
        yield Control(f"{part}.kind", f"the {part}", chosen.kind, options=kinds)
        for setting in chosen.chosen().settings:
            stops = SHARES if 0.9 < setting.high <= 1 else [0, *_decades(-8, 4)]
            stops = [stop for stop in stops if setting.low <= stop <= setting.high]
            value = getattr(chosen, setting.name)
            yield Control(f"{part}.{setting.name}", setting.symbol, value, stops)


def _of_problem(setup: Setup) -> Iterator[Control]:
    experiment = setup.experiment
    if experiment.model.can_standardize:
        options = [Option(False, "Raw"), Option(True, "Standardized")]
        yield Control("standardize", "the scaling", experiment.standardize, options=options)
    if experiment.penalty:
        yield Control("penalty.strength", "λ", experiment.penalty.strength, [0, *_decades(-6, 2)])
    if degree := getattr(experiment.model, "degree", None):
        yield Control("model.degree", "the degree", degree, [*range(1, MOST_DEGREE + 1)])
    if len(setup.start) <= MOST_TYPED:
        yield Control("start", "the start", setup.start.tolist())


def path_of(name: str) -> list[Any]:
    """Where a control is in an experiment that has one optimizer."""
    parts = name.split(".")
    is_the_optimizers = parts[0] in Optimizer.model_fields and parts[0] != "start"
    return ["optimizers", 0, *parts] if is_the_optimizers else parts


def put(experiment: dict[str, Any], name: str, value: JsonValue) -> None:
    *parents, last = path_of(name)
    holder: Any = experiment
    for parent in parents:
        holder = holder[parent] if parent == 0 else holder.setdefault(parent, {})
    if last == "kind" and holder.get("kind") != value:
        holder.clear()  # One rule's settings mean nothing to another.
    holder[last] = value
