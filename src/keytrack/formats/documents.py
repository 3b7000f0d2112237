"""JSON: checking its shape, saying where it is wrong, and writing it in parts."""

from collections.abc import Iterable
from typing import IO, Annotated, Any, TypeVar

import msgspec
import orjson
from pydantic import Field, TypeAdapter, ValidationError

from keytrack.errors import BadInput

_Shape = TypeVar("_Shape")

Whole = Annotated[int, Field(gt=-(2**53), lt=2**53)]


def parsed(text: str | bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None


def decoded(shape: type[_Shape], text: str | bytes, *within: str | int) -> _Shape:
    """`checked(shape, parsed(text))` in one step, for msgspec's shapes and a fraction of the time."""
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        parsed(text)  # It knows the line, where the text is not JSON.
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        raise BadInput(f"{(_place(within) + place).lstrip('.') or 'the file'}: {cause}") from None


def checked(shape: type[_Shape], content: Any, *within: str | int) -> _Shape:
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = _place([*within, *fault["loc"]]) or "the file"
        raise BadInput(f"{place}: {fault['msg'].removeprefix('Value error, ')}") from None


def _place(steps: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


def write_list(out: IO[bytes], texts: Iterable[bytes]) -> None:
    """Each text begins with a comma, which the first must lose."""
    for place, text in enumerate(texts):
        out.write(text if place else text[1:])
