"""What a real phone asks of the server, recorded in Chromium and replayed by stand-ins."""

import asyncio
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import httptools
import orjson
from playwright.sync_api import sync_playwright

from tests.browser.lab import Lab, launch

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SCREENS = 20  # Phones of different shapes ask for different parts of the surface.


@dataclass(frozen=True)
class Call:
    path: str
    body: bytes = b""

    def on_screen(self, screen):
        if self.path != "/api/surface":
            return self
        asked = orjson.loads(self.body)
        asked["y_range"][1] += screen / 1_000
        return replace(self, body=orjson.dumps(asked))

    def __bytes__(self):
        start = f"{'POST' if self.body else 'GET'} {self.path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        headers = f"Accept-Encoding: gzip\r\nContent-Length: {len(self.body)}\r\n\r\n"
        return (start + headers).encode() + self.body


def record(server, code):
    """Every request of a phone that joins this room, up to its finished picture."""
    calls = []

    def note(request):
        address = urlsplit(request.url)
        if address.scheme == "http":
            path = address.path + (f"?{address.query}" if address.query else "")
            calls.append(Call(path, request.post_data_buffer or b""))

    with sync_playwright() as playwright:
        lab = Lab(launch(playwright).new_context(**PHONE), server.url)
        lab.page.on("request", note)
        lab.open(f"?room={code}").rest().page.wait_for_load_state("networkidle")
    return calls


class Reply:
    complete = False

    def on_message_complete(self):
        self.complete = True


class Phone:
    """A bare HTTP client: a library's would take more of the processor than the server does."""

    def __init__(self, port, number):
        self.port, self.screen, self.refused = port, number % SCREENS, 0

    async def fetch(self, calls, at_once):
        waiting = iter(calls)
        await asyncio.gather(*(self._fetch_in_turn(waiting) for _ in calls[:at_once]))

    async def _fetch_in_turn(self, calls):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 20)
        try:
            for call in calls:
                writer.write(bytes(call.on_screen(self.screen)))
                parser = httptools.HttpResponseParser(reply := Reply())
                while not reply.complete:
                    data = await reader.read(1 << 20)
                    assert data, "The server hung up."
                    parser.feed_data(data)
                status = parser.get_status_code()
                assert status in (200, 429, 503), (call.path, status)
                self.refused += status != 200
        finally:
            writer.transport.abort()
