"""A stored table's file. It is open only during a read, so deleting it frees its disk at once."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from descent_lab.errors import NotFound, Refusal, Unavailable

TableFile = Path | bytes  # A built-in table lives in memory.
REMOVAL_SECONDS = 3

_being_removed: set[Path] = set()


class Damaged(Refusal):
    def __init__(self) -> None:
        message = "This table's file is damaged. Delete the table, and read its file in again."
        super().__init__("data.id", message)


class TooNew(Refusal):
    def __init__(self) -> None:
        super().__init__("data.id", "This table was saved by a newer release of Descent Lab.")


@contextmanager
def opened(stored: TableFile) -> Iterator[BinaryIO]:
    if isinstance(stored, bytes):
        yield io.BytesIO(stored)
        return
    try:
        if stored in _being_removed:
            raise FileNotFoundError
        with stored.open("rb", buffering=0) as file:
            yield file
    except FileNotFoundError:
        raise NotFound("data.id", "This table was deleted while it was in use.") from None
    except OSError as error:
        raise Unavailable("data.id", f"This table cannot be read: {error.strerror}.") from error


def remove(path: Path) -> None:
    """Windows removes no open file, so this lets no new read begin and waits for the others."""
    deadline = time.monotonic() + REMOVAL_SECONDS
    _being_removed.add(path)
    try:
        while True:
            try:
                return path.unlink(missing_ok=True)
            except OSError as error:
                if time.monotonic() > deadline:
                    message = f"The table cannot be deleted: {error.strerror}."
                    raise Unavailable("id", message) from error
                time.sleep(0.02)
    finally:
        _being_removed.discard(path)
