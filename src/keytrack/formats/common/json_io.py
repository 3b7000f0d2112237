"""Parsing and validating JSON, with errors that say where it is wrong, and writing it in parts."""

import re
from collections.abc import Iterable
from typing import IO, Annotated, Any, TypeVar

import msgspec
from pydantic import Field, TypeAdapter, ValidationError

from keytrack.errors import BadInput

_Schema = TypeVar("_Schema")

SafeInt = Annotated[int, Field(gt=-(2**53), lt=2**53)]


def parse_json(text: str | bytes) -> Any:
    """The text as plain lists and dicts. A syntax error is a `BadInput` that names its line and column."""
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise BadInput("not JSON that can be read: it is nested too deeply") from None
    except msgspec.DecodeError as error:
        raise BadInput(_describe_syntax_error(text, str(error))) from None


def _describe_syntax_error(text: str | bytes, message: str) -> str:
    """msgspec gives a byte offset, or the JSON path of a number that is too large, or neither at the end."""
    content = text.encode() if isinstance(text, str) else text
    if message.startswith("Number out of range"):
        return _describe_value_error(message, ())
    found = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", message)
    cause, offset = (found[1], int(found[2])) if found else ("unexpected end of data", len(content))
    offset -= cause == "trailing characters"  # msgspec has already stepped over the first of them.
    line_start = content.rfind(b"\n", 0, offset) + 1
    line = content.count(b"\n", 0, offset) + 1
    column = len(content[line_start:offset].decode(errors="ignore")) + 1
    return f"line {line}, column {column}: not JSON: {cause}"


def _describe_value_error(message: str, within: Iterable[str | int]) -> str:
    cause, _, path = message.replace("`", "").partition(" - at $")
    return f"{(_json_path(within) + path).lstrip('.') or 'the file'}: {cause}"


def decode_json(schema: type[_Schema], text: str | bytes, *within: str | int) -> _Schema:
    """Parse and validate in one step, against a msgspec type. Several times as fast as `validate`.

    `within` is the JSON path of `text` in its file, for error messages.
    """
    try:
        return msgspec.json.decode(text, type=schema, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        parse_json(text)  # A syntax error anywhere in the text is reported first.
        raise BadInput(_describe_value_error(str(error), within)) from None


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
    return msgspec.json.encode(value).decode()


def write_items(out: IO[bytes], texts: Iterable[bytes]) -> None:
    """Write the items of a list or object. Each text begins with a comma, which is dropped from the first."""
    for place, text in enumerate(texts):
        out.write(text if place else text[1:])
