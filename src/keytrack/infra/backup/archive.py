"""The zip: `keytrack.json`, `tables/NAME.jsonl` and `media/KEY`."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, Field

from keytrack.errors import BadInput

FORMAT, VERSION = "keytrack-backup", 1
MANIFEST, MEDIA = "keytrack.json", "media/"
OWN_KEY = re.compile(r"([\w-]+/)+[\w-][\w.-]*")
# What zipfile raises for a wrong header, offset, name, method, flag or stream.
_ZIP_ERRORS = (BadZipFile, EOFError, KeyError, LZMAError, OSError, RuntimeError, ValueError, zlib.error)

Progress = Callable[[Sequence[str]], Iterable[str]]


class Manifest(BaseModel):
    format: str
    version: int
    revision: str = Field(alias="schema")
    # The keys to restore. The zip may also hold media that were deleted while it was written.
    # Backups of revision 0002 and earlier may have no list.
    media: list[str] | None = None


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


@contextmanager
def report_corruption(file: Path, errors: tuple[type[Exception], ...] = _ZIP_ERRORS) -> Iterator[None]:
    """Turns these errors into a `BadInput` that says the file is not a whole backup."""
    try:
        yield
    except errors as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())[:200]
        raise BadInput(f"{file} is not a whole keytrack backup: {cause}") from None


@contextmanager
def open_verified(file: Path) -> Iterator[tuple[ZipFile, str, list[str]]]:
    """Checks every checksum, then gives the archive, its schema revision and its media's keys."""
    with file.open("rb") as source:
        with report_corruption(file):
            archive = ZipFile(source)
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            if (manifest.format, manifest.version) != (FORMAT, VERSION):
                raise BadInput(f"{file} was written by a newer keytrack.")
            held = [name.removeprefix(MEDIA) for name in archive.namelist() if name.startswith(MEDIA)]
            if foreign := [key for key in held if not OWN_KEY.fullmatch(key)]:
                raise BadInput(f"{file} holds {foreign[0]!r}, which keytrack did not write.")
            keys = held if manifest.media is None else manifest.media
            if absent := set(keys) - set(held):
                raise BadZipFile(f"{MEDIA}{min(absent)} is missing")
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} is damaged")
        with archive:
            yield archive, manifest.revision, keys
