"""JSON: checking its shape, saying where it is wrong, and writing it in parts."""

from collections.abc import Iterable
from typing import IO, Annotated, Any, TypeVar

import msgspec
import orjson
from pydantic import Field, TypeAdapter, ValidationError

from keytrack.errors import BadInput

_Schema = TypeVar("_Schema")

SafeInt = Annotated[int, Field(gt=-(2**53), lt=2**53)]


def parse_json(text: str | bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None


def decode_json(schema: type[_Schema], text: str | bytes, *within: str | int) -> _Schema:
    """`checked(schema, parsed(text))` in one step, for msgspec's shapes and a fraction of the time."""
    try:
        return msgspec.json.decode(text, type=schema, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        parse_json(text)  # It knows the line, where the text is not JSON.
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        raise BadInput(f"{(_json_path(within) + place).lstrip('.') or 'the file'}: {cause}") from None


def validate(schema: type[_Schema], content: Any, *within: str | int) -> _Schema:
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
    """Each text begins with a comma, which the first must lose."""
    for place, text in enumerate(texts):
        out.write(text if place else text[1:])
