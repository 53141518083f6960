"""The tables of a browser, which has no pyarrow, no scikit-learn and no folder that lasts."""

import io
import secrets
from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from cachetools import LRUCache

from descent_lab import bounds
from descent_lab.data import sizes
from descent_lab.data.source import Source
from descent_lab.errors import NotFound, Refusal
from descent_lab.jobs import Job, awaited, complete
from descent_lab.tables import built_in
from descent_lab.tables.base import Tables
from descent_lab.tables.coding import Positive
from descent_lab.tables.description import Description, Options
from descent_lab.tables.held import HeldTable, pack

HELD_BYTES = 128 * bounds.MB
PACKED = Path(__file__).with_name("packed")  # Only a site's copy of the package has this folder.
ELSEWHERE = (
    "This table is not in this browser. A table stays on the device that read it, and a link does "
    "not carry it."
)


class Keeper(Protocol):
    """Storage that outlasts the page, and answers later."""

    def get(self, id: str) -> Future[bytes | None]: ...
    def put(self, id: str, packed: bytes) -> Future[None]: ...
    def delete(self, id: str) -> Future[None]: ...


def packed_built_ins() -> dict[str, bytes]:
    """The files to add to a site's copy of the package, by their paths in that package."""
    return {
        f"tables/{PACKED.name}/{id}": complete(
            pack(io.BytesIO(built_in.text_of(id)), title, Options())
        )
        for id, title in built_in.TITLES.items()
    }


class HeldStore(Tables):
    """The built-in tables and, given a keeper, the visitor's own."""

    def __init__(self, keeper: Keeper | None = None) -> None:
        super().__init__()
        self._keeper = keeper
        self._held = LRUCache[str, HeldTable](HELD_BYTES, lambda t: min(t.nbytes, HELD_BYTES))

    def select(self, id: str, x: list[str], y: str, positive: Positive) -> Job[Source]:
        table = yield from self._table(id)
        source = yield from self._select(lambda: table, id, x, y, positive)
        if (cells := source.rows * (len(source.x_names) + 1)) > sizes.HELD_CELLS:
            size = (
                f"These columns make {cells:,} numbers, and a browser holds {sizes.HELD_CELLS:,}."
            )
            raise Refusal("data.x", f"{size} Choose fewer, or columns with fewer labels.")
        return source

    def describe(self, id: str) -> Job[Description]:
        return (yield from self._table(id)).description

    def add(self, content: bytes, name: str, options: Options) -> Job[str]:
        """Read a file into a new table, and give its id."""
        assert self._keeper is not None
        packed = yield from pack(io.BytesIO(content), name, options)
        id = secrets.token_hex(16)
        try:
            yield from awaited(self._keeper.put(id, packed))
        except GeneratorExit:  # Nobody will learn its id, and so nobody could delete it.
            self._keeper.delete(id)
            raise
        self.hold(id, packed)
        return id

    def hold(self, id: str, packed: bytes) -> None:
        self._held[id] = HeldTable(packed)

    def remove(self, id: str) -> Job[None]:
        assert self._keeper is not None
        yield from awaited(self._keeper.delete(id))
        self._held.pop(id, None)
        self._forget(id)

    def _table(self, id: str) -> Job[HeldTable]:
        if id not in self._held:
            packed = None
            if id in built_in.TITLES:
                packed = (PACKED / id).read_bytes()
            elif self._keeper is not None:
                packed = yield from awaited(self._keeper.get(id))
            if packed is None:
                raise NotFound("data.id", ELSEWHERE)
            self.hold(id, packed)
        return self._held[id]
