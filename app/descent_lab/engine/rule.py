"""What makes a function an update rule, and how it is called. rules.py has the rules themselves.

Its parameters are found by name: `theta`, the gradient `g`, the `rate` and, if wanted, the step's
number `t`, from 1. Any other one without a default is memory, which is zero at the start and is
returned after θ, in order. One with a default is a setting.

After a `*` it may also ask for the batch's `hessian`, or for a `probe` (probe.py), with which to
evaluate J itself and to know which examples were read.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.engine.settings import Entry
from descent_lab.errors import Refusal

GIVEN = ("theta", "g", "rate", "t")
EXTRAS = ("hessian", "probe")
F = TypeVar("F", bound=Callable[..., Any])
Next = tuple[Any, ...]  # θ, and then the memory.


@dataclass(frozen=True)
class Terrain:
    """What is known before step one, from which a rule picks its automatic rate."""

    safe_rate: float  # A rate that suits plain descent.
    distance: float  # How far there is to go, on the longest axis.
    steps: int
    inverse_smoothness: float  # 1 / L, where L is the most that a batch's cost can curve.

    @property
    def stride(self) -> float:
        """A step length that arrives early in the run, and is short enough to settle."""
        return self.distance * min(max(8 / self.steps, 0.003), 0.1)


@dataclass(frozen=True)
class Rule(Entry):
    rate: Callable[[Terrain], float] = attrgetter("safe_rate")
    momentum: str | None = None  # The memory that carries earlier steps on.
    built_in: bool = True
    stacks: bool = True  # It also takes a row of θ for each of many runs.
    operations: int = 0  # On a typed rule's tape.

    @cached_property
    def given(self) -> list[str]:
        return [p.name for p in self.parameters if p.name in GIVEN]

    @cached_property
    def extras(self) -> list[str]:
        return [p.name for p in self.parameters if p.kind == p.KEYWORD_ONLY and p.name in EXTRAS]

    @cached_property
    def memory(self) -> list[str]:
        names = (p.name for p in self.parameters if p.default is p.empty)
        return [name for name in names if name not in (*self.given, *self.extras)]

    @cached_property
    def needs_hessian(self) -> bool:
        return "hessian" in self.extras

    @cached_property
    def probes(self) -> bool:
        return "probe" in self.extras

    @cached_property
    def searches(self) -> bool:
        """Whether it finds its own gradient and rate, and keeps them in the memory `here`."""
        return "g" not in self.given

    @property
    def reduces_variance(self) -> bool:
        return self.built_in and self.probes and not self.searches

    @property
    def is_full_batch_only(self) -> bool:
        return self.needs_hessian or self.searches

    @property
    def is_plain(self) -> bool:
        return self.built_in and self.kind == "gradient"

    def step(
        self, theta: Floats, g: Any, rate: Any, t: int, memory: dict[str, Any], extras: Any
    ) -> tuple[Floats, dict[str, Any]]:
        """The next θ and memory."""
        known = {"theta": theta, "g": g, "rate": rate, "t": t, **extras}
        asked = {name: known[name] for name in self.given + self.extras}
        result = self.function(**asked, **memory, **self.values)
        return (result[0], dict(zip(memory, result[1:], strict=True))) if memory else (result, {})


RULES: dict[str, Rule] = {}


def rule(title: str, formula: str, **more: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        RULES[function.__name__] = Rule(function, title, formula, **more)
        return function

    return register


def own_rule(function: Callable[..., Any], field: str = "rule") -> Rule:
    """A user's function as a rule. It may change its arguments, and what it returns is checked."""
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    plain = Rule(function, name, "", built_in=False)
    unnamed = [
        p for p in plain.parameters if p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    ]
    if unnamed or not {"theta", "g", "rate"} <= {*plain.given}:
        has = ", ".join(str(p.replace(annotation=p.empty)) for p in plain.parameters)
        message = f"A rule's parameters are found by name, so {name}({has}) needs theta, g and rate"
        raise Refusal(field, message + (", and no * or /." if unnamed else "."))
    title = "Own rule" if name == "<lambda>" else name
    return Rule(Checked(plain, field), title, "", built_in=False, stacks=False)


class Checked:
    def __init__(self, rule: Rule, field: str) -> None:
        self.field = field
        self.function, self.memory, self.__name__ = rule.function, rule.memory, rule.title
        self.__wrapped__ = rule.function  # Which gives it the same parameters.

    def __call__(self, theta: Floats, **rest: Any) -> Any:
        result, name = self.function(theta=theta.copy(), **rest), self.__name__
        several = isinstance(result, tuple | list) and (self.memory or np.ndim(result[0]))
        values = result if several else (result,)
        if result is None or len(values) != 1 + len(self.memory):
            returns = ", ".join(["theta", *self.memory])
            note = "A parameter without a default is memory, and is returned after theta. One with"
            raise Refusal(
                self.field, f"{name} must return {returns}. {note} a default is a setting."
            )
        if np.shape(values[0]) != theta.shape:
            message = f"{name} returned a theta of shape {np.shape(values[0])}, not {theta.shape}."
            raise Refusal(self.field, message)
        if np.asarray(values[0]).dtype.kind not in "biuf":
            raise Refusal(self.field, f"{name} must return a theta of real numbers.")
        after = np.array(values[0], np.float64)
        return (after, *values[1:]) if self.memory else after
