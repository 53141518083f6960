"""The default back end: one process, with its rooms in an SQLite file in the data folder."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from app import limits
from app.classroom.rooms.store import SECOND, Fact, Facts, StoreDown, now

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (code, name, stamp, text, PRIMARY KEY (code, name));
CREATE INDEX IF NOT EXISTS stamps ON facts (code, stamp);
CREATE INDEX IF NOT EXISTS names ON facts (name, code);
"""
INSERT = "INSERT INTO facts VALUES (?, ?, ?, ?) ON CONFLICT DO "
KEEP_LATEST = "UPDATE SET stamp = excluded.stamp, text = excluded.text WHERE excluded.stamp > stamp"
FORGET = """
DELETE FROM facts WHERE code IN (SELECT code FROM facts GROUP BY code HAVING max(stamp) < ?)
"""
OPEN_ROOMS = """
SELECT code FROM facts WHERE name = 'owner' EXCEPT SELECT code FROM facts WHERE name = 'closed'
"""


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "rooms-v1.sqlite"
        self._database: sqlite3.Connection | None = None
        # A slow disk must not stall the sockets, and one thread keeps the writes in order.
        self._thread = ThreadPoolExecutor(1, "rooms")

    async def run(self, heard: Callable[[str, Facts], None], missed: Callable[[], None]) -> None:
        try:
            await asyncio.Event().wait()  # There are no other replicas to hear from.
        finally:
            self._thread.shutdown()
            if self._database:
                self._database.close()

    async def ready(self) -> None:
        pass

    async def count(self) -> int:
        await self._ask(FORGET, (now() - limits.ROOM_IDLE_SECONDS * SECOND,))
        return len(await self._ask(OPEN_ROOMS, ()))

    async def create(self, code: str, owner: Fact) -> bool:
        return bool(await self._ask(INSERT + "NOTHING RETURNING code", (code, "owner", *owner)))

    async def load(self, code: str) -> Facts:
        rows = await self._ask("SELECT name, stamp, text FROM facts WHERE code = ?", (code,))
        return {name: Fact(stamp, text) for name, stamp, text in rows}

    async def save(self, code: str, facts: Facts) -> None:
        await self._ask(INSERT + KEEP_LATEST, *((code, name, *facts[name]) for name in facts))

    async def announce(self, code: str, facts: Facts) -> None:
        pass

    async def _ask(self, sql: str, *uses: Sequence[Any]) -> list[Any]:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._execute, sql, uses))
        except (sqlite3.Error, OSError) as error:
            logging.getLogger(__name__).warning("Cannot use %s: %s", self._path, error)
            raise StoreDown from error

    def _execute(self, sql: str, uses: Sequence[Sequence[Any]]) -> list[Any]:
        """Run one statement for each list of values, all in one transaction."""
        if not self._database:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(self._path, check_same_thread=False)
            database.executescript(SCHEMA)
            self._database = database
        with self._database as database:
            return [row for values in uses for row in database.execute(sql, values)]
