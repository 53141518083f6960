"""Rows of bytes, in memory while there is room, and then in a file that has no name."""

import os
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import FileIO

import numpy as np
from numpy.typing import NDArray

from descent_lab.bounds import MB

IN_MEMORY = 64 * MB
Bytes = NDArray[np.uint8]


@dataclass
class Row:
    start: int
    size: int
    on_disk: bool


class RowStore:
    def __init__(self, expected: int, folder: str | os.PathLike[str] | None) -> None:
        # Memory is slow to touch for the first time, and far less so in one large block.
        self._memory = np.full(min(expected, IN_MEMORY), 0, np.uint8)
        self._folder = folder
        self._used = {False: 0, True: 0}  # By whether it is on disk.

    @cached_property
    def _file(self) -> FileIO:
        """The system frees it when it is closed, even if this process is killed."""
        file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def write(self, pieces: Sequence[Bytes], over: Row | None = None) -> Row:
        """`over` is a row that is no longer needed."""
        size = sum(map(len, pieces))
        row = over if over and over.size == size else self._new_row(size)
        if row.on_disk:
            self._file.seek(row.start)
            for piece in pieces:
                while len(piece):
                    piece = piece[self._file.write(piece.data) :]
        else:
            np.concatenate(pieces, out=self._memory[row.start : row.start + size])
        return row

    def read(self, row: Row, start: int, size: int) -> Bytes:
        if not row.on_disk:
            return self._memory[row.start + start :][:size].copy()
        rest = whole = np.empty(size, np.uint8)
        self._file.seek(row.start + start)
        while count := self._file.readinto(rest.data):
            rest = rest[count:]
        return whole

    def _new_row(self, size: int) -> Row:
        on_disk = self._used[False] + size > len(self._memory)
        self._used[on_disk] += size
        return Row(self._used[on_disk] - size, size, on_disk)
