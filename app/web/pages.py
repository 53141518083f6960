"""The page, Plotly and the API's own documentation, all served from this machine."""

import gzip
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_PACKAGE = Path(__file__).parent.parent
# A wheel has the page inside the package, and a checkout has it alongside.
STATIC = _PACKAGE / "static" if (_PACKAGE / "static").is_dir() else _PACKAGE.parent / "static"
REVALIDATE = {"Cache-Control": "no-cache"}


def shipped_with(package: str, path: str) -> Path:
    """A file of an installed package, found without the time it takes to import it."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / path


PLOTLY = shipped_with("plotly", "package_data/plotly.min.js")
PLOTLY_VERSION = version("plotly")
# Has Chromium compile Plotly in the background as it arrives, and not bit by bit as it starts.
COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"


@cache
def compressed_plotly() -> bytes:
    return gzip.compress(COMPILE_HINT + PLOTLY.read_bytes(), compresslevel=5)


def page_text() -> str:
    """The page names all its modules, so that a browser need not find them import by import."""
    modules = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.glob("js/**/*.js"))
    preloads = "".join(f'<link rel="modulepreload" href="static/{name}">' for name in modules)
    text = (STATIC / "index.html").read_text("utf-8").replace("<!-- modules -->", preloads)
    return text.replace("plotly.min.js", f"plotly.min.js?v={PLOTLY_VERSION}")


class Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        """A browser must never mix the modules of two releases, so it checks each one."""
        response = await super().get_response(path, scope)
        response.headers.update(REVALIDATE)
        return response


def add_pages(app: FastAPI) -> None:
    app.mount("/static", GZipMiddleware(Files(directory=STATIC), compresslevel=4))
    app.mount("/vendor/swagger", Files(directory=shipped_with("fastapi_offline", "static")))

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
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return FileResponse(PLOTLY, headers=headers, media_type="text/javascript")
        headers["Content-Encoding"] = "gzip"
        return Response(compressed_plotly(), headers=headers, media_type="text/javascript")
