"""What a room needs from a back end.

A room is a set of named facts, each with a time stamp, and of two facts with one name the later
wins. So copies of a room can be merged in any order, any number of times, and still agree. That
one rule covers joining late, hearing from another replica, and refilling an emptied store.
"""

import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from app.errors import Refusal

SECOND = 1_000_000


class Fact(NamedTuple):
    stamp: int  # Microseconds since 1970.
    text: str


Facts = dict[str, Fact]


def now() -> int:
    return time.time_ns() // 1_000


class StoreDown(Refusal):
    def __init__(self) -> None:
        message = "The server cannot reach its store of rooms just now. Try again in a moment."
        super().__init__("", message, 503, retry_after=1)


class Store(Protocol):
    """Any method but `run` may raise StoreDown."""

    async def run(self, heard: Callable[[str, Facts], None], missed: Callable[[], None]) -> None:
        """Pass on other replicas' facts until cancelled. Call `missed` after any gap in them."""

    async def ready(self) -> None:
        """Return once the first attempt to connect is over."""

    async def count(self) -> int:
        """Forget expired rooms, and count the open ones."""

    async def create(self, code: str, owner: Fact) -> bool:
        """Claim a code for the hash of a token, unless the code is taken."""

    async def load(self, code: str) -> Facts:
        """Everything known about a room, which is nothing for a wrong code."""

    async def save(self, code: str, facts: Facts) -> None:
        """Keep those facts that are the latest of their name, and tell the other replicas."""

    async def announce(self, code: str, facts: Facts) -> None:
        """Tell the other replicas something that is not worth keeping."""
