"""One slider's runs: the same experiment, with each of some values for one optimizer's setting."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from descent_lab.analysis.shared import seen_by
from descent_lab.analysis.sweep_axes import BATCH, RATE, stops, usual_for
from descent_lab.bounds import need
from descent_lab.errors import Refusal
from descent_lab.experiment.defaults import rounded
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Optimizer
from descent_lab.experiment.validation import validate
from descent_lab.fields import Name, Number, Own, Strict

USUAL_STOPS, MOST_STOPS = 11, 25
RATE_FACTORS = (0.1, 0.2, 0.35, 0.6, 1.5, 2, 3, 5, 10)


class Slider(Strict):
    setting: Name = Field(RATE, description="Also `batch_size`, or a rule's, as in `rule.beta`.")
    optimizer: int | Name = Field(0, description="Its number, from 0, or its label.")
    values: Annotated[list[Number], Field(min_length=1, max_length=MOST_STOPS)] | None = Field(
        None, description="Omitted, about ten usual ones. The scene's own value is added."
    )


@dataclass
class Stops:
    optimizer: int
    setups: dict[float, Setup]  # By value, rising. The scene's own setup is among them.


def stops_of(setup: Setup, slider: Slider) -> Stops:
    n = setup.index_of(slider.optimizer, "slider.optimizer")
    name, rows = slider.setting, setup.problem.rows
    try:
        plan = seen_by(setup, n)[1]
    except Refusal as refusal:
        raise refusal.copy("slider.optimizer") from None
    optimizer: Any = setup.optimizers[n]
    rate = optimizer.learning_rate
    # The value in use, and the usual others.
    offered = {RATE: (rate, [rounded(rate * factor) for factor in RATE_FACTORS])}
    if rows and not plan.rule.is_full_batch_only:
        offered[BATCH] = min(plan.batch, rows), [*stops(1, rows), rows]
    for setting in () if isinstance(optimizer.rule, Own) else plan.rule.settings:
        offered[f"rule.{setting.name}"] = plan.rule.values[setting.name], usual_for(setting)
    if name not in offered:
        message = f"This optimizer's sliders are {', '.join(offered)}."
        raise Refusal("slider.setting", message, choices=list(offered))
    own, usual = offered[name]
    values = slider.values or [*map(float, usual[::-1][:: -(-len(usual) // USUAL_STOPS)])]
    setups = {own: setup}
    for k, value in enumerate(values):
        value = min(value, rows) if name == BATCH else value
        try:
            setups[value] = setups.get(value) or _with_value(setup, n, name, value)
        except Refusal as refusal:
            if slider.values:  # A usual value that does not suit this scene is just left out.
                raise refusal.copy(f"slider.values.{k}") from None
    _check_size(list(setups.values()))
    return Stops(n, dict(sorted(setups.items())))


def _with_value(setup: Setup, n: int, name: str, value: float) -> Setup:
    optimizers: list[Any] = [*setup.optimizers]
    part, _, own = name.partition(".")
    stated: Any = dict(optimizers[n].rule) | {own: value} if own else value
    if name == BATCH and value == setup.problem.rows:
        stated = "all"
    checked = getattr(validate(Optimizer, {part: stated}), part)
    optimizers[n] = optimizers[n].model_copy(update={part: checked})
    return Setup(setup.experiment.model_copy(update={"optimizers": optimizers}), setup.problem)


def _check_size(setups: list[Setup]) -> None:
    """All together may be as large as one run."""
    problem = setups[0].problem
    points = sum(setup.points(plan) for setup in setups for plan in setup.plans)
    message = "These runs are {times:.2g} times as %s as allowed. Ask for fewer values or steps."
    need("TRACE_NUMBERS", points * (problem.model.size + 4), "slider", message % "large")
    need("WORK", sum(setup.effort for setup in setups), "slider", message % "long")
