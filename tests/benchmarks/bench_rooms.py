"""A lecture hall on one process: how soon followers hear the presenter, and how soon they draw.

The followers all live in this one process, so each delay includes waiting for its turn here.
"""

import asyncio
import socket
import time
from contextlib import AsyncExitStack

import httpx
import numpy as np
import orjson
import psutil
from websockets.asyncio.client import connect

from app.web.server import allow_many_sockets
from tests.benchmarks.harness import report
from tests.servers import serving

UPDATES, UPDATES_PER_SECOND = 60, 10
EXPERIMENT = {
    "data": {"kind": "synthetic"},
    "start": [-2.6, -0.9],
    "standardize": False,
    "optimizers": [
        {"label": "Batch", "batch_size": "all", "learning_rate": 0.08, "steps": 600},
        {"label": "SGD", "batch_size": 1, "learning_rate": 0.08, "steps": 600},
    ],
}


async def expect(connection, kind):
    while (message := orjson.loads(await connection.recv()))["type"] != kind:
        assert message["type"] != "error", message
    return message


class Hall(AsyncExitStack):
    def __init__(self, server):
        super().__init__()
        self.port = server.port
        self.room = httpx.post(f"{server.url}/api/rooms", timeout=60).json()

    async def open(self, path=None, **options):
        url = f"ws://127.0.0.1:{self.port}/api/" + (path or f"rooms/{self.room['code']}/live")
        connection = await connect(url, open_timeout=60, proxy=None, max_size=None, **options)
        self.callback(connection.transport.abort)
        return connection

    async def present(self, presenter, **state):
        state = {"experiment": EXPERIMENT, "step": 0, "playing": True} | state
        message = {"type": "present", "token": self.room["token"], "state": state}
        await presenter.send(orjson.dumps(message), text=True)

    async def jam_one_follower(self, presenter):
        """Send more than its buffers hold, so that the server's writes to it really block."""
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
        narrow.connect(("127.0.0.1", self.port))
        (await self.open(sock=narrow, ping_interval=None)).transport.pause_reading()
        for _ in range(40):
            await self.present(presenter, padding="x" * 200_000)
        await self.present(presenter)
        await presenter.send('{"type":"ping"}')
        await expect(presenter, "pong")


async def delays(server, count):
    """Seconds from each update's sending to each follower's reading, and the server's memory."""

    async def listen(follower):
        heard = []
        while len(heard) < UPDATES:
            if sent := (await expect(follower, "state"))["state"].get("sent"):
                heard.append(time.perf_counter() - sent)
        return heard

    async with Hall(server) as hall, asyncio.timeout(120):
        presenter = await hall.open(max_queue=None)
        await hall.jam_one_follower(presenter)
        followers = await asyncio.gather(*(hall.open() for _ in range(count)))
        listening = asyncio.gather(*map(listen, followers))
        start = time.perf_counter()
        for step in range(1, UPDATES + 1):
            await asyncio.sleep(start + step / UPDATES_PER_SECOND - time.perf_counter())
            await hall.present(presenter, step=step, sent=time.perf_counter())
        return await listening, psutil.Process(server.process.pid).memory_info().rss


async def arrival(server, count, seed):
    """Seconds until the last of a class that joins together has the paths of a run."""

    async def join():
        experiment = (await expect(await hall.open(), "state"))["state"]["experiment"]
        stream = await hall.open("stream")
        await stream.send(orjson.dumps({"type": "start", "experiment": experiment}), text=True)
        assert [path["steps"] for path in (await expect(stream, "done"))["paths"]] == [600, 600]

    async with Hall(server) as hall, asyncio.timeout(120):
        await hall.present(await hall.open(), experiment=EXPERIMENT | {"seed": seed})
        start = time.perf_counter()
        await asyncio.gather(*(join() for _ in range(count)))
        return time.perf_counter() - start


def main():
    allow_many_sockets()
    with serving() as server:
        asyncio.run(arrival(server, 1, seed=1))  # Compiles the loop. The timed run has a new seed.
        seconds = asyncio.run(arrival(server, 300, seed=2))
        report("300 followers join together and have their paths", seconds, "s", at_most=3)
        for count, target in ((300, 50), (1_000, 150)):
            heard, memory = asyncio.run(delays(server, count))
            median, p95 = 1_000 * np.percentile(heard, [50, 95])
            note = f"median {median:.0f} ms; ten whole states a second, one follower stuck"
            report(f"presenter to {count:,} followers, p95", p95, "ms", at_most=target, note=note)
        report("server memory with 1,000 followers", memory / 2**20, "MB", at_most=500)
