"""How a route reads its request, has its work done, and answers or refuses."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from descent_lab.encoding import encode
from descent_lab.errors import Refusal
from descent_lab.experiment.validation import read_json, refusal
from descent_lab.jobs import Job
from descent_lab.server import limits
from descent_lab.server.statuses import STATUSES, Disconnected, TimedOut, status_of
from descent_lab.server.visitors import visitor

PARSED_BYTES = 12  # About what a byte of JSON takes once it is Python's numbers and lists.


class Refused(BaseModel):
    """Why a request was not done."""

    model_config = ConfigDict(extra="allow")

    message: str
    field: str = Field(description="A dotted path into the request, such as `optimizers.0.steps`.")
    detail: str = Field(description="The field and the message in one line.")


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encode(content)


class JsonRoute(APIRoute):
    """Reads a body as JSON whatever its content type, and several times faster than `json`."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def handle_json(request: Request) -> Response:
            if not self.body_field:
                return await handle(request)
            async with json_body(request) as body:
                request._body, request._json = body, read_json(body)
                headers = [h for h in request.scope["headers"] if h[0] != b"content-type"]
                request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
                vars(request).pop("_headers", None)
                return await handle(request)

        return handle_json


@asynccontextmanager
async def json_body(request: Request) -> AsyncIterator[bytes]:
    """The body, which has a place and memory among the visitor's jobs until the block ends."""
    with request.app.state.scheduler.admission.admit(visitor(request)) as need:
        body = await _read_body(request, need)
        need((1 + PARSED_BYTES) * len(body))
        yield body


async def _read_body(request: Request, need: Callable[[int], None]) -> bytes:
    """Memory is counted as it arrives, so a body that is promised and never sent holds none."""
    chunks, size = [], 0
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                need(size := size + len(chunk))
                chunks.append(chunk)
    except TimeoutError:
        message = f"The request took more than {limits.BODY_SECONDS} s to arrive."
        raise TimedOut("", message) from None
    except ClientDisconnect:
        raise Disconnected("", "The request was cut short.") from None
    return b"".join(chunks)


async def answer(
    request: Request, start: Callable[[], Job[Any]], render: Callable[[Any], Response] = Json
) -> Response:
    """Have the scheduler do the work. A client that hangs up ends it."""

    def job() -> Job[None]:
        yield render((yield from start()))

    async with aclosing(request.app.state.scheduler.slices(visitor(request), job())) as slices:
        async for value in slices:
            if isinstance(value, Response):
                return value
            if await request.is_disconnected():
                break
    return Response(status_code=STATUSES[Disconnected])


def refuse(error: Refusal, status: int | None = None) -> Response:
    wait = error.details.get("retry_after")
    headers = {"Retry-After": str(wait)} if wait else {}
    return Json(error.as_json() | {"detail": str(error)}, status or status_of(error), headers)


async def _on_refusal(request: Request, error: Refusal) -> Response:
    return refuse(error)


async def _on_invalid(request: Request, error: RequestValidationError) -> Response:
    # The path begins with where the value was, such as "body", which is no part of its name.
    return refuse(refusal([e | {"loc": e["loc"][1:]} for e in error.errors()[:1]]))


async def _on_http_error(request: Request, error: HTTPException) -> Response:
    response = refuse(Refusal("", error.detail), error.status_code)
    response.headers.update(error.headers or {})
    return response


ERROR_HANDLERS: dict[Any, Callable[[Request, Any], Awaitable[Response]]] = {
    Refusal: _on_refusal,
    RequestValidationError: _on_invalid,
    HTTPException: _on_http_error,
}
