"""What is known about a table. It is stored with the table, so fields may only be added."""

import codecs
import io
import re
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    computed_field,
    field_validator,
    model_validator,
)

from descent_lab.data.labels import affirmative
from descent_lab.errors import Refusal
from descent_lab.notes import codes

Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first"]
DECIMALS = [".", ","]
_SPELLINGS = {"point": ".", "comma": ",", "yes": True, "true": True, "no": False, "false": False}
_PROBLEMS = {
    "decimal": "The decimal mark is “.” or “,”.",
    "missing": "Set missing to up to 20 numbers that mean no value, such as -999, or to none.",
    "dates": "Set dates to day_first or month_first.",
    "header": "Set header to true, false, or the number of the line with the column names.",
    "table": "Set table to the number of a table in the file, from 1, or to 0 for all as one.",
    "encoding": "That is not the name of a text encoding, such as utf-8 or windows-1251.",
}


class Options(BaseModel):
    """Answers to what a file can leave open."""

    model_config = ConfigDict(extra="forbid")

    decimal: Decimal | None = Field(None, description="The decimal mark in numbers like 25.461.")
    missing: list[FiniteFloat] | None = Field(
        None, max_length=20, description="Numbers that mean no value, such as -999, or none."
    )
    dates: DateOrder | None = Field(
        None, description="How to read dates like 03/04/2024: day_first or month_first."
    )
    header: bool | int | None = Field(
        None, description="Whether there is a row of column names, or the number of its line."
    )
    table: int | None = Field(
        None, ge=0, description="Which of several tables, from 1. With 0, all are read as one."
    )
    sheet: str | None = Field(None, description="The name or number of a workbook's sheet.")
    member: str | None = Field(None, description="The name or number of a file in an archive.")
    encoding: str | None = Field(
        None, description="The code page of text that is not Unicode, such as windows-1251."
    )

    @property
    def header_line(self) -> int | None:
        return None if isinstance(self.header, bool) else self.header or None

    @staticmethod
    def given(fields: dict[str, Any]) -> "Options":
        """Options from the text of a form or a command line. An empty one is not given."""
        try:
            return Options.model_validate({k: None if v == "" else v for k, v in fields.items()})
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
            message = _PROBLEMS.get(field, f"The options are {', '.join(Options.model_fields)}.")
            raise Refusal(field, message) from error

    @field_validator("decimal", "header", mode="before")
    @classmethod
    def _spelt_out(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return int(value) if value.isdecimal() else _SPELLINGS.get(value.lower(), value)

    @field_validator("header")
    @classmethod
    def _not_negative(cls, value: bool | int | None) -> bool | int | None:
        if value and value < 0:
            raise ValueError(value)
        return value

    @field_validator("missing", mode="before")
    @classmethod
    def _codes(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        # Commas separate the codes, except in the likes of -99,99.
        text = re.sub(r"(-\d+),(\d\d?)\b", r"\1.\2", value.replace("−", "-"))
        return [] if text.strip().lower() == "none" else re.findall(r"[^\s,;]+", text)

    @field_validator("encoding")
    @classmethod
    def _known(cls, value: str | None) -> str | None:
        if value is None:
            return None
        name = value.lower().replace("_", "-")
        try:
            io.TextIOWrapper(io.BytesIO(), codec(name))
        except LookupError as error:
            raise ValueError(name) from error
        if codecs.lookup(codec(name)).name == "punycode":  # For host names: a file would take days.
            raise ValueError(name)
        return name


def codec(encoding: str) -> str:
    """The codec that reads an encoding as Windows writes it, with the letters that it added."""
    extended = {"shift-jis": "cp932", "gbk": "gb18030", "big5": "cp950", "euc-kr": "cp949"}
    return extended.get(encoding) or re.sub(r"^windows-(?=\d+$)", "cp", encoding)


class LeftOut(BaseModel):
    line: int = Field(description="The line of the file, or the row of the sheet, from 1.")
    reason: str
    text: str = Field(description="The start of the line, or the cell.")


class WithNotes(BaseModel):
    notes: list[str] = []
    note_codes: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _coded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "note_codes" in fields:
            return fields
        return fields | {"note_codes": codes(fields.get("notes", []))}


class Column(WithNotes):
    name: str
    named: bool = Field(True, description="False if the file gives it no name.")
    type: Literal["number", "date", "text", "empty"] = Field(
        description="A date's value is its days since 1970-01-01, in UTC if it has a zone."
    )
    earliest: str | None = Field(None, description="The earliest date, as ISO text.")
    labels: list[str] | list[float] | None = Field(
        None, description="The different values, if they are few enough to be classes."
    )
    distinct: int | None = Field(
        None, description="At least how many different texts there are, if too many for labels."
    )
    missing: int = Field(0, description="How many rows are left out when this column is used.")
    gaps: list[LeftOut] = Field([], description="The first of those rows.")
    ambiguity: str | None = Field(None, description="What must be settled before it is used.")
    cause: str | None = Field(None, description="The ambiguity without the advice on options.")
    option: Literal["decimal", "missing", "dates"] = Field(
        "decimal", description="The option that settles the ambiguity, if there is one."
    )
    choices: list[str] = Field(DECIMALS, description="The values to choose from for that option.")

    @computed_field(description="Class 1 unless an experiment says: the yes of a yes and a no.")  # type: ignore[prop-decorator]
    @property
    def positive(self) -> str | None:
        return affirmative(self.labels or []) if self.type == "text" else None


class Description(WithNotes):
    name: str = ""
    rows: int
    columns: list[Column]
    preview: list[list[float | str | None]] = Field(
        [], description="The first rows as read, but as written in a column that reads two ways."
    )
    left_out: list[LeftOut] = Field([], description="The first lines that are not in the table.")
    left_out_count: int = 0
    header_line: int | None = None
    encoding: str | None = Field(None, description="How a text file's bytes were read.")
    sheet: str | None = None
    sheets: list[str] = []
    table: int | None = Field(None, description="Which of `tables` this is, from 1, or 0 for all.")
    tables: list[str] = Field([], description="A title for each table, if there are several.")
    member: str | None = None
    members: list[str] = Field([], description="The files of an archive.")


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
