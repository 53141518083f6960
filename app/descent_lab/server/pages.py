"""The page, Plotly and the API's own documentation, all served from this machine."""

import gzip
import hashlib
from functools import cache, lru_cache
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from descent_lab import plotly_js
from descent_lab.page import MEDIA_TYPES, STATIC
from descent_lab.tables.built_in import shipped_with

REVALIDATE = {"Cache-Control": "no-cache"}
PAGE_FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*.*")}
PLOTLY_VERSION = plotly_js.version()
# Has Chromium compile Plotly in the background as it arrives, and not bit by bit as it starts.
COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"


@cache
def compressed_plotly() -> bytes:
    return gzip.compress(COMPILE_HINT + plotly_js.PATH.read_bytes(), compresslevel=5)


def page_text() -> str:
    """The page names all its modules, so that a browser need not find them import by import."""
    modules = sorted(name for name in PAGE_FILES if name.startswith("js/") and name.endswith(".js"))
    preloads = "".join(f'<link rel="modulepreload" href="static/{name}">' for name in modules)
    text = (STATIC / "index.html").read_text("utf-8").replace("<!-- modules -->", preloads)
    return text.replace("plotly.min.js", f"plotly.min.js?v={PLOTLY_VERSION}")


@lru_cache(2 * len(PAGE_FILES))
def prepared(path: Path, changed_at: int) -> tuple[str, bytes, bytes]:
    """A file's tag, bytes and compressed bytes. A class asks for each file hundreds of times."""
    content = path.read_bytes()
    return f'W/"{hashlib.sha256(content).hexdigest()[:16]}"', content, gzip.compress(content)


async def page_file(request: Request) -> Response:
    if not (path := PAGE_FILES.get(request.path_params["name"])):
        raise HTTPException(404)
    tag, content, compressed = prepared(path, path.stat().st_mtime_ns)
    # A browser must never mix the modules of two releases, so it checks each one.
    headers = REVALIDATE | {"ETag": tag, "Vary": "Accept-Encoding"}
    if request.headers.get("if-none-match") == tag:
        return Response(None, 304, headers)
    if takes_gzip(request):
        content, headers["Content-Encoding"] = compressed, "gzip"
    return Response(content, 200, headers, MEDIA_TYPES.get(path.suffix))


def takes_gzip(request: Request) -> bool:
    return "gzip" in request.headers.get("accept-encoding", "")


def add_pages(app: FastAPI) -> None:
    # First, since trying the API's routes would take longer than the answer.
    app.router.routes.insert(0, Route("/static/{name:path}", page_file))
    app.mount("/vendor/swagger", StaticFiles(directory=shipped_with("fastapi_offline", "static")))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> Response:
        return HTMLResponse(page_text(), headers=REVALIDATE)

    @app.get("/docs", include_in_schema=False)
    def api_docs() -> Response:
        return FileResponse(STATIC / "api" / "index.html", headers=REVALIDATE)

    @app.get("/vendor/plotly.min.js", include_in_schema=False)
    def plotly(request: Request, v: str = "") -> Response:
        for_good = {"Cache-Control": "public, max-age=31536000, immutable"}
        headers = (for_good if v == PLOTLY_VERSION else REVALIDATE) | {"Vary": "Accept-Encoding"}
        if not takes_gzip(request):
            return FileResponse(plotly_js.PATH, headers=headers, media_type="text/javascript")
        headers["Content-Encoding"] = "gzip"
        return Response(compressed_plotly(), headers=headers, media_type="text/javascript")
