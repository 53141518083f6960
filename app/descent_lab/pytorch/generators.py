"""Gives a cost the same random numbers at every call, and takes none away from training."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader

MOST_OBJECTS, MOST_ITEMS = 2_000, 100  # To look through in all, and in any one collection.
LIBRARIES = ("torch", "numpy")  # Their functions use only the global generators.


class Source(NamedTuple):
    """A generator of random numbers."""

    get: Callable[[], Any]
    set: Callable[[Any], Any]
    seed: Callable[[int], Any]


class Generators:
    """The global generators, and any that the cost can reach, such as a DataLoader's own."""

    def __init__(self, cost: Callable[..., Any], devices: Iterable[Any]) -> None:
        found = list(_within_reach(cost))
        self._sources = [
            Source(partial(np.random.get_state, legacy=False), np.random.set_state, np.random.seed),
            Source(random.getstate, random.setstate, random.seed),
            *(_of_device(device) for device in set(devices) if device.type != "cpu"),
            *filter(None, map(_source, [torch.default_generator, *found])),
        ]
        loaders = (each for each in found if issubclass(type(each), DataLoader))
        self._persistent = [vars(loader) for loader in loaders if loader.persistent_workers]

    @contextmanager
    def fixed(self) -> Iterator[None]:
        before = [source.get() for source in self._sources]
        try:
            for source in self._sources:
                source.seed(0)
            # Such a loader has just one iterator, and the cost would restart it in mid-epoch.
            for loader in self._persistent:
                loader["persistent_workers"] = False
            yield
        finally:
            for source, state in zip(self._sources, before, strict=True):
                source.set(state)
            for loader in self._persistent:
                loader["persistent_workers"] = True


def _of_device(device: Any) -> Source:
    backend = torch.get_device_module(device)
    put = partial(backend.set_rng_state, device=device)
    return Source(
        partial(backend.get_rng_state, device),
        put,
        lambda seed: put(torch.Generator(device).manual_seed(seed).get_state()),
    )


def _source(thing: Any) -> Source | None:
    kind = type(thing)
    if issubclass(kind, torch.Generator):
        return Source(thing.get_state, thing.set_state, thing.manual_seed)
    if issubclass(kind, np.random.RandomState):
        return Source(thing.get_state, thing.set_state, thing.seed)
    if issubclass(kind, np.random.Generator):
        bits = thing.bit_generator
        put = partial(setattr, bits, "state")
        return Source(lambda: bits.state, put, lambda seed: put(type(bits)(seed).state))
    return Source(thing.getstate, thing.setstate, thing.seed) if kind is random.Random else None


def _within_reach(cost: Any) -> Iterator[Any]:
    """The objects that it refers to, and those that they do, nearest first."""
    seen, waiting = {id(cost): cost}, deque([cost])
    while waiting:
        yield (thing := waiting.popleft())
        for part in _parts(thing) if len(seen) < MOST_OBJECTS else ():
            if id(part) not in seen:
                seen[id(part)] = part
                waiting.append(part)


def _parts(thing: Any) -> Iterator[Any]:
    kind = type(thing)
    if kind is FunctionType:
        if (thing.__module__ or "").partition(".")[0] not in LIBRARIES:
            yield from map(thing.__globals__.get, _names(thing.__code__))
        yield from (thing.__defaults__, thing.__kwdefaults__)
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # It has no value yet.
                yield cell.cell_contents
    elif kind is MethodType:
        yield from (thing.__self__, thing.__func__)
    elif kind is partial:
        yield from (thing.func, thing.args, thing.keywords)
    elif issubclass(kind, dict | list | tuple):
        yield from islice(thing.values() if isinstance(thing, dict) else thing, MOST_ITEMS)
    elif not issubclass(kind, ModuleType | type):
        yield from getattr(thing, "__dict__", {}).values()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
