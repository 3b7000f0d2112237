"""The annotation files in a file, a folder or a zip. Nothing is ever unpacked to disk."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from keytrack.domain.annotations import GAPS_STEM, VideoMetadata
from keytrack.domain.read_options import ReadOptions
from keytrack.errors import BadInput
from keytrack.files.zips import check_member_count, is_zip
from keytrack.formats.common.json_io import parse_json
from keytrack.formats.common.tables.head import Head, read_head

MAX_FILE_BYTES = 500_000_000  # bytes, unpacked
TOO_LARGE = f"it is over {MAX_FILE_BYTES // 10**6} MB, the most that is read; split it by frames"
VIDEO_OPTION_HINT = "keytrack convert takes the video as --video"
GAPS_FILE = f"{GAPS_STEM}.json"

_START_CHARACTERS = 100_000
_FOLDERS_ABOVE = 3  # in which a file's class names or gaps are looked for

Member = tuple[int, Callable[[], IO[bytes]]]  # its size, and how to open it
VideoGetter = Callable[[], VideoMetadata | None]  # The user's video, if any. A call may decode all of it.


@dataclass(frozen=True)
class Source:
    """What the user gave: a file, a folder or a zip, and what they said of it."""

    root: PurePosixPath  # on disk, the absolute path of the folder that `members` are in
    members: Mapping[PurePosixPath, Member]
    is_zip: bool
    is_one_file: bool
    video: VideoGetter
    options: ReadOptions

    def file(self, member: PurePosixPath) -> "InputFile":
        return InputFile(self.root / member, self.members[member], self)

    def read_other(self, path: PurePosixPath) -> str | None:
        """A file's text, or None if it is absent. From a zip, only its members can be read."""
        if self.is_zip:
            return read_text(self.members[path]) if path in self.members else None
        return read_text(_disk_member(Path(path))) if Path(path).is_file() else None


@dataclass(frozen=True)
class InputFile:
    """An annotation file, with access to the files near it and to the user's video."""

    path: PurePosixPath
    member: Member
    source: Source

    def video(self) -> VideoMetadata | None:
        return self.source.video()

    @cached_property
    def text(self) -> str:
        return read_text(self.member)

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)

    @cached_property
    def start(self) -> str:
        """The first part of the text."""
        with _open_text(self.member) as file:
            return file.read(_START_CHARACTERS)

    @cached_property
    def head(self) -> Head:
        """The first part, as a table."""
        is_whole = len(self.start) < _START_CHARACTERS
        return read_head(self.start if is_whole else self.start.rpartition("\n")[0] or self.start)

    def lines(self) -> Iterator[str]:
        with _open_text(self.member) as file:
            yield from file

    def with_text(self, text: str) -> "InputFile":
        content = text.encode()
        return InputFile(self.path, (len(content), partial(BytesIO, content)), self.source)

    def find_above(self, *names: str) -> tuple[PurePosixPath, str] | None:
        """The path and text of the nearest file with one of these names, beside this one or above it."""
        paths = (folder / name for folder in self.path.parents[:_FOLDERS_ABOVE] for name in names)
        return next(((path, text) for path in paths if (text := self.source.read_other(path))), None)


@contextmanager
def open_source(path: Path, name: str | None, video: VideoGetter, options: ReadOptions) -> Iterator[Source]:
    """`name` is the one that the user knows a single file by."""
    root = PurePosixPath(path.absolute())
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        members = {PurePosixPath(file.relative_to(path)): _disk_member(file) for file in files}
        yield Source(root, members, False, False, video, options)
    elif is_zip(path):
        check_member_count(path, "it")
        try:
            with ZipFile(path) as archive:
                members = {
                    PurePosixPath(info.filename): (info.file_size, partial(archive.open, info))
                    for info in archive.infolist()
                }
                yield Source(PurePosixPath(), members, True, False, video, options)
        except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
            raise BadInput(f"the zip cannot be read: {error}") from None
    else:
        member = _disk_member(path) if path.is_file() else _pipe_member(path)
        yield Source(
            root.parent,
            {PurePosixPath(PurePosixPath(name or root).name): member},
            False,
            True,
            video,
            options,
        )


def _disk_member(path: Path) -> Member:
    return path.stat().st_size, lambda: path.open("rb")


def _pipe_member(path: Path) -> Member:
    """A pipe can be read only once."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    return len(content), partial(BytesIO, content)


def read_text(member: Member) -> str:
    with _open_text(member) as file:
        return file.read()


@contextmanager
def _open_text(member: Member) -> Iterator[IO[str]]:
    size, open_member = member
    if size > MAX_FILE_BYTES:
        raise BadInput(TOO_LARGE)
    try:
        with TextIOWrapper(open_member(), "utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        with TextIOWrapper(open_member(), "utf-8-sig", "replace") as file:
            line = next(number for number, text in enumerate(file, 1) if "\ufffd" in text)
        raise BadInput(f"line {line}: not UTF-8 text; save it as UTF-8") from None
