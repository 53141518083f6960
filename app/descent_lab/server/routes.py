"""The REST routes, made from the table of operations: `surface` is `POST /api/surface`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from descent_lab.experiment.spec import Experiment
from descent_lab.export.formats import FORMATS, Kind
from descent_lab.jobs import complete
from descent_lab.operations import OPERATIONS, Operation
from descent_lab.recording.page import HTML
from descent_lab.request_models import ExportRequest, RecordingRequest
from descent_lab.server.answering import Json, JsonRoute, answer, json_body
from descent_lab.teaching.lessons import file

router = APIRouter(prefix="/api", route_class=JsonRoute)

FILES: dict[str, Kind] = {**FORMATS, "html": HTML}
EXAMPLES: dict[str, Any] = {
    "Batch against SGD": {
        "data": {"kind": "inline", "x": [1, 2, 3], "y": [2.1, 3.9, 6.2]},
        "start": [0, 0],
        "optimizers": [
            {"label": "Batch", "batch_size": "all", "learning_rate": 0.1, "steps": 200},
            {"label": "SGD", "batch_size": 1, "learning_rate": 0.05, "epochs": 10},
        ],
    },
    "All defaults": {},
    "A network on two moons": {
        "data": {"kind": "synthetic", "shape": "moons"},
        "model": {"kind": "network", "hidden": [8]},
        "optimizers": [{"batch_size": 10, "rule": {"kind": "adam"}, "epochs": 50}],
        "max_points": 20,
    },
    "A typed surface": {
        "model": {"kind": "surface", "expression": "t0^2 + 5*t1^2"},
        "start": [2, 1],
        "optimizers": [{"rule": {"kind": "momentum"}, "learning_rate": 0.05, "steps": 50}],
    },
}
EXPERIMENT_BODY = Body(openapi_examples={name: {"value": v} for name, v in EXAMPLES.items()})


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/health", tags=["Runs"], summary="See that the server is up")
async def health() -> Health:
    """Answers for as long as the server does."""
    return Health()


async def run_or_export(
    request: Request,
    experiment: Annotated[Experiment, EXPERIMENT_BODY],
    format: Literal[("json", *FILES)] = "json",  # type: ignore[valid-type]
) -> Response:
    host = request.app.state.host
    if format == "json":
        return await answer(request, lambda: OPERATIONS["runs"].job(host, experiment))
    ask = ExportRequest(experiment=experiment, format=format)
    return await _file(request, "export", ask, FILES[format])


async def record(request: Request, ask: RecordingRequest) -> Response:
    return await _file(request, "recording", ask, HTML)


async def _file(request: Request, operation: str, ask: BaseModel, kind: Kind) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{kind.file_name}"'}
    return await answer(
        request,
        lambda: OPERATIONS[operation].job(request.app.state.host, ask),
        lambda body: Response(body, 200, headers, kind.media_type),
    )


async def check_lesson_file(request: Request) -> Response:
    """Takes the file's own bytes, since a lesson file has a limit on its size."""
    host, check = request.app.state.host, OPERATIONS["lessons/check"]
    async with json_body(request) as content:
        return await answer(request, lambda: check.job(host, file.read(content)))


def _endpoint(operation: Operation) -> Callable[..., Any]:
    def get(request: Request) -> Response:
        return Json(complete(operation.job(request.app.state.host, None)))

    async def post(request: Request, ask: Any) -> Response:
        return await answer(request, lambda: operation.job(request.app.state.host, ask))

    post.__annotations__["ask"] = Annotated[operation.request, Body()]
    return post if operation.request else get


_FILE = {"application/json": {"schema": {"$ref": "#/components/schemas/LessonFile"}}}
# How a route differs from the usual one for its operation.
SPECIAL: dict[str, dict[str, Any]] = {
    "runs": {
        "endpoint": run_or_export,
        "description": " ".join(OPERATIONS[name].description for name in ("runs", "export")),
        "responses": {200: {"content": {export.media_type: {} for export in FILES.values()}}},
    },
    "recording": {
        "endpoint": record,
        "response_model": None,
        "response_class": HTMLResponse,
    },
    "lessons/check": {
        "endpoint": check_lesson_file,
        "openapi_extra": {"requestBody": {"required": True, "content": _FILE}},
    },
}


def _add_route(operation: Operation) -> None:
    usual: dict[str, Any] = {
        "endpoint": _endpoint(operation),
        "methods": ["POST" if operation.request else "GET"],
        "response_model": operation.response,
        "operation_id": operation.name.replace("/", "_"),
        "tags": [operation.topic],
        "summary": operation.summary,
        "description": operation.description,
    }
    router.add_api_route(f"/{operation.name}", **usual | SPECIAL.get(operation.name, {}))


for name in OPERATIONS:
    if name != "export":  # That is `/runs` with a `format`.
        _add_route(OPERATIONS[name])
