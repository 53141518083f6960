"""From arguments as Python users write them to the fields of an experiment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from descent_lab.engine.rule import own_rule
from descent_lab.engine.rules import RULES
from descent_lab.errors import Refusal
from descent_lab.experiment import spec
from descent_lab.experiment.own import OwnRule
from descent_lab.experiment.validation import refusal, validate

BY_KIND = ("model", "penalty", "rule", "schedule")  # A word stands for {"kind": word}.


class Optimizer(spec.Optimizer):
    """How one path descends. Whatever is omitted is chosen to suit the problem.

    Args:
        rule: A name such as "adam", a dict such as {"kind": "adam", "beta1": 0.8}, or a function.
        learning_rate: Omitted, a safe one is worked out and tried.
        batch_size: A number of examples, or "all".
        steps, epochs: The first one reached ends the path.
        schedule: A name such as "cosine", or a dict with its settings.
        label: What the path is called, in `result[label]` and in figures.
        fields: Any other field of an optimizer, such as `order` or `tolerance`.

    >>> dl.Optimizer(rule="adam", batch_size=32)  # doctest: +ELLIPSIS
    Optimizer(batch_size=32, rule=AdamRule(kind='adam', beta1=0.9, ...))

    A function's parameters are found by name: `theta`, `g`, `rate` and, if wanted, the step's
    number `t`, from 1. Any other one without a default is memory, which is zero at the start and
    is returned after θ, in order. One with a default is a setting.

    >>> def heavy_ball(theta, g, rate, v, beta=0.9):
    ...     v = beta * v + g
    ...     return theta - rate * v, v
    >>> mine = dl.Optimizer(rule={"kind": heavy_ball, "beta": 0.5}, learning_rate=0.25, steps=2)
    >>> dl.minimize("t0^2", start=[8, 0], optimizers=[mine])["heavy_ball"].trace.theta[:, 0]
    array([8., 4., 0.])
    """

    def __init__(
        self,
        rule: str | Mapping[str, Any] | Callable[..., Any] | None = None,
        *,
        learning_rate: float | None = None,
        batch_size: int | Literal["all"] | None = None,
        steps: int | None = None,
        epochs: int | None = None,
        schedule: str | Mapping[str, Any] | None = None,
        label: str | None = None,
        **fields: Any,
    ) -> None:
        fields |= {"rule": rule, "learning_rate": learning_rate, "batch_size": batch_size}
        fields |= {"steps": steps, "epochs": epochs, "schedule": schedule, "label": label}
        try:
            super().__init__(**_fields(fields, spec.Optimizer))
        except ValidationError as error:
            raise refusal(error.errors()) from None

    def __repr_args__(self) -> Any:
        return [(name, value) for name, value in self if name in self.model_fields_set]


OneOptimizer = spec.Optimizer | Mapping[str, Any] | str | Callable[..., Any]
Optimizers = Sequence[OneOptimizer] | OneOptimizer


def experiment_of(given: Mapping[str, Any]) -> spec.Experiment:
    fields = _fields(given, spec.Experiment)
    if "optimizers" in fields:
        optimizers = as_list(fields["optimizers"])
        fields["optimizers"] = [_optimizer(each, n) for n, each in enumerate(optimizers)]
    return validate(spec.Experiment, fields)


def as_list(optimizers: Optimizers) -> list[Any]:
    if isinstance(optimizers, Sequence) and not isinstance(optimizers, str):
        return list(optimizers)
    return [optimizers]


def _optimizer(given: Any, index: int) -> dict[str, Any]:
    if isinstance(given, str) or callable(given):
        given = {"rule": given}
    if not isinstance(given, dict | spec.Optimizer | spec.GivenPath):
        raise Refusal(f"optimizers.{index}", "Give an Optimizer, or a dict of its fields.")
    model = spec.GivenPath if spec.is_given(given) else spec.Optimizer
    return _fields(dict(given), model, f"optimizers.{index}.")


def _fields(given: Mapping[str, Any], model: type[BaseModel], place: str = "") -> dict[str, Any]:
    """The fields as JSON would have them, less any that are None."""
    for name in given:
        if name not in model.model_fields:
            raise Refusal(f"{place}{name}", f"There is no such field. {_advice(str(name), model)}")
    fields = {name: plain(value) for name, value in given.items() if value is not None}
    if str(fields.get("rule")).lower() == "sgd":
        raise Refusal(f"{place}rule", "SGD is plain descent on one example: give batch_size=1.")
    for name in BY_KIND:
        if isinstance(fields.get(name), str) or callable(fields.get(name)):
            fields[name] = {"kind": fields[name]}
    if isinstance(rule := fields.get("rule"), dict) and callable(rule.get("kind")):
        fields["rule"] = _own_rule(rule.pop("kind"), rule, f"{place}rule")
    for name in BY_KIND:
        if isinstance(part := fields.get(name), dict) and part.get("kind") == "own":
            raise Refusal(place + name, "JSON cannot hold a function. Give the function again.")
    return fields


def _advice(name: str, model: type[BaseModel]) -> str:
    if name in spec.Optimizer.model_fields and model is not spec.GivenPath:
        return f"It belongs to an optimizer: optimizers=[dl.Optimizer({name}=...)]."
    if owners := [kind for kind, rule in RULES.items() if name in rule.values]:
        return f'It is a setting of a rule: rule={{"kind": "{owners[0]}", "{name}": ...}}.'
    if name == "X":
        return "Give it first, as in fit(X, y)."
    if close := get_close_matches(name, model.model_fields, 1):
        return f"Did you mean {close[0]}?"
    return f"The fields are {', '.join(model.model_fields)}."


def plain(value: Any) -> Any:
    """A copy in which NumPy's numbers are Python's, and arrays and tuples are lists."""
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [each if type(each) is float else plain(each) for each in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _own_rule(function: Callable[..., Any], settings: dict[str, Any], field: str) -> OwnRule:
    rule = own_rule(function, field)
    known = [p.name for p in rule.parameters if p.default is not p.empty]
    for name in settings.keys() - known:
        has = f"Its settings are {', '.join(known)}" if known else "A setting has a default"
        raise Refusal(f"{field}.{name}", f"{rule.kind} has no such setting. {has}.")
    if settings:
        rule = own_rule(partial(function, **settings), field)
    return OwnRule(name=rule.kind, rule=rule)


@contextmanager
def as_written(names: Mapping[str, str]) -> Iterator[None]:
    """Has a refusal name the user's own argument, where the experiment calls it otherwise."""
    try:
        yield
    except Refusal as error:
        if error.field in names:
            raise error.copy(names[error.field]) from None
        raise
