"""The formats by name, and reading and writing files in them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from keytrack.errors import BadInput
from keytrack.formats import mot, native
from keytrack.formats.model import Annotations, Header, Window
from keytrack.replacing import replacing


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    media_type: str
    opening: str  # a pattern for how its content begins
    read: Callable[[str, Path], Annotations]
    write: Callable[[Header, Iterable[Window], BinaryIO], None]
    unsaid: Callable[[Header], list[str]] = lambda _: []  # what its user must know and the file cannot say


FORMATS = {
    format.name: format
    for format in (
        Format("json", ".json", "application/json", r"\s*[{\[]", native.read, native.write),
        Format("mot", ".txt", "text/plain", r"\s*\d", mot.read, mot.write, mot.unsaid),
    )
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise BadInput(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def read(path: Path, format: str | None = None) -> tuple[Annotations, Format]:
    """A file's content, and the format that it was in. A bad file is refused whole."""
    named = format_named(format) if format else None
    try:
        text = path.read_text("utf-8-sig")
        found = named or _recognised(path, text)
        return found.read(text, path), found
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}: line {line}: not UTF-8 text; save it as UTF-8") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _recognised(path: Path, text: str) -> Format:
    """By content first, since output takes its input's format whatever its name."""
    for format in FORMATS.values():
        if re.match(format.opening, text):
            return format
    if re.match(r"\s*<\?xml", text):
        raise BadInput(f"not in a format that keytrack reads ({', '.join(FORMATS)})")
    by_suffix = (format for format in FORMATS.values() if format.suffix == path.suffix.lower())
    return next(by_suffix, FORMATS["mot"])


def write(annotations: Annotations, path: Path, format: Format) -> None:
    with replacing(path) as out:
        format.write(annotations.header, [annotations.tracks], out)
