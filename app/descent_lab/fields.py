"""The kinds of value that an experiment's fields hold, and how each is checked."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    PrivateAttr,
    SerializationInfo,
    StrictBool,
    Tag,
    WrapValidator,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticKnownError

from descent_lab import bounds
from descent_lab.bounds import limit

_TOO_LONG = "There may be at most {:,}, and there are {}"
BY_REFERENCE = {"own": "by reference"}  # As the context of `model_dump`.


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, value: Any) -> Any:
        """Each unknown field makes an error, and millions of those would take gigabytes."""
        if isinstance(value, dict) and len(value) > 100:
            raise ValueError("This object has far too many fields")
        return value


def example(whole: dict[str, Any]) -> ConfigDict:
    """A whole request for the API's page to start from."""
    return ConfigDict(json_schema_extra={"examples": [whole]})


class Own(Strict):
    """Holds a Python user's own arrays or function. No JSON can make one, so none can run code."""

    model_config = ConfigDict(defer_build=True)
    _ref: str = PrivateAttr(default_factory=lambda: f"own-{os.urandom(6).hex()}")

    @property
    def ref(self) -> str:
        """Tells it from every other, even one of the same name. Its copies share it."""
        return self._ref

    def reference(self) -> dict[str, Any]:
        """What the page holds in its place. `experiment/references.py` turns that back."""
        return {"kind": "own", "ref": self.ref}

    def written(self, fields: dict[str, Any]) -> dict[str, Any]:
        """What a file holds in its place."""
        return fields

    @model_serializer(mode="wrap")
    def _as_json(self, usual: Callable[[Any], Any], info: SerializationInfo) -> Any:
        return self.reference() if info.context == BY_REFERENCE else self.written(usual(self))


def _unless_own(value: Any, check: Callable[[Any], Any]) -> Any:
    return value if isinstance(value, Own) else check(value)


OR_OWN = WrapValidator(_unless_own)


class Mistake(ValueError):
    """Raised by a validator that looks at several fields, to name the one at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Limited:
    """The host's limit of this name, on a whole number or on the length of a list."""

    name: str
    otherwise: int = 2**53

    def check(self, value: Any) -> Any:
        most = limit(self.name, self.otherwise)
        if isinstance(value, int) and value > most:
            raise PydanticKnownError("less_than_equal", {"le": most})
        if isinstance(value, list) and len(value) > most:
            raise ValueError(_TOO_LONG.format(most, len(value)))
        return value

    def __get_pydantic_core_schema__(self, kind: Any, handler: Any) -> Any:
        """A list is measured before its items are read, which could take long."""
        check = AfterValidator if kind is int else BeforeValidator
        return check(self.check).__get_pydantic_core_schema__(kind, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        described = handler(schema)
        key = "maxItems" if described["type"] == "array" else "maximum"
        return described | {key: limit(self.name, self.otherwise)}


def checked_as(kind: Any) -> GetPydanticSchema:
    """Has pydantic use a type that is built at run time, which no type checker can follow."""
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(kind))


def one_of(options: Mapping[str, Any], pick: Any, expected: str) -> GetPydanticSchema:
    """A union that reports the mistakes of the option that was meant, and no others."""
    # The angle brackets mark these tags, so that they can be left out of a field's path.
    tagged = tuple(Annotated[option, Tag(f"<{tag}>")] for tag, option in options.items())
    choice = Discriminator(
        lambda value: f"<{pick(value)}>", custom_error_type="choice", custom_error_message=expected
    )
    return checked_as(Annotated[Union[tagged], choice])  # noqa: UP007


def by_kind(models: Iterable[type[BaseModel]]) -> GetPydanticSchema:
    """A union told apart by `kind`, which defaults to the first model's."""
    options = {model.model_fields["kind"].default: model for model in models}
    first = next(iter(options))

    def kind(value: Any) -> Any:
        return value.get("kind", first) if isinstance(value, dict) else getattr(value, "kind", None)

    return one_of(options, kind, f"Give an object whose kind is one of {', '.join(options)}")


def word_or(word: str, other: Any, expected: str) -> GetPydanticSchema:
    options = {word: Literal[word], "other": other}
    return one_of(options, lambda value: value if isinstance(value, str) else "other", expected)


def _first_is(kind: Any) -> Any:
    return lambda value: isinstance(value, list) and bool(value) and isinstance(value[0], kind)


def _is_narrow(rows: list[list[float]]) -> list[list[float]]:
    """Checks every row's width at once, since `Limited` would take seconds on a million rows."""
    if max(map(len, rows)) > (most := limit("FEATURES")):
        at = next(at for at, row in enumerate(rows) if len(row) > most)
        raise Mistake(str(at), _TOO_LONG.format(most, len(rows[at])))
    return rows


# JSON has one kind of number, so 1e6 is a whole one. True and "3" are not.
WHOLE = BeforeValidator(lambda v: int(v) if isinstance(v, float) and v.is_integer() else v)
Seed = Annotated[int, Field(strict=True, ge=0, le=2**53), WHOLE]
Step = Annotated[int, Field(strict=True, ge=0), Limited("STEPS"), WHOLE]
_Positive = Annotated[int, Field(strict=True, ge=1), WHOLE]
Count = Annotated[_Positive, Limited("STEPS")]
Rows = Annotated[_Positive, Limited("ROWS", bounds.ROW_NUMBERS)]
Features = Annotated[_Positive, Limited("FEATURES")]
Degree = Annotated[_Positive, Limited("DEGREE")]
Units = Annotated[_Positive, Limited("UNITS")]
Points = Annotated[int, Field(strict=True, ge=2), Limited("POINTS"), WHOLE]

Number = Annotated[float, Field(strict=True, ge=-bounds.VALUE, le=bounds.VALUE)]
Numbers = Annotated[list[Number], Field(min_length=1, fail_fast=True)]
Rate = Annotated[float, Field(strict=True, gt=0, le=bounds.VALUE)]
Name = Annotated[str, Field(max_length=bounds.NAME_LENGTH)]
Label = Name | StrictBool | Number

_WIDTH = GetPydanticSchema(None, Limited("FEATURES").__get_pydantic_json_schema__)
_Table = Annotated[
    list[Annotated[Numbers, _WIDTH]], Field(fail_fast=True), AfterValidator(_is_narrow)
]
_Labels = (
    Annotated[list[Name], Field(fail_fast=True)]
    | Annotated[list[StrictBool], Field(fail_fast=True)]
)
Xs = Annotated[list[Any], one_of({"False": Numbers, "True": _Table}, _first_is(list), "")]
Ys = Annotated[list[Any], one_of({"False": Numbers, "True": _Labels}, _first_is(str | bool), "")]
BatchSize = Annotated[int | Literal["all"], word_or("all", Count, 'Give a whole number or "all"')]
Start = Annotated[
    list[float] | Literal["random"],
    word_or("random", Numbers, 'Give a list of numbers or "random"'),
]
