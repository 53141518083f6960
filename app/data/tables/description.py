"""What is known about a table. It is stored with the table, so fields may only be added."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from app.errors import Refusal

Decimal = Literal[".", ","]
DECIMALS = [".", ","]
# Each name that `encoding` takes, with the codec that also reads what Windows added to it.
ENCODINGS = {
    **{name: name for name in ("utf-8", "mac-roman")},
    **{f"windows-{page}": f"cp{page}" for page in (*range(1250, 1259), 874)},
    **{"shift-jis": "cp932", "gbk": "gb18030", "big5": "cp950", "euc-kr": "cp949"},
}
_SPELLINGS = {"point": ".", "comma": ",", "yes": True, "true": True, "no": False, "false": False}
_PROBLEMS = {
    "decimal": "The decimal mark is “.” or “,”.",
    "header": "Set header to true, false, or the number of the line with the column names.",
    "encoding": f"The encoding is one of {', '.join(ENCODINGS)}.",
}


class Options(BaseModel):
    """Answers to what a file can leave open."""

    model_config = ConfigDict(extra="forbid")

    decimal: Decimal | None = Field(None, description="The decimal mark in numbers like 25.461.")
    sheet: str | None = Field(None, description="The name or number of a workbook's sheet.")
    header: bool | int | None = Field(
        None, description="Whether there is a row of column names, or the number of its line."
    )
    encoding: str | None = Field(
        None, description="The code page of text that is not Unicode, such as windows-1251."
    )

    @staticmethod
    def given(fields: dict[str, Any]) -> "Options":
        """Options from the text of a form or a command line."""
        try:
            return Options.model_validate(fields)
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
            message = _PROBLEMS.get(field, "The options are decimal, sheet, header and encoding.")
            raise Refusal(field, message) from error

    @field_validator("decimal", "header", mode="before")
    @classmethod
    def _spelt_out(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return int(value) if value.isdecimal() else _SPELLINGS.get(value.lower(), value or None)

    @field_validator("encoding")
    @classmethod
    def _known(cls, value: str | None) -> str | None:
        name = (value or "").lower().replace("_", "-")
        if name and name not in ENCODINGS:
            raise ValueError(name)
        return name or None


class LeftOut(BaseModel):
    line: int = Field(description="The line of the file, or the row of the sheet, from 1.")
    reason: str
    text: str = Field(description="The start of the line, or the cell.")


class Column(BaseModel):
    name: str
    type: Literal["number", "text", "empty"]
    labels: list[str] | list[float] | None = Field(
        None, description="The different values, if they are few enough to be classes."
    )
    missing: int = Field(0, description="How many rows are left out when this column is used.")
    gaps: list[LeftOut] = Field([], description="The first of those rows.")
    ambiguity: str | None = Field(None, description="Why `decimal` must be given to use it.")
    notes: list[str] = []


class Description(BaseModel):
    name: str = ""
    rows: int
    columns: list[Column]
    notes: list[str] = []
    preview: list[list[float | str | None]] = Field([], description="The first rows, as read.")
    left_out: list[LeftOut] = Field([], description="The first lines that are not in the table.")
    left_out_count: int = 0
    header_line: int | None = None
    encoding: str | None = Field(None, description="How a text file's bytes were read.")
    sheet: str | None = None
    sheets: list[str] = []


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(text: str) -> str:
    return f"“{shorten(text, 60)}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: list[str], total: int | None = None, most: int = 8) -> str:
    """The first few items, and how many more there are."""
    more = (len(items) if total is None else total) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {more:,} more" if more else "")
