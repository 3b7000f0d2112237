"""Parsing and validating JSON, with errors that say where it is wrong, and writing it in parts."""

from collections.abc import Iterable
from typing import IO, Annotated, Any, TypeVar

import msgspec
import orjson
from pydantic import Field, TypeAdapter, ValidationError

from keytrack.errors import BadInput

_Schema = TypeVar("_Schema")

SafeInt = Annotated[int, Field(gt=-(2**53), lt=2**53)]


def parse_json(text: str | bytes) -> Any:
    """The text as plain lists and dicts. A syntax error is a `BadInput` that names its line and column."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None


def decode_json(schema: type[_Schema], text: str | bytes, *within: str | int) -> _Schema:
    """Parse and validate in one step, against a msgspec type. Several times as fast as `validate`.

    `within` is the JSON path of `text` in its file, for error messages.
    """
    try:
        return msgspec.json.decode(text, type=schema, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        parse_json(text)  # Raises with a line number if the text is not JSON at all.
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        raise BadInput(f"{(_json_path(within) + place).lstrip('.') or 'the file'}: {cause}") from None


def validate(schema: type[_Schema], content: Any, *within: str | int) -> _Schema:
    """Validate parsed JSON against a pydantic type.

    `within` is its JSON path in the file, for error messages.
    """
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = _json_path([*within, *problem["loc"]]) or "the file"
        raise BadInput(f"{place}: {problem['msg'].removeprefix('Value error, ')}") from None


def _json_path(steps: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def to_json(value: object) -> str:
    return orjson.dumps(value).decode()


def write_items(out: IO[bytes], texts: Iterable[bytes]) -> None:
    """Write the items of a list or object. Each text begins with a comma, which is dropped from the first."""
    for place, text in enumerate(texts):
        out.write(text if place else text[1:])
