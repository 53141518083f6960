"""Uploading, describing and deleting tables."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Header, Query, Request
from pydantic import Field
from starlette.datastructures import UploadFile

from descent_lab.errors import Refusal
from descent_lab.server.statuses import Disconnected
from descent_lab.server.uploads import Uploads
from descent_lab.server.visitors import visitor
from descent_lab.tables import TableStore
from descent_lab.tables.description import Description, Options


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(Uploads(app.state.settings.upload_mb)) as app.state.uploads:
        yield


router = APIRouter(prefix="/api/tables", tags=["Tables"], lifespan=lifespan)


class Table(Description):
    id: str


class Uploaded(Table):
    token: str = Field(description="Deletes the table. It is given only this once.")


def _form_schema() -> dict[str, Any]:
    """The route reads its own body, to refuse early, so FastAPI cannot work this out."""
    fields = {"file": {"type": "string", "format": "binary"}}
    for name, field in Options.model_fields.items():
        fields[name] = {"type": "string", "description": field.description or ""}
    schema = {"type": "object", "required": ["file"], "properties": fields}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


@router.post("", openapi_extra=_form_schema(), summary="Upload a table")
async def upload_table(request: Request) -> Uploaded:
    """Store text, a workbook, Parquet, ARFF or JSON records, packed or not, as a table."""
    store: TableStore = request.app.state.store
    uploads: Uploads = request.app.state.uploads
    async with uploads.form(request) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise Refusal("file", "Send the table as a file, in the form field “file”.")
        fields = {**request.query_params, **form}
        options = Options.given({key: fields[key] for key in fields.keys() - {"file"}})
        hung_up = asyncio.ensure_future(request.receive())  # Nothing else follows a body.
        try:
            job = _adding(store, file, options, hung_up.done)
            return await (await uploads.readers.start(visitor(request), job))
        finally:
            hung_up.cancel()


def _adding(
    store: TableStore, file: UploadFile, options: Options, has_hung_up: Callable[[], bool]
) -> Iterator[Uploaded]:
    """A job of one slice. It keeps nothing for a sender who has gone, and could never delete it."""

    def check(share: float) -> None:
        if has_hung_up():
            raise Disconnected("file", "The upload was given up before its answer.")

    check(0)
    id, token = store.add(file.file, file.filename or "", options, progress=check)
    try:
        uploaded = Uploaded(id=id, token=token, **dict(store.describe(id)))
        check(1)
    except Refusal:
        store.remove(id)
        raise
    yield uploaded


@router.get("/{id}", summary="Describe a table")
def describe_table(id: str, request: Request) -> Table:
    """A table's columns, its first rows, and what was left out."""
    return Table(id=id, **dict(request.app.state.store.describe(id)))


@router.delete("/{id}", status_code=204, summary="Delete a table")
def delete_table(
    id: str,
    request: Request,
    token: Annotated[str, Query(description="Or send `Authorization: Bearer TOKEN`.")] = "",
    authorization: Annotated[str, Header(include_in_schema=False)] = "",
) -> None:
    """Delete a table, with the token that its upload gave."""
    request.app.state.store.delete(id, token or authorization.removeprefix("Bearer "))
    request.app.state.lab.forget(id)
