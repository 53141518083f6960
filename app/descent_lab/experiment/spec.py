"""The experiment: the one JSON value that a link, a request, a lesson and a room all hold.

A field whose default depends on the data is None here. `defaults.py` has their values.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    StrictBool,
    create_model,
    model_validator,
)

from descent_lab import bounds
from descent_lab.data.synthetic import SHAPES
from descent_lab.engine.losses import LOSSES
from descent_lab.engine.model import ModelSpec
from descent_lab.engine.models import MODELS
from descent_lab.engine.models.affine import LinearModel
from descent_lab.engine.named_surfaces import SURFACES
from descent_lab.engine.orders import ORDERS
from descent_lab.engine.rule import Rule
from descent_lab.engine.rules import RULES
from descent_lab.engine.schedules import SCHEDULES
from descent_lab.engine.settings import Entry
from descent_lab.engine.typed_rule import typed_rule
from descent_lab.fields import (
    OR_OWN,
    BatchSize,
    Count,
    Features,
    Label,
    Limited,
    Mistake,
    Name,
    Number,
    Points,
    Rate,
    Rows,
    Seed,
    Start,
    Step,
    Strict,
    Xs,
    Ys,
    by_kind,
    checked_as,
    one_of,
)

CostName = Annotated[str, checked_as(Literal[*LOSSES])]
ShapeName = Annotated[str, checked_as(Literal[*SHAPES])]
SurfaceName = Annotated[str, checked_as(Literal[*SURFACES])]
OrderName = Annotated[str, checked_as(Literal[*(order.name for order in ORDERS)])]
Recorded = Literal[
    "batch_cost", "gradient_norm", "rate", "accuracy", "held_out_accuracy", "sharpness", "seconds"
]


class SyntheticData(Strict):
    """Rows made from a seed."""

    kind: Literal["synthetic"] = "synthetic"
    shape: ShapeName | None = Field(None, description="A line, or two classes for `log_loss`.")
    rows: Rows = 200
    features: Features | None = None
    noise: Annotated[Number, Field(ge=0)] | None = None
    drift: Number = Field(0.0, description="How much the first slope has changed by the last row.")
    seed: Seed = 0


class InlineData(Strict):
    """Rows sent with the experiment."""

    kind: Literal["inline"] = "inline"
    x: Xs = Field(description="A number for each row, or a list of features for each row.")
    y: Ys
    positive: Label | None = Field(None, description="The label of class 1.")
    x_names: list[Name] | None = None
    y_name: Name = "y"

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if len(self.x) != len(self.y):
            raise Mistake("y", f"x has {len(self.x)} rows, but y has {len(self.y)}")
        width = len(self.x[0]) if isinstance(self.x[0], list) else 1
        if isinstance(self.x[0], list) and len(set(map(len, self.x))) > 1:
            row = next(i for i, values in enumerate(self.x) if len(values) != width)
            message = f"This row has {len(self.x[row])} features, but the first has {width}"
            raise Mistake(f"x.{row}", message)
        if self.x_names is not None and len(self.x_names) != width:
            raise Mistake("x_names", f"Give one name for each of the {width} features")
        return self


class TableData(Strict):
    """Columns of a stored table."""

    kind: Literal["table"] = "table"
    id: Name
    x: Annotated[list[Name], Field(min_length=1), Limited("FEATURES")]
    y: Name
    positive: Label | None = Field(None, description="The label of class 1.")


class SurfaceModel(ModelSpec):
    """J(θ₀, θ₁)"""

    kind: Literal["surface"] = "surface"
    name: SurfaceName | None = None
    expression: str | None = None
    condition: Annotated[Number, Field(ge=1, le=1e6)] = Field(10, description="Of the bowl.")
    title, about = "Surface", "A landscape to descend, with no data."
    has_data = can_standardize = False

    @model_validator(mode="after")
    def _is_one_surface(self) -> Self:
        if self.name and self.expression is not None:
            raise Mistake("expression", "Give a name or an expression, but not both")
        if self.expression is None:
            self.name = self.name or "bowl"
        return self


class Penalty(Strict):
    """`l2` adds (strength / 2)·‖θ‖², and `l1` adds strength·‖θ‖₁. Intercepts go free."""

    kind: Literal["l2", "l1"] = "l2"
    strength: Annotated[Number, Field(ge=0)] = 0.01


class Choice(Strict):
    """A rule or a schedule. Its subclasses, one for each kind, add their settings."""

    kind: str
    entry: ClassVar[Entry]

    def chosen(self) -> Any:
        """The engine's rule or schedule, with these settings."""
        return self.entry.with_settings(**{name: value for name, value in self if name != "kind"})


def choices(registry: Mapping[str, Entry], suffix: str) -> dict[str, type[Choice]]:
    def model(entry: Entry) -> type[Choice]:
        fields: dict[str, Any] = {"kind": (Literal[entry.kind], entry.kind)}
        fields |= {
            s.name: (float, Field(float(s.default), strict=True, ge=s.low, le=s.high))
            for s in entry.settings
        }
        name = entry.kind.title().replace("_", "") + suffix
        choice = create_model(name, __base__=Choice, __doc__=entry.formula, **fields)
        choice.entry = entry
        return choice

    return {kind: model(entry) for kind, entry in registry.items()}


class FormulaRule(Choice):
    """Formulas in theta, g, rate and t. A name that is read before it is set starts at zero."""

    kind: Literal["formula"] = "formula"
    update: str = Field(
        "theta = theta - rate*g", examples=["v = 0.9*v + g; theta = theta - rate*v"]
    )

    def chosen(self) -> Rule:
        return typed_rule(self.update)


_RULES, _SCHEDULES = choices(RULES, "Rule"), choices(SCHEDULES, "Schedule")
# Pickle finds a class by its name in its module.
globals().update({model.__name__: model for model in (*_RULES.values(), *_SCHEDULES.values())})

RuleChoice = Annotated[Choice, by_kind([*_RULES.values(), FormulaRule]), OR_OWN, SerializeAsAny()]
ScheduleChoice = Annotated[Choice, by_kind(_SCHEDULES.values())]
_Data = SyntheticData | InlineData | TableData
SPECS: list[type[ModelSpec]] = [*MODELS.values(), SurfaceModel]
Data = Annotated[_Data, by_kind(get_args(_Data)), OR_OWN, SerializeAsAny()]
ModelChoice = Annotated[ModelSpec, by_kind(SPECS), OR_OWN, SerializeAsAny()]


class RateChange(Strict):
    """After `step` steps, carry on with this rate."""

    step: Step
    learning_rate: Rate


class Optimizer(Strict):
    label: str | None = Field(None, max_length=bounds.LABEL_LENGTH)
    batch_size: BatchSize = "all"
    order: OrderName = "shuffle_each_epoch"
    learning_rate: Rate | None = Field(None, description="Omitted, a safe one is worked out.")
    rule: RuleChoice = _RULES["gradient"](kind="gradient")
    schedule: ScheduleChoice = _SCHEDULES["constant"](kind="constant")
    random_rate: StrictBool = Field(False, description="Multiplies each step's rate by U(0, 2).")
    warmup: Step = Field(0, description="Steps over which the rate rises from zero.")
    noise: Annotated[Number, Field(ge=0)] = Field(
        0.0, description="The deviation of seeded noise added to each part of the gradient."
    )
    clip: Rate | None = Field(None, description="A longer gradient is scaled down to this norm.")
    start: Start | None = Field(None, description="Its own, in place of the experiment's.")
    rate_changes: Annotated[list[RateChange], Limited("RATE_CHANGES")] = Field([])
    average_from: Step | None = Field(None, description="Report the mean of θ from this step on.")
    steps: Count | None = None
    epochs: Count | None = None
    tolerance: Annotated[Number, Field(ge=0)] | None = Field(
        None, description="Stop after an epoch in which no step was this long."
    )

    @model_validator(mode="after")
    def _has_a_batch_that_suits_it(self) -> Self:
        rule = RULES.get(self.rule.kind)
        if rule and rule.reduces_variance and "batch_size" not in self.model_fields_set:
            self.batch_size = 1
        return self


def _as_rows(iterates: Any) -> Any:
    """They are counted before they are read. The path of one parameter may be a flat list."""
    if not isinstance(iterates, list):
        return iterates
    count = sum(len(row) if isinstance(row, list) else 1 for row in iterates)
    if count > (most := bounds.limit("GIVEN_NUMBERS")):
        advice = "Keep fewer iterates, and give their step_numbers"
        raise ValueError(f"A path may have {most:,} numbers, and this has {count:,}. {advice}")
    return (
        [[value] for value in iterates]
        if iterates and type(iterates[0]) in (int, float)
        else iterates
    )


def _nulled(values: list[float | None]) -> list[float | None]:
    """JSON has no NaN and no infinity."""
    return [value if value is not None and math.isfinite(value) else None for value in values]


_Measured = Annotated[
    list[Annotated[float, Field(strict=True, allow_inf_nan=True)] | None],
    Field(min_length=1, fail_fast=True),
    AfterValidator(_nulled),
]


class GivenPath(Strict):
    """A path that was made elsewhere. It ends before an iterate that is null, NaN or infinite."""

    label: str | None = Field(None, max_length=bounds.LABEL_LENGTH)
    iterates: Annotated[
        list[_Measured], Field(min_length=1, fail_fast=True), BeforeValidator(_as_rows)
    ] = Field(description="Each θ in turn, in the data's own units.")
    step_numbers: Annotated[list[Step], Field(fail_fast=True), Limited("GIVEN_NUMBERS")] | None = (
        Field(None, description="One for each iterate. Omitted, they are 0, 1, 2 and so on.")
    )
    true_costs: Annotated[_Measured, Limited("GIVEN_NUMBERS")] | None = Field(
        None, description="One for each iterate, where those are a projection of the real ones."
    )
    batch_size: BatchSize | None = Field(None, description="Omitted, `examples` is unknown.")
    standardized: StrictBool = Field(
        False, description="The iterates are for the standardized features, as a trace's θ is."
    )

    @model_validator(mode="after")
    def _is_a_path(self) -> Self:
        first, count = self.iterates[0], len(self.iterates)
        for n, row in enumerate(self.iterates):
            if len(row) != len(first):
                has = f"This iterate has {len(row):,} number{'s' * (len(row) > 1)}"
                raise Mistake(f"iterates.{n}", f"{has}, but the first has {len(first):,}")
        if not all(value is not None and abs(value) <= bounds.VALUE for value in first):
            message = f"The first iterate must be numbers within ±{bounds.VALUE:g}"
            raise Mistake("iterates.0", message)
        for name in ("step_numbers", "true_costs"):
            if (values := getattr(self, name)) is not None and len(values) != count:
                raise Mistake(name, f"Give one number for each of the {count:,} iterates")
        for n, (earlier, later) in enumerate(pairwise(self.step_numbers or []), 1):
            if later <= earlier:
                raise Mistake(f"step_numbers.{n}", "Each must be more than the one before")
        return self


def is_given(entry: Any) -> bool:
    return "iterates" in entry if isinstance(entry, dict) else isinstance(entry, GivenPath)


OptimizerOrPath = Annotated[
    Optimizer | GivenPath, one_of({"False": Optimizer, "True": GivenPath}, is_given, "")
]


class Experiment(Strict):
    """Every field has a default, so `{}` is an experiment."""

    data: Data | None = None
    model: ModelChoice = LinearModel()
    cost: CostName | None = None
    penalty: Penalty | None = None
    standardize: StrictBool | None = Field(
        None, description="Omitted, true unless a rate is given."
    )
    centre_before_powers: StrictBool | None = Field(
        None,
        description="Whether standardizing also centres and scales x before a polynomial takes its "
        "powers. Omitted, true unless `standardize` is stated.",
    )
    holdout: Annotated[Number, Field(ge=0, le=0.9)] = Field(0.0, description="A share of the rows.")
    start: Start | None = None
    seed: Seed = 0
    max_points: Points | None = None
    record: list[Recorded] = Field([], max_length=20, description="More columns for each trace.")
    optimizers: (
        Annotated[list[OptimizerOrPath], Field(min_length=1), Limited("OPTIMIZERS")] | None
    ) = None
