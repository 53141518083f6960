"""What every request passes first: where it comes from, how large it is, and the page's policy."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from descent_lab.errors import Forbidden, Refusal, TooLarge, Unavailable
from descent_lab.server import limits
from descent_lab.server.answering import refuse
from descent_lab.server.statuses import stream_error
from descent_lab.server.visitors import is_loopback
from descent_lab.settings import Settings

# Plotly styles its own elements and exports images through data and blob URLs. Any page may
# embed this one: it has no accounts, and so nothing that a hidden frame could act on.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "media-src 'self' blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; "
    "form-action 'self'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
OTHER_SITE = (
    "Pages on other sites may not use this server, unless DESCENT_LAB_ALLOWED_ORIGINS names them. "
    "If this is its own page behind a proxy, pass the Host header on or set DESCENT_LAB_PUBLIC_URL."
)
TRY_AGAIN_LATER = 1013


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self.sockets = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handlers: dict[str, ASGIApp] = {"http": self.request, "websocket": self.socket}
        with limits.imposed():
            await handlers.get(scope["type"], self.app)(scope, receive, send)

    async def request(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, received = Headers(scope=scope), 0
        # An upload has a larger limit, which its route enforces.
        capped = not scope["path"].endswith("/api/tables")

        def check_size(size: int) -> None:
            if capped and size > limits.BODY_BYTES:
                most = limits.BODY_BYTES // limits.MB
                raise TooLarge("", f"A request holds at most {most} MB. Upload a table.")

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            check_size(received)
            return message

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        try:
            if scope["method"] not in ("GET", "HEAD") and not self.may_ask(headers):
                raise Forbidden("", OTHER_SITE)
            check_size(int(headers.get("content-length", 0)))
        except Refusal as refusal:
            return await refuse(refusal)(scope, receive, with_policy)
        await self.app(scope, counting, with_policy)

    async def socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        if not self.may_ask(socket.headers):
            return await socket.close()
        if self.sockets >= limits.SOCKETS:
            # Accepted first, since a browser cannot read why a handshake was refused.
            await socket.accept()
            full = Unavailable("", "The server has no room for more visitors.", retry_after=5)
            await socket.send_text(stream_error(full, None))
            return await socket.close(TRY_AGAIN_LATER)
        self.sockets += 1
        try:
            await self.app(scope, receive, send)
        finally:
            self.sockets -= 1

    def may_ask(self, headers: Headers) -> bool:
        """Browsers say which site's page is asking. Other programs say nothing, and may ask."""
        if "origin" not in headers or headers["origin"] in self.settings.allowed_origins:
            return True
        try:
            origin = urlsplit(headers["origin"])
        except ValueError:
            return False
        if self.settings.public_url and origin.netloc == urlsplit(self.settings.public_url).netloc:
            return True
        # A site can point its own name at 127.0.0.1, and so be the same origin as a local server.
        # It cannot do that over HTTPS, which is how a proxy on this machine is reached.
        local = is_loopback(self.settings.host) and origin.scheme != "https"
        if local and not _is_address(origin.hostname or ""):
            return False
        hosts = (headers.get("host"), headers.get("x-forwarded-host"))
        return origin.netloc in hosts or headers.get("sec-fetch-site") == "same-origin"


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host) is not None
    return host == "localhost" or host.endswith(".localhost")
