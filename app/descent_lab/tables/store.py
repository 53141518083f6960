"""The folder of tables. Modules that need pyarrow are imported on first use, to start quickly."""

import functools
import hashlib
import io
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from descent_lab import bounds
from descent_lab.data.source import Source
from descent_lab.errors import Forbidden, NotFound, Refusal, StorageFailure
from descent_lab.jobs import Job, complete
from descent_lab.tables import built_in
from descent_lab.tables.base import Tables
from descent_lab.tables.description import Description, Options, quoted
from descent_lab.tables.table_file import TableFile, remove

if TYPE_CHECKING:
    from descent_lab.settings import Settings
    from descent_lab.tables.coding import Positive
    from descent_lab.tables.grid import Grid

Progress = Callable[[float], object]  # Is told what share of the work is done.
ABANDONED_SECONDS = 600
SPARE_BYTES = 64 * bounds.MB  # Never fill the disk to its last byte.
# An id is the start of its token's digest, so the token can be checked whatever becomes of the
# file. Tables of version 1 have random ids of 24 digits, and the digest inside them.
ID_DIGITS = 32


class TableStore(Tables):
    """Tables by id. Uploads share a quota; the operator's own imports are outside it."""

    def __init__(self, settings: "Settings") -> None:
        super().__init__()
        self._uploads = settings.data_dir / "tables" / "uploads"
        self._imports = settings.data_dir / "tables" / "imports"
        self._quota = settings.store_mb * bounds.MB
        self._publishing = threading.Lock()

    def source(self, id: str, x: list[str], y: str, positive: "Positive") -> Source:
        return complete(self.select(id, x, y, positive))

    def select(self, id: str, x: list[str], y: str, positive: "Positive") -> Job[Source]:
        """In slices, since columns with gaps can take a pass over the rows."""
        need_arrow("data.id")
        from descent_lab.tables.stored import StoredTable

        return self._select(functools.partial(StoredTable, self._file(id)), id, x, y, positive)

    def describe(self, id: str) -> Description:
        need_arrow("id")
        from descent_lab.tables.stored import StoredTable

        return StoredTable(self._file(id)).description

    def add(
        self,
        file: BinaryIO,
        name: str = "",
        options: Options | None = None,
        *,
        upload: bool = True,
        progress: Progress | None = None,
    ) -> tuple[str, str]:
        """Read a file into a new table. Gives its id, and the token that deletes it."""
        need_arrow("file")
        from descent_lab.tables.formats import open_grid

        options = options or Options()
        with open_grid(file, options) as grid:
            return self.add_grid(grid, name, options, upload=upload, progress=progress)

    def add_grid(
        self, grid: "Grid", name: str, options: Options, *, upload: bool, progress: Progress | None
    ) -> tuple[str, str]:
        from descent_lab.tables.conversion import convert
        from descent_lab.tables.stored import Writer

        folder = self._uploads if upload else self._imports
        token = secrets.token_urlsafe(24)
        id = _digest(token)[:ID_DIGITS]
        partial = folder / f"{id}.partial"
        syncs: list[Future[None]] = []
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._sweep()
            used = self._used() if upload else None
            self._check_room(0, used, still_to_write=grid.expected_bytes)
            with partial.open("w+b") as sink, ThreadPoolExecutor(1) as disk:
                writer = functools.partial(Writer, sink, token_digest=_digest(token))
                with closing(convert(grid, writer, name, options)) as shares:
                    for share in shares:
                        self._check_room(partial.stat().st_size, used)
                        if share < 1 and (not syncs or syncs[-1].done()):
                            # The disk works while the rest is read.
                            syncs.append(disk.submit(os.fsync, sink.fileno()))
                        if progress:
                            progress(share)
                sink.flush()
                os.fsync(sink.fileno())
                for sync in syncs:
                    sync.result()  # The system reports a failed write only once.
            with self._publishing:
                self._check_room(partial.stat().st_size, self._used() if upload else None)
                partial.rename(folder / f"{id}.parquet")
        except OSError as error:
            raise StorageFailure("file", f"The table cannot be saved: {error.strerror}.") from error
        finally:
            with suppress(OSError):
                partial.unlink()
        return id, token

    def delete(self, id: str, token: str) -> None:
        need_arrow("id")
        stored = self._file(id)
        if isinstance(stored, bytes) or not self._is_token_of(stored, token):
            raise Forbidden("token", "Deleting a table needs the token given at its upload.")
        self.remove(id)

    def remove(self, id: str) -> None:
        """Delete a table on its operator's word, which needs no token."""
        remove(self._path(id))
        self._forget(id)

    def _is_token_of(self, path: Path, token: str) -> bool:
        from descent_lab.tables.stored import token_digest

        if len(path.stem) == ID_DIGITS:
            return secrets.compare_digest(path.stem, _digest(token)[:ID_DIGITS])
        if digest := token_digest(path):
            return secrets.compare_digest(digest, _digest(token))
        # Its footer is lost, so nobody can use it again, or prove that it was theirs.
        return path.parent == self._uploads

    def _file(self, id: str) -> TableFile:
        return _built_in(id) if id in built_in.TITLES else self._path(id)

    def _path(self, id: str) -> Path:
        if re.fullmatch(r"[0-9a-f]{24,32}", id):
            for folder in (self._uploads, self._imports):
                try:
                    if (path := folder / f"{id}.parquet").exists():
                        return path
                except OSError as error:
                    message = f"The data folder cannot be read: {error.strerror}."
                    raise StorageFailure("data.id", message) from error
        message = f"There is no table {quoted(id)} on this server. It may have been deleted."
        raise NotFound("data.id", message)

    def _used(self) -> int:
        return sum(status.st_size for _, status in _files(self._uploads, "*.parquet"))

    def _check_room(self, written: int, used: int | None, still_to_write: int = 0) -> None:
        """Refuse a table that the quota (which has `used` bytes taken) or the disk cannot hold."""
        if used is not None and used + written + still_to_write > self._quota:
            message = (
                f"This server's {self._quota // bounds.MB:,} MB for uploads has no room for this "
                "table. Delete a table, or ask its operator to raise DESCENT_LAB_STORE_MB."
            )
            raise StorageFailure("file", message)
        free = shutil.disk_usage(self._uploads.parent).free
        if still_to_write + SPARE_BYTES > free:
            needed = (written + still_to_write + SPARE_BYTES) // bounds.MB
            message = f"The table needs about {needed:,} MB of disk, and only "
            raise StorageFailure("file", message + f"{(written + free) // bounds.MB:,} MB is free.")

    def _sweep(self) -> None:
        """Remove what a killed process left half written."""
        for path, status in _files(self._uploads.parent, "*/*.partial"):
            if time.time() - status.st_mtime > ABANDONED_SECONDS:
                with suppress(OSError):  # On Windows, its process is alive after all.
                    path.unlink()


def open_file(path: Path) -> BinaryIO:
    """A user's own file, which may have to be read more than once."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal("file", f"{path} cannot be read: {error.strerror}.") from None
    if not file.seekable():
        file.close()
        raise Refusal("file", f"{path} is a pipe. Save it as a file first.")
    return file


def need_arrow(field: str) -> None:
    if not _has_arrow():
        message = (
            "Tables need pyarrow, which is not installed. On Windows on ARM, use a Python built "
            "for x64, which Windows also runs, and `pip install pyarrow` in it."
        )
        raise Refusal(field, message)


@functools.cache
def _has_arrow() -> bool:
    return find_spec("pyarrow") is not None


def _files(folder: Path, pattern: str) -> list[tuple[Path, os.stat_result]]:
    found = []
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):  # Another request has just removed it.
            found.append((path, path.stat()))
    return found


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@functools.cache
def _built_in(id: str) -> bytes:
    from descent_lab.tables.conversion import convert
    from descent_lab.tables.formats import open_grid
    from descent_lab.tables.stored import Writer

    sink = io.BytesIO()
    with open_grid(io.BytesIO(built_in.text_of(id)), Options()) as grid:
        complete(convert(grid, functools.partial(Writer, sink), built_in.TITLES[id], Options()))
    return sink.getvalue()
