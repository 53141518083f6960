"""`/api/stream`: a socket on which one run at a time is started, watched and stopped."""

import asyncio
import logging
import time
from contextlib import aclosing
from typing import Any, Literal

from fastapi import APIRouter, WebSocket

from descent_lab.encoding import encode
from descent_lab.errors import Refusal
from descent_lab.experiment.setup import Setup
from descent_lab.experiment.spec import Experiment
from descent_lab.experiment.validation import read_json, validate
from descent_lab.fields import Strict
from descent_lab.jobs import Job
from descent_lab.server.broadcasts import FAILED, Broadcast
from descent_lab.server.outbox import Outbox
from descent_lab.server.statuses import stream_error
from descent_lab.server.visitors import visitor

router = APIRouter()

# A run that is ready this soon has `started`, even if it is stopped at once.
PATIENCE_SECONDS = 0.1


class Command(Strict):
    """A message, less the experiment that a start may have."""

    type: Literal["start", "stop"]


class Watcher:
    def __init__(self, socket: WebSocket) -> None:
        self.socket, self.state, self.visitor = socket, socket.app.state, visitor(socket)
        self.outbox = Outbox(socket, size=8)
        self.run = 0
        self.task: asyncio.Task[None] | None = None
        self.stop = asyncio.Event()
        self.broadcast: Broadcast | None = None

    async def listen(self) -> None:
        try:
            while (event := await self.socket.receive())["type"] == "websocket.receive":
                try:
                    text = event.get("text") or event.get("bytes") or ""
                    await self.handle(read_json(text))
                except Refusal as refusal:
                    await self.outbox.put(stream_error(refusal, self.run))
        finally:
            await self.end_run()

    async def handle(self, message: Any) -> None:
        # A start is checked as part of its run, so that a refusal has that run's number.
        if isinstance(message, dict) and message.get("type") == "start":
            await self.end_run()
            self.run += 1
            self.stop = asyncio.Event()
            self.task = asyncio.create_task(self.watch(message, self.run))
        else:
            validate(Command, message)
            self.stop.set()
            if self.broadcast:
                self.broadcast.grown.set()  # Wakes the run's reader, to find that it has stopped.

    async def end_run(self) -> None:
        if self.task and self.task.cancel():
            await asyncio.wait([self.task])

    async def set_up(self, message: dict[str, Any]) -> Setup | None:
        """The run's setup, unless it is stopped first."""

        def job() -> Job[None]:
            experiment = validate(Experiment, message.pop("experiment", {}))
            validate(Command, message)
            yield (yield from self.state.lab.setup(experiment))

        began = time.monotonic()
        async with aclosing(self.state.scheduler.slices(self.visitor, job())) as slices:
            async for value in slices:
                if isinstance(value, Setup):
                    return value
                if self.stop.is_set() and time.monotonic() - began > PATIENCE_SECONDS:
                    break
        return None

    async def watch(self, message: dict[str, Any], run: int) -> None:
        try:
            if not (setup := await self.set_up(message)):
                done = {"run": run, "type": "done", "stopped": True, "paths": []}
                return await self.outbox.put(encode(done).decode())
            with self.state.broadcasts.listen(setup, self.visitor) as self.broadcast:
                del setup  # Its rows are the broadcast's to keep, and a reader may be slow.
                async for text in self.broadcast.messages(self.stop):
                    await self.outbox.put(f'{{"run":{run},{text[1:]}')
        except Refusal as refusal:
            await self.outbox.put(stream_error(refusal, run))
        except Exception:
            logging.getLogger("uvicorn.error").exception("A run failed")
            await self.outbox.put(stream_error(FAILED, run))
        finally:
            self.broadcast = None


@router.websocket("/api/stream")
async def stream(socket: WebSocket) -> None:
    await socket.accept()
    watcher = Watcher(socket)
    await watcher.outbox.serve(watcher.listen())
