"""Finding the annotations in a file, a folder or a zip. Nothing is ever unpacked to disk."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from keytrack.domain.annotations import GAPS_STEM, VideoFacts
from keytrack.errors import BadInput
from keytrack.files.zips import check_members, is_zip
from keytrack.formats.documents import parsed

LARGEST_FILE = 500_000_000  # bytes, unpacked
TOO_LARGE = f"it is over {LARGEST_FILE // 10**6} MB, the most that is read; split it by frames"
GIVE_VIDEO = "keytrack convert takes the video as --video"
GAPS_FILE = f"{GAPS_STEM}.json"

_USUAL = ("gt.txt", "annotations.xml")
_SUFFIXES = (".txt", ".csv", ".xml", ".json")

Member = tuple[int, Callable[[], IO[bytes]]]  # its size, and how to open it
AskVideo = Callable[[], VideoFacts | None]  # what the user says that a file belongs to; it may take long


@dataclass(frozen=True)
class Opened:
    path: PurePosixPath
    text: str
    near: Callable[[PurePosixPath], str | None]  # another file's text, if it is there
    video: AskVideo

    @cached_property
    def json(self) -> Any:
        return parsed(self.text)


@contextmanager
def opened(path: Path, video: AskVideo) -> Iterator[Opened]:
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        found = _among({PurePosixPath(file.relative_to(path)): _on_disk(file) for file in files}, video)
        yield replace(found, path=PurePosixPath(path.absolute()) / found.path, near=_near_on_disk)
    elif is_zip(path):
        check_members(path, "it")
        try:
            with ZipFile(path) as archive:
                members = {
                    PurePosixPath(info.filename): (info.file_size, partial(archive.open, info))
                    for info in archive.infolist()
                }
                yield _among(members, video)
        except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
            raise BadInput(f"the zip cannot be read: {error}") from None
    else:
        yield Opened(PurePosixPath(path.absolute()), _text(_on_disk(path)), _near_on_disk, video)


def _on_disk(path: Path) -> Member:
    return path.stat().st_size, lambda: path.open("rb")


def _near_on_disk(path: PurePosixPath) -> str | None:
    return _text(_on_disk(Path(path))) if Path(path).is_file() else None


def _text(member: Member) -> str:
    size, open_member = member
    if size > LARGEST_FILE:
        raise BadInput(TOO_LARGE)
    with open_member() as file:
        content = file.read(size or LARGEST_FILE + 1)  # a pipe has no size
    if len(content) > LARGEST_FILE:
        raise BadInput(TOO_LARGE)
    try:
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line}: not UTF-8 text; save it as UTF-8") from None


def _among(members: Mapping[PurePosixPath, Member], video: AskVideo) -> Opened:
    found = [
        path
        for path in members
        if path.suffix.lower() in _SUFFIXES
        and path.name not in ("labels.txt", GAPS_FILE)
        and not path.name.startswith(".")
    ]
    found = [path for path in found if path.name in _USUAL] or found
    if len(found) > 1 and (facts := video()):
        found = [path for path in found if facts.stem in (path.stem, *path.parts)] or found
    if len(found) != 1:
        some = ", ".join(map(str, sorted(found)[:3]))
        raise BadInput(
            f"it holds {len(found)} annotation files ({some}); give one by itself"
            if found
            else "it holds no annotation file"
        )
    return Opened(
        found[0],
        _text(members[found[0]]),
        lambda path: _text(members[path]) if path in members else None,
        video,
    )
