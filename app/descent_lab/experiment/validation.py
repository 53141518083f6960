"""Turns what pydantic finds wrong into a refusal that names the field."""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from descent_lab.errors import Refusal

M = TypeVar("M", bound=BaseModel)

PLAINER = {
    "extra_forbidden": "There is no such field",
    "missing": "This field is required",
    "finite_number": "Give a finite number, not NaN or infinity",
    "int_from_float": "This must be a whole number",
    "int_parsing": "This must be a whole number",
    "int_parsing_size": "This number is too large",
    "int_type": "This must be a whole number",
    "float_parsing": "This must be a number",
    "float_type": "This must be a number",
    "string_type": "This must be text",
    "string_too_short": "This must not be empty",
    "string_too_long": "This may have at most {max_length:,} characters",
    "list_type": "This must be a list",
    "too_short": "There must be at least {min_length:,}",
    "too_long": "There may be at most {max_length:,}, and there are {actual_length}",
    "literal_error": "This must be {expected}",
    "less_than": "This must be less than {lt:,.12g}",
    "less_than_equal": "This must be at most {le:,.12g}",
    "greater_than": "This must be more than {gt:,.12g}",
    "greater_than_equal": "This must be at least {ge:,.12g}",
}


def read_json(text: str | bytes) -> Any:
    """NaN is let through here, so that it can be refused along with the name of its field."""
    try:
        return from_json(text if isinstance(text, str) else text.removeprefix(BOM_UTF8))
    except ValueError as error:
        raise Refusal("", f"This is not valid JSON: {error}.") from None


def validate(model: type[M], value: Any) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise refusal(error.errors(include_url=False, include_input=False)) from None


def refusal(errors: Sequence[Mapping[str, Any]]) -> Refusal:
    error = errors[0]
    path = [str(part) for part in error["loc"] if not _is_option(str(part))]
    context = error.get("ctx", {})
    message = PLAINER[error["type"]].format(**context) if error["type"] in PLAINER else error["msg"]
    if cause := context.get("error"):
        path, message = [*path, getattr(cause, "field", "")], str(cause)
    if error["type"] == "too_short" and context["min_length"] == 1:
        message = "This list must not be empty"
    return Refusal(".".join(filter(None, path))[:200], message.rstrip(".") + ".")


def _is_option(part: str) -> bool:
    """Whether this part of a path only says which option of a union was tried."""
    return part.startswith(("<", "list[", "constrained-"))
