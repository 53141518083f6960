"""The route that checks a student's iterates."""

from typing import TYPE_CHECKING, Annotated

from fastapi import Request, Response
from pydantic import AllowInfNan, Field, StrictInt, StrictStr

from app import limits
from app.experiments.fields import one_of
from app.experiments.homework.check import Marked, check_homework
from app.web.answering import About, answer, json_router

router = json_router("Homework")

if TYPE_CHECKING:
    Iterates = str | list[list[float | None]]
    Chosen = int | str
else:
    # Code that has gone wrong overflows, and that is worth marking too.
    _Row = Annotated[
        list[Annotated[float, AllowInfNan()] | None], Field(min_length=1, fail_fast=True)
    ]
    Iterates = Annotated[
        object,
        one_of(
            {
                "str": Annotated[str, Field(max_length=limits.HOMEWORK_LENGTH)],
                "list": Annotated[list[_Row], Field(min_length=1, fail_fast=True)],
            },
            lambda value: type(value).__name__,
            "Give a list with one θ for each step, or the text that your code printed",
        ),
    ]
    Chosen = Annotated[
        object,
        one_of(
            {"int": StrictInt, "str": StrictStr},
            lambda value: type(value).__name__,
            "Give an optimizer's number or its label",
        ),
    ]


class Homework(About):
    optimizer: Chosen = Field(0, description="Its number, from 0, or its label.")
    iterates: Iterates = Field(examples=[[[0, 0], [0.41, 0.95]]])


@router.post("/homework", response_model=Marked)
async def homework(request: Request, ask: Homework) -> Response:
    """Compare your own iterates with an optimizer's. Names the first to differ, and the cause."""
    return await answer(
        request, ask.experiment, lambda setup: check_homework(setup, ask.optimizer, ask.iterates)
    )
