"""A small table that is held in memory, as in a browser. It needs no Arrow.

Its packed form, which browsers keep, is a line of JSON and then each kept column as float64, with
the values that `stored.py` describes.
"""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.jobs import Job
from descent_lab.tables.description import Description, Options
from descent_lab.tables.patterns import Patterns
from descent_lab.tables.table_file import Damaged, TooNew
from descent_lab.tables.tiles import Tiles, tile_of

VERSION = 2  # As for a stored table.


def pack(file: BinaryIO, name: str, options: Options) -> Job[bytes]:
    """Read a file into the packed form."""
    from descent_lab.tables.conversion import convert
    from descent_lab.tables.formats import open_grid

    sink = io.BytesIO()
    with open_grid(file, options) as grid:
        yield from convert(grid, lambda kept, _: _Writer(sink, kept), name, options)
    return sink.getvalue()


class _Writer:
    def __init__(self, sink: BinaryIO, kept: list[int]) -> None:
        self._sink, self._kept = sink, kept
        self._blocks: list[Floats] = []

    def write(self, columns: Floats) -> None:
        self._blocks.append(columns)

    def finish(self, description: Description) -> None:
        about = {"version": VERSION, "kept": self._kept, "description": description.model_dump()}
        self._sink.write(json.dumps(about).encode() + b"\n")
        self._sink.write(np.hstack(self._blocks).astype("<f8", copy=False).tobytes())

    def close(self) -> None:
        self._blocks.clear()


class HeldTable:
    def __init__(self, packed: bytes) -> None:
        self.nbytes = len(packed)
        line, _, numbers = packed.partition(b"\n")
        try:
            about = json.loads(line)
            self.version: int = about["version"]
            if self.version > VERSION:
                raise TooNew
            self.description = Description.model_validate(about["description"])
            values = np.frombuffer(numbers, "<f8").reshape(-1, self.description.rows)
            self._columns = dict(zip(about["kept"], values, strict=True))
        except Refusal:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise Damaged from error
        self.patterns = Patterns(list(self._columns), wanted=False)

    def pages(self, columns: Sequence[int]) -> Tiles:
        chosen = [self._columns[at] for at in columns]
        return _HeldTiles(self.description.rows, tile_of(len(self._columns)), chosen)


@dataclass(frozen=True)
class _HeldTiles(Tiles):
    columns: list[Floats]

    def read(self, tiles: Sequence[int]) -> Iterator[list[Floats]]:
        for tile in tiles:
            yield [column[tile * self.tile_rows :][: self.tile_rows] for column in self.columns]
