"""The stored form of a table, which every later release must be able to open.

Version 1 is an uncompressed Parquet file. Column i of the description is the float64 column `ci`,
in which NaN is a missing value and a label is its place in `labels`. Free text is not kept. The
key `descent_lab` of the file's metadata holds the rest, as JSON.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from app import limits
from app.data.source import tile_rows
from app.data.tables.description import Description
from app.data.tables.patterns import Patterns
from app.engine.arrays import Floats
from app.errors import Refusal

VERSION = 1
KEY = b"descent_lab"
WIDE = 48  # Tiles of wider tables shrink no further, since each costs memory in the file's index.


class Writer:
    """Writes the columns numbered `kept`, with one row group for each tile."""

    def __init__(self, sink: BinaryIO, kept: list[int], expected_bytes: int) -> None:
        self._schema = pa.schema([pa.field(f"c{at}", pa.float64(), False) for at in kept])
        self._tile = tile_rows(min(max(len(kept), 1), WIDE))
        self._waiting = self._schema.empty_table()
        # Only streamed data needs its moments in advance. The size is a guess, hence the margin.
        self._patterns = Patterns(kept, wanted=expected_bytes > 8 * limits.HELD_CELLS / 4)
        # Plain pages decode at the speed of memory, which a pass over a large table needs.
        self._file = pq.ParquetWriter(
            sink,
            self._schema,
            compression="none",
            use_dictionary=False,
            write_statistics=False,
            max_rows_per_page=self._tile,
        )

    def write(self, columns: list[Floats]) -> None:
        if not columns or not len(columns[0]):
            return
        self._patterns.add(columns)
        rows = pa.concat_tables([self._waiting, pa.table(columns, schema=self._schema)])
        whole = len(rows) - len(rows) % self._tile
        if whole:
            self._file.write_table(rows.slice(0, whole), self._tile)
        self._waiting = rows.slice(whole)

    def finish(self, description: Description, token_digest: str) -> None:
        if len(self._waiting):
            self._file.write_table(self._waiting, self._tile)
        about = {
            "version": VERSION,
            "token_digest": token_digest,
            "description": description.model_dump(),
            "patterns": self._patterns.dump(),
        }
        self._file.add_key_value_metadata({KEY: orjson.dumps(about)})

    def close(self) -> None:
        self._file.close()


class Table:
    """An open table. It stays readable even if its file is deleted during a run."""

    def __init__(self, stored: Path | bytes) -> None:
        try:
            self._file = (
                pa.OSFile(str(stored)) if isinstance(stored, Path) else pa.BufferReader(stored)
            )
            self._index = pq.read_metadata(self._file)
            about = orjson.loads(self._index.metadata[KEY])
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise Refusal("data.id", "This table's file is damaged. Upload it again.") from error
        if about["version"] > VERSION:
            raise Refusal("data.id", "This table was saved by a newer release of Descent Lab.")
        self.description = Description.model_validate(about["description"])
        self.token_digest: str = about["token_digest"]
        self.patterns = Patterns.load(about["patterns"])
        self.tiles: int = self._index.num_row_groups

    def read(self, tiles: Sequence[int], columns: Sequence[int]) -> Floats:
        """These columns of these tiles, side by side."""
        sizes = [self._index.row_group(tile).num_rows for tile in tiles]
        rows = np.empty((sum(sizes), len(columns)))
        at = 0
        for size, parts in zip(sizes, self._parts(tiles, columns), strict=True):
            np.stack(parts, axis=1, out=rows[at : at + size])
            at += size
        return rows

    def _parts(self, tiles: Sequence[int], columns: Sequence[int]) -> Iterator[list[Floats]]:
        # A reader of its own makes this safe in threads, and one tile at a time stays in cache.
        reader = pq.ParquetFile(self._file, metadata=self._index, pre_buffer=False)
        names = [f"c{at}" for at in columns]
        different = list(dict.fromkeys(names))
        for tile in tiles:
            group = reader.read_row_group(tile, different, use_threads=False)
            yield [np.asarray(np.from_dlpack(group[name].chunk(0)), float) for name in names]
