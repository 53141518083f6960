"""One room as this process knows it: its facts, and the members who are connected here."""

import asyncio
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from cachetools import TTLCache

from app import limits
from app.classroom.rooms import codes
from app.classroom.rooms.messages import error_frame, frame
from app.classroom.rooms.polls import Polls
from app.classroom.rooms.store import SECOND, Fact, Facts, Store, StoreDown, now
from app.errors import Refusal

# Each replica repeats its count of followers this often, so a dead one's soon stops counting.
RECOUNT_SECONDS = 2
NO_QUESTION = frame("question", question=None)


class Consumer(Protocol):
    """Where a member's frames go. Neither method may wait."""

    def send(self, frame: str) -> None: ...

    def close(self) -> None: ...


class Room:
    def __init__(self, code: str, store: Store) -> None:
        self.code = code
        self.polls = Polls()
        self.followers: set[Consumer] = set()
        self.presenters: set[Consumer] = set()
        self.visits = 0  # Those that have no role yet as well.
        self.in_step = True  # False while the store may lack a fact, or hold one unheard of here.
        self.used = time.monotonic()
        self._store = store
        self._facts: Facts = {}
        self._loading = asyncio.Lock()
        self._loaded = False
        self._stamp = 0
        self._driven = 0
        self._count_name = f"count:{secrets.token_hex(8)}"
        self._counts: TTLCache[str, int] = TTLCache(1_000, ttl=3 * RECOUNT_SECONDS)
        self._announced = (0, 0.0)
        self._question = NO_QUESTION
        self._tally = ""
        self._answered = False

    async def exists(self) -> bool:
        async with self._loading:  # A class that arrives together reads the store once.
            if not self._loaded:
                self.merge(await self._store.load(self.code))
                self._loaded = "owner" in self._facts
        self.used = time.monotonic()
        return self._loaded

    def knows(self, name: str) -> bool:
        return name in self._facts

    @property
    def owner(self) -> str:
        return self._facts["owner"].text

    @property
    def unsaved(self) -> bool:
        return self._loaded and not self.in_step

    @property
    def head_count(self) -> int:
        return len(self.followers) + sum(self._counts.values())

    @property
    def ending(self) -> Refusal | None:
        """Why the room is over, if it is."""
        if "closed" in self._facts:
            return Refusal("code", "The presenter has closed this room.", 410)
        if self._loaded and now() - self._driven > limits.ROOM_IDLE_SECONDS * SECOND:
            hours = limits.ROOM_IDLE_SECONDS / 3_600
            return Refusal("code", f"This room expired after {hours:g} idle hours.", 410)
        return None

    def check_token(self, token: str | None) -> None:
        if not secrets.compare_digest(codes.digest(token or ""), self.owner):
            raise codes.not_the_presenter()

    def replay(self) -> list[str]:
        """The frames that bring a newcomer up to date."""
        return self._scene() + ([self._question] if self._question != NO_QUESTION else [])

    def next_stamp(self) -> int:
        """The time, or later than every fact so far if another replica's clock runs ahead."""
        self._stamp = max(now(), self._stamp + 1)
        return self._stamp

    async def write(self, texts: dict[str, str]) -> None:
        """Store first, so that what the class has seen outlives this process."""
        stamp = self.next_stamp()
        facts = {name: Fact(stamp, text) for name, text in texts.items()}
        try:
            await self._store.save(self.code, facts)
        except StoreDown:
            self.in_step = False
        finally:  # Even if the sender has just been dropped, since the save may have gone through.
            self.merge(facts)

    def merge(self, facts: Facts) -> None:
        """Take in whichever facts are news, and tell the members."""
        news = set()
        for name, fact in facts.items():
            kind = name.partition(":")[0]
            if kind == "count":
                if name != self._count_name:
                    self._counts[name] = int(fact.text)
            elif name not in self._facts or fact.stamp > self._facts[name].stamp:
                self._facts[name] = fact
                self._stamp = max(self._stamp, fact.stamp)
                if kind not in ("answer", "address"):  # Followers cannot keep a room alive.
                    self._driven = max(self._driven, fact.stamp)
                self.polls.learn(name, fact.text)
                news.add(kind)
        if "state" in news:
            _broadcast(self.followers, self._scene())
        elif "playhead" in news:
            _broadcast(self.followers, self._scene()[1:])
        if news & {"asking", "question"}:
            self._show_question()
        if "closed" in news:
            self._end_if_over()
        self._answered |= "answer" in news

    def tick(self) -> None:
        """Send what is gathered up rather than sent one by one: a class answers all at once."""
        self._end_if_over()
        if self.visits:
            self.used = time.monotonic()
        if self._answered:  # An answer given on another replica can arrive after the reveal.
            self._answered = False
            self._show_question()
        if self.presenters and (tally := self.tally()) != self._tally:
            self._tally = tally
            _broadcast(self.presenters, [tally])

    def tally(self) -> str:
        return frame("tally", followers=self.head_count, **self.polls.tally())

    async def sync(self) -> None:
        """Mend any gap between this copy and the store, and say how many follow here."""
        if self.unsaved:
            self.in_step = True
            try:
                await self._store.save(self.code, dict(self._facts))
                self.merge(await self._store.load(self.code))
            except StoreDown:
                self.in_step = False
        count, (said, when) = len(self.followers), self._announced
        if count != said or (count and time.monotonic() - when > RECOUNT_SECONDS):
            with suppress(StoreDown):
                await self._store.announce(self.code, {self._count_name: Fact(0, str(count))})
                self._announced = (count, time.monotonic())

    def _scene(self) -> list[str]:
        """The state, and the playhead if it has moved since."""
        state, playhead = self._facts.get("state"), self._facts.get("playhead")
        if state and playhead and playhead.stamp > state.stamp:
            return [state.text, playhead.text]
        return [state.text] if state else []

    def _show_question(self) -> None:
        question = frame("question", question=self.polls.for_followers())
        if question != self._question:
            self._question = question
            _broadcast(self.followers | self.presenters, [question])

    def _end_if_over(self) -> None:
        if ending := self.ending:
            members = self.followers | self.presenters
            self.followers.clear()
            self.presenters.clear()
            _broadcast(members, [error_frame(ending)])
            for member in members:
                member.close()


def _broadcast(members: Iterable[Consumer], frames: list[str]) -> None:
    for member in members:
        for text in frames:
            member.send(text)
