"""The stored form of a table, which every later release must be able to open.

It is an uncompressed Parquet file. Column i of the description is the float64 column `ci`, in which
NaN is a missing value, a label is its place in `labels`, and a date is days since 1970. Free text
is not kept. The key `descent_lab` of the file's metadata holds the rest, as JSON.

Version 1 has no dates, at most 20 labels in a column, and no checksums. Version 2 has Parquet's
checksum on each page. Parquet has none for its footer, so `SEAL` and the footer's CRC-32 come just
before it, where other programs do not look.
"""

import mmap
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from zlib_ng.zlib_ng import crc32

from descent_lab import bounds
from descent_lab.data import sizes
from descent_lab.engine.arrays import Floats
from descent_lab.errors import Refusal
from descent_lab.tables.description import Description
from descent_lab.tables.pages import Pages
from descent_lab.tables.patterns import Patterns
from descent_lab.tables.table_file import Damaged, TableFile, TooNew, opened
from descent_lab.tables.tiles import tile_of

VERSION = 2
KEY = b"descent_lab"
SEAL = b"DLAB"


class Writer:
    """Writes the columns numbered `kept`, with one row group for each tile. It reads `sink` too."""

    def __init__(
        self, sink: BinaryIO, kept: list[int], expected_bytes: int, token_digest: str = ""
    ) -> None:
        sink.seek(0)
        sink.truncate()
        self._sink, self._token_digest = sink, token_digest
        self._schema = pa.schema([pa.field(f"c{at}", pa.float64(), False) for at in kept])
        self._tile = tile_of(len(kept))
        self._waiting = pa.Table.from_batches([], self._schema)
        # Only streamed data needs its moments in advance. The size is a guess, hence the margin.
        self._patterns = Patterns(kept, wanted=expected_bytes > 8 * sizes.HELD_CELLS / 4)
        # Arrow writes each page in several pieces, and each would wait for Python's lock.
        self._buffer = pa.BufferedOutputStream(pa.PythonFile(sink, "w"), bounds.MB)
        # Plain pages decode at the speed of memory, which a pass over a large table needs.
        self._file = pq.ParquetWriter(
            self._buffer,
            self._schema,
            compression="none",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
            data_page_size=16 * self._tile,  # Never reached, so that a page is a whole tile.
            # Before version 23, Arrow has no limit on the rows of a page.
            **({"max_rows_per_page": self._tile} if pa.cpp_version_info.major >= 23 else {}),
        )

    def write(self, columns: Floats) -> None:
        if not columns.size:
            return
        self._patterns.add(columns)
        # Slices of one array cost Arrow far less than converting each column.
        flat, count = pa.array(columns.ravel()), columns.shape[1]
        arrays = [flat.slice(start, count) for start in range(0, len(flat), count)]
        rows = pa.concat_tables([self._waiting, pa.Table.from_arrays(arrays, schema=self._schema)])
        whole = len(rows) - len(rows) % self._tile
        if whole:
            self._file.write_table(rows.slice(0, whole), self._tile)
        self._waiting = rows.slice(whole)

    def finish(self, description: Description) -> None:
        if len(self._waiting):
            self._file.write_table(self._waiting, self._tile)
        about = {
            "version": VERSION,
            "token_digest": self._token_digest,
            "description": description.model_dump(),
            "patterns": self._patterns.dump(),
        }
        self._file.add_key_value_metadata({KEY: orjson.dumps(about)})
        self.close()
        _, footer = _footer(self._sink)
        self._sink.seek(-len(footer), os.SEEK_END)
        self._sink.write(_seal(footer) + footer)

    def close(self) -> None:
        if self._file.is_open:
            self._file.close()
            self._buffer.detach()


class StoredTable:
    """What a table's footer says. That can take megabytes, so nothing keeps one for long."""

    def __init__(self, stored: TableFile) -> None:
        self._stored = stored
        with opened(stored) as file:
            before, footer = _footer(file)
        sealed = before == _seal(footer)
        if before.startswith(SEAL) and not sealed:
            raise Damaged
        try:
            self._index = pq.read_metadata(pa.BufferReader(footer))
            about = orjson.loads(self._index.metadata[KEY])
            self.version: int = about["version"]
            if self.version > VERSION:
                raise TooNew
            self.description = Description.model_validate(about["description"])
            self.patterns = Patterns.load(about["patterns"])
            self._kept: list[int] = about["patterns"]["columns"]
        except Refusal:
            raise
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise Damaged from error
        if self.version > 1 and not sealed:
            raise Damaged

    def pages(self, columns: Sequence[int]) -> Pages:
        try:
            groups = [self._index.row_group(at) for at in range(self._index.num_row_groups)]
            kept = [self._kept.index(at) for at in columns]
            chunks = (group.column(at) for group in groups for at in kept)
            places = np.array([(c.data_page_offset, c.total_compressed_size) for c in chunks])
        except (pa.ArrowException, OSError, IndexError, ValueError) as error:
            raise Damaged from error
        rows, sizes = self.description.rows, [group.num_rows for group in groups]
        if not 0 < rows == sum(sizes) or min(sizes) < 1 or len(sizes) != -(-rows // sizes[0]):
            raise Damaged
        places = places.reshape(len(groups), -1, 2)
        return Pages(rows, sizes[0], self._stored, places, self.version > 1, sizes[0])


def token_digest(path: Path) -> str | None:
    """The digest of the table's token, if it can be found in a file that may be damaged."""
    with opened(path) as file:
        if not file.seek(0, os.SEEK_END):
            return None
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            file.seek(max(content.rfind(b'"token_digest":"'), 0))
        found = re.match(rb'"token_digest":"([0-9a-f]{64})"', file.read(100))
    return found[1].decode() if found else None


def _footer(file: BinaryIO) -> tuple[bytes, bytes]:
    """The eight bytes before the footer, and the footer with its own length and Parquet's mark."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 8, 0))
    ending = file.read(8)
    start = size - 8 - int.from_bytes(ending[:4], "little")
    if start < 4 or ending[4:] != b"PAR1":
        raise Damaged
    file.seek(max(start - 8, 0))
    return file.read(min(start, 8)), file.read(size - start)


def _seal(footer: bytes) -> bytes:
    return SEAL + crc32(footer).to_bytes(4, "little")
