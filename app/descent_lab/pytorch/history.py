"""A module's parameters and buffers after its last step, and after a bounded number of others."""

import math
import os
import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor

from descent_lab.errors import Refusal, StorageFailure
from descent_lab.pytorch.row_store import Row, RowStore

CHANGED = "Its parameter {} has gone or has changed its shape. Start a new Recorder."


def check_module(module: Any) -> None:
    if not isinstance(module, torch.nn.Module):
        raise Refusal("module", f"Give a torch.nn.Module, not a {type(module).__name__}.")
    for name, tensor in (*module.named_parameters(), *module.named_buffers()):
        if torch.nn.parameter.is_lazy(tensor):
            raise Refusal("module", f"{name} is lazy. Run one batch through the module first.")
        if tensor.is_meta:
            raise Refusal("module", f"{name} is on the meta device, so it has no values yet.")
    trained = {name: each for name, each in module.named_parameters() if each.requires_grad}
    for name, tensor in trained.items():
        if not _is_plain(tensor):
            kinds = "complex, sparse or sharded"
            raise Refusal("module", f"{name} is {kinds}. Only dense, real parameters are recorded.")
    if not any(tensor.numel() for tensor in trained.values()):
        raise Refusal("module", "It has no parameters to train: there are none, or all are frozen.")


def _is_plain(tensor: Tensor) -> bool:
    is_dense = type(tensor.data) is Tensor and tensor.layout == torch.strided
    return is_dense and not (tensor.is_complex() or tensor.is_quantized)


def find(module: Any, name: str) -> Any:
    """A tensor is looked up each time, since a module may put a new one in an old one's place."""
    *owners, own = name.split(".")
    try:  # `getattr` would take as long as copying a small network does.
        for owner in owners:
            module = module._modules[owner]
        return (module._parameters if own in module._parameters else module._buffers)[own]
    except (KeyError, AttributeError):
        return None


class History:
    """It only ever reads the module. A tied parameter goes by its first name."""

    def __init__(self, module: Any, most: int, folder: str | os.PathLike[str] | None) -> None:
        check_module(module)
        self.module, self.step = module, 0
        self.is_lost = False  # A weight is NaN or infinite, so later steps would tell nothing.
        self.trained: list[str] = []
        # The last step is copied every time, since the module may be reset or used again later.
        self._latest: dict[str, Tensor] = {}
        self._originals: dict[str, Tensor] = {}
        self._bytes: list[Tensor] = []  # Views of the latest.
        self._offsets: dict[str, int] = {}  # Where each one's bytes begin in a stored row.
        self._row_size = 0
        self._frozen: dict[str, Tensor] = {}  # Those that were at the start, as they were then.
        self._room = most - 1
        self._rows: dict[int, Row] = {}
        for name, tensor in module.named_parameters():
            if tensor.requires_grad:
                self.trained.append(name)
                self._follow(name, tensor)
            elif _is_plain(tensor):
                self._frozen[name] = tensor.detach().to("cpu", copy=True)
        saved = module.state_dict()
        found = module.named_buffers()
        self.buffers = [name for name, each in found if name in saved and _is_plain(each)]
        for name in self.buffers:
            self._follow(name, find(module, name))
        self.shapes = {name: self.at(0, name).shape for name in (*self._frozen, *self.trained)}
        self._store = RowStore(self._room * self._row_size, folder)
        try:
            self._keep()
        except OSError as error:
            raise StorageFailure("folder", f"The weights cannot be written: {error}.") from None

    @property
    def steps(self) -> list[int]:
        return sorted({*self._rows, self.step})

    def note_step(self) -> None:
        if self.is_lost:
            return
        self._copy_latest()
        self.step += 1
        if not self._is_due():
            return
        if len(self._rows) >= self._room:
            weights = (self._latest[name] for name in self.trained)
            # A sum is far quicker to check, but can overflow.
            self.is_lost = not all(math.isfinite(w.sum()) or w.isfinite().all() for w in weights)
            if self.is_lost:
                return
        try:
            self._keep()
        except OSError as error:  # Training matters more than its picture.
            self._room = len(self._rows)
            message = f"The recorder will keep only {self._room + 1} points: {error}."
            warnings.warn(message, RuntimeWarning, stacklevel=4)

    def at(self, step: int, name: str) -> Tensor:
        """One parameter or buffer after one of `steps`. It is for reading at once."""
        shape = (self._latest if name in self._latest else self._frozen)[name].shape
        return self.part(step, name, 0, shape.numel()).view(shape)

    def part(self, step: int, name: str, start: int, stop: int) -> Tensor:
        """Some of its numbers, in a flat tensor on the processor."""
        like = self._latest.get(name)
        if like is not None and (step == self.step or not like.numel()):
            return like.view(-1)[start:stop].cpu()
        if like is None or self._offsets[name] >= self._rows[step].size:
            return self._frozen[name].reshape(-1)[start:stop]
        count = min(stop, like.numel()) - start
        width = like.element_size()
        offset = self._offsets[name] + start * width
        read = self._store.read(self._rows[step], offset, count * width)
        return torch.from_numpy(read).view(like.dtype)

    def state(self, step: int) -> dict[str, Tensor]:
        return {name: self.at(step, name) for name in (*self.shapes, *self.buffers)}

    @torch.inference_mode(False)
    def _follow(self, name: str, tensor: Tensor) -> None:
        self._offsets[name] = self._row_size
        self._row_size += tensor.nbytes
        self._originals[name] = tensor.detach()
        self._latest[name] = tensor.detach().clone(memory_format=torch.contiguous_format)
        if tensor.numel():
            self._bytes.append(self._latest[name].view(-1).view(torch.uint8))

    def _copy_latest(self) -> None:
        for name in self._frozen:
            now = find(self.module, name)
            if name not in self._latest and now is not None and now.requires_grad:
                self.trained.append(name)
                self._follow(name, now)
        for name, original in self._originals.items():
            now = find(self.module, name)
            if now is None or now.data_ptr() != original.data_ptr():
                self._find_again(name, now)
        torch._foreach_copy_([*self._latest.values()], [*self._originals.values()])

    def _find_again(self, name: str, now: Tensor | None) -> None:
        """It has been replaced, or moved to another device."""
        if now is not None and now.shape == self._latest[name].shape:
            self._originals[name] = now.detach()
        elif name in self.shapes:
            raise Refusal("module", CHANGED.format(name))
        elif name in self.buffers:  # Such as a cache that grows. It is taken as it is found.
            self.buffers.remove(name)

    def _is_due(self) -> bool:
        """Kept steps are spread evenly in their cube root, as training moves fastest at first."""
        if len(self._rows) < self._room:
            return True
        last = next(reversed(self._rows))
        return self._room > 1 and math.cbrt(last / self.step) <= 1 - 1 / self._room

    def _keep(self) -> None:
        spare = None
        if len(self._rows) >= self._room:
            steps = [*self._rows, self.step]
            roots = np.cbrt(steps)
            spare = self._rows.pop(steps[1 + int((roots[2:] - roots[:-2]).argmin())])
        pieces = [each.numpy(force=True) for each in self._bytes]
        self._rows[self.step] = self._store.write(pieces, spare)
