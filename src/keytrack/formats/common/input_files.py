"""Finding the annotation file in a file, a folder or a zip. Nothing is ever unpacked to disk."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from keytrack.domain.annotations import GAPS_STEM, VideoMetadata
from keytrack.errors import BadInput
from keytrack.files.zips import check_member_count, is_zip
from keytrack.formats.common.json_io import parse_json

MAX_FILE_BYTES = 500_000_000  # bytes, unpacked
TOO_LARGE = f"it is over {MAX_FILE_BYTES // 10**6} MB, the most that is read; split it by frames"
VIDEO_OPTION_HINT = "keytrack convert takes the video as --video"
GAPS_FILE = f"{GAPS_STEM}.json"

_PREFERRED_NAMES = ("gt.txt", "annotations.xml")
_SUFFIXES = (".txt", ".csv", ".xml", ".json")

Member = tuple[int, Callable[[], IO[bytes]]]  # its size, and how to open it
VideoGetter = Callable[[], VideoMetadata | None]  # The user's video, if any. A call may decode all of it.


@dataclass(frozen=True)
class InputFile:
    """An annotation file's text, with access to the files near it and to the user's video."""

    path: PurePosixPath
    text: str
    read_other: Callable[[PurePosixPath], str | None]  # another file's text, or None if it is absent
    video: VideoGetter

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)


@contextmanager
def open_input(path: Path, video: VideoGetter) -> Iterator[InputFile]:
    """Open a file, or the one annotation file in a folder or zip."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        found = _pick_annotation_file(
            {PurePosixPath(file.relative_to(path)): _disk_member(file) for file in files}, video
        )
        yield replace(found, path=PurePosixPath(path.absolute()) / found.path, read_other=_read_if_exists)
    elif is_zip(path):
        check_member_count(path, "it")
        try:
            with ZipFile(path) as archive:
                members = {
                    PurePosixPath(info.filename): (info.file_size, partial(archive.open, info))
                    for info in archive.infolist()
                }
                yield _pick_annotation_file(members, video)
        except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
            raise BadInput(f"the zip cannot be read: {error}") from None
    else:
        yield InputFile(
            PurePosixPath(path.absolute()), _read_text(_disk_member(path)), _read_if_exists, video
        )


def _disk_member(path: Path) -> Member:
    return path.stat().st_size, lambda: path.open("rb")


def _read_if_exists(path: PurePosixPath) -> str | None:
    return _read_text(_disk_member(Path(path))) if Path(path).is_file() else None


def _read_text(member: Member) -> str:
    size, open_member = member
    if size > MAX_FILE_BYTES:
        raise BadInput(TOO_LARGE)
    with open_member() as file:
        content = file.read(size or MAX_FILE_BYTES + 1)  # a pipe has no size
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(TOO_LARGE)
    try:
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line}: not UTF-8 text; save it as UTF-8") from None


def _pick_annotation_file(members: Mapping[PurePosixPath, Member], video: VideoGetter) -> InputFile:
    """The only annotation file. Of several, one with a usual name, and then one named after the video."""
    found = [
        path
        for path in members
        if path.suffix.lower() in _SUFFIXES
        and path.name not in ("labels.txt", GAPS_FILE)
        and not path.name.startswith(".")
    ]
    found = [path for path in found if path.name in _PREFERRED_NAMES] or found
    if len(found) > 1 and (metadata := video()):
        found = [path for path in found if metadata.stem in (path.stem, *path.parts)] or found
    if len(found) != 1:
        some = ", ".join(map(str, sorted(found)[:3]))
        raise BadInput(
            f"it holds {len(found)} annotation files ({some}); give one by itself"
            if found
            else "it holds no annotation file"
        )
    return InputFile(
        found[0],
        _read_text(members[found[0]]),
        lambda path: _read_text(members[path]) if path in members else None,
        video,
    )
