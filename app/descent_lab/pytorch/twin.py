"""A copy of a user's module, on which every cost is taken. The module itself is never run."""

import copy
import inspect
import math
import time
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from descent_lab.errors import Refusal
from descent_lab.pytorch.generators import Generators
from descent_lab.pytorch.history import CHANGED, find

EXAMPLE = "as in cost=lambda m: criterion(m(X), y)"
NOT_ITS_ARGUMENT = (
    f"It uses the module that is being trained. It must use its argument, {EXAMPLE}, "
    "which is a copy with other weights."
)


def tensors_of(module: Any) -> list[Tensor]:
    return [*module.parameters(), *module.buffers()]


class _Detaching(TorchFunctionMode):  # type: ignore[misc]
    """Lets a module be copied though it holds results with gradients, as `weight_norm` does."""

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


class _Guarding(TorchFunctionMode):  # type: ignore[misc]
    """Stops a cost just before it computes with the original, which would change its buffers."""

    def __init__(self, originals: list[Tensor]) -> None:
        super().__init__()
        self.ids = set(map(id, originals))

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        given = [*args, *(kwargs or {}).values()]
        given += [each for arg in given if isinstance(arg, list | tuple) for each in arg]
        only_asks = getattr(func, "__name__", "") in ("__get__", "size", "numel", "to", "type_as")
        if not only_asks and not self.ids.isdisjoint(map(id, given)):
            raise Refusal("cost", NOT_ITS_ARGUMENT)
        return func(*args, **kwargs or {})


@torch.inference_mode(False)
def copied(module: Any) -> Any:
    try:
        with _Detaching():
            return copy.deepcopy(module)
    except (TypeError, RuntimeError, copy.Error) as error:
        message = f"Costs are taken on a copy of it, and copy.deepcopy fails: {error}"
        raise Refusal("module", message) from error


class Twin:
    def __init__(self, module: Any, cost: Any) -> None:
        if not _takes_one_argument(cost):
            raise Refusal("cost", f"Give a function of the module, {EXAMPLE}.")
        self.module, self._cost = copied(module), cost
        self._generators = Generators(cost, (each.device for each in tensors_of(module)))
        self.nanoseconds = np.inf  # Of the quickest cost so far.
        self._needs_gradients = False
        self._original = module  # Until the first cost has been watched.

    @torch.no_grad()
    def load(self, state: Mapping[str, Tensor]) -> None:
        for name, value in state.items():
            tensor = find(self.module, name)
            if tensor is None or tensor.shape != value.shape:
                raise Refusal("module", CHANGED.format(name))
            tensor.copy_(value)

    def cost(self, in_training_mode: Any = ()) -> float:
        """With the weights that were loaded, and in eval mode but for these layers."""
        self.module.eval()
        for layer in in_training_mode:
            layer.train()
        if self._original is None:
            return self._call()
        # A cost may itself differentiate, as that of a differential equation does.
        with _Guarding(tensors_of(self._original)):
            try:
                value = self._call()
            except RuntimeError as error:
                if "grad" not in str(error):
                    raise
                self._needs_gradients = True
                value = self._call()
        self._original = None
        return value

    def _call(self) -> float:
        began = time.perf_counter_ns()
        torch.clear_autocast_cache()  # It may hold the weights of the point before.
        with (
            self._generators.fixed(),
            torch.inference_mode(False),
            torch.set_grad_enabled(self._needs_gradients),
        ):
            number = _as_number(self._cost(self.module))
        self.nanoseconds = min(self.nanoseconds, time.perf_counter_ns() - began)
        return number


def _takes_one_argument(cost: Any) -> bool:
    try:
        inspect.signature(getattr(cost, "forward", cost)).bind(None)
    except TypeError:
        return False
    return True


def _as_number(value: Any) -> float:
    if isinstance(value, Tensor | np.ndarray):
        if (count := math.prod(value.shape)) != 1:
            message = f"It must return one number, but it returned {count:,}. Take their mean."
            raise Refusal("cost", message)
        value = value.item()
    if not isinstance(value, Real):
        raise Refusal("cost", f"It must return one real number, not a {type(value).__name__}.")
    return float(value)
