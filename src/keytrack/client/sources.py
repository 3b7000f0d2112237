"""A video to upload, as a stream of bytes: a file, or a folder of pictures that is zipped as it is read."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO, UnsupportedOperation
from pathlib import Path, PurePath
from zipfile import ZipFile, ZipInfo

from keytrack.client.connection import Progress
from keytrack.errors import BadInput
from keytrack.files.suffixes import PICTURE_SUFFIXES

CHUNK_BYTES = 1 << 20
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "lost+found", "$RECYCLE.BIN", "System Volume Information")


class Unreadable(BadInput):
    """One source cannot be read. The others of a batch can still be sent."""


@dataclass
class Source:
    """A video or annotations to upload."""

    name: str
    size: int  # Bytes; for pictures, without the zip around them.
    chunks: Callable[[], Iterable[bytes]]  # Each call starts from the first byte.

    def read(self, progress: Progress | None = None) -> Iterator[bytes]:
        done = 0
        for chunk in self.chunks():
            yield chunk
            done += len(chunk)
            if progress:
                progress(done, self.size)

    def sha256(self, progress: Progress | None = None) -> str:
        digest = hashlib.sha256()
        for chunk in self.read(progress):
            digest.update(chunk)
        return digest.hexdigest()

    def close(self) -> None:
        """Release any temporary file."""


def file_source(path: Path, name: str | None = None) -> Source:
    return Source(sanitize_name(name or path.name), path.stat().st_size, partial(file_chunks, path))


def pictures_source(folder: Path) -> Source:
    pictures = list_files(folder, PICTURE_SUFFIXES)
    if not pictures:
        raise BadInput(
            f"{folder} has no videos or pictures in it. Name a zip, or a file of another kind, itself."
        )
    size = sum((folder / picture).stat().st_size for picture in pictures)
    return Source(
        sanitize_name(folder.resolve().name),
        size,
        partial(stream_zip, {picture: folder / picture for picture in pictures}),
    )


def sanitize_name(text: str) -> str:
    """A file name as a valid video name: without controls or surrogates, and with room for a frame range."""
    return re.sub("[\x00-\x1f\ud800-\udfff]", "\ufffd", text)[-230:]


def is_visible_with_suffix(path: PurePath, suffixes: set[str]) -> bool:
    return path.suffix.lower() in suffixes and not any(map(_is_hidden, path.parts))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def list_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """The visible files under `folder` with these suffixes, sorted and relative.

    An unreadable folder raises.
    """

    def fail(error: OSError) -> None:
        raise error

    found, seen = [], {folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        places = {Path(parent, name).resolve(): name for name in sorted(folders) if not _is_hidden(name)}
        # A server's own data folder is full of videos and pictures, and a link may lead in a circle.
        folders[:] = [name for at, name in places.items() if at not in seen and not _is_data_folder(at)]
        seen.update(places)
        found += [Path(parent, name).relative_to(folder) for name in files]
    return sorted(path for path in found if is_visible_with_suffix(path, suffixes))


def _is_data_folder(folder: Path) -> bool:
    return (folder / "media" / "scratch").is_dir()


class _Pipe(BytesIO):
    """An unseekable buffer. ZipFile then writes strictly in order, so its output can be streamed."""

    def tell(self) -> int:
        raise UnsupportedOperation

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def stream_zip(members: Mapping[Path, Path | None]) -> Iterator[bytes]:
    """A zip of these files by their names in it, in chunks. None stands for an empty file.

    It is deterministic, so a second upload is recognised by its digest.
    """
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for name, file in members.items():
            entry = ZipInfo(os.fsencode(name.as_posix()).decode(errors="backslashreplace"))
            archive.writestr(entry, file.read_bytes() if file else b"")
            yield pipe.take()
    yield pipe.take()
