"""Writing a bundle: a zip or folder of files that belong together, such as labels with their pictures."""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from io import RawIOBase
from pathlib import Path
from typing import IO, Protocol, cast
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Buffer

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.domain.splits import Side, VideoSplit
from keytrack.errors import BadInput

COMPRESSION_CHUNK_BYTES = 2 << 20  # bytes


class Footage(Protocol):
    """Renders a video's annotated frames at the header's size. The tracker service implements it."""

    def jpegs(self, header: Header) -> Iterator[tuple[int, bytes]]:
        """The number and JPEG of each annotated frame."""

    def write_mp4(self, header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
        """Write the video with its boxes drawn."""


@dataclass(frozen=True)
class Clip:
    """One video to write, with its annotations."""

    name: str  # safe as a file's name, and unique in the bundle
    header: Header
    windows: Iterable[Window]
    footage: Footage | None = None
    split: VideoSplit | None = None  # in a training set

    def frames_by_side(self) -> dict[Side, NDArray[np.int64]]:
        assert self.split
        return self.split.frames_by_side(self.header.annotated_frames())

    def side_by_frame(self) -> dict[int, Side]:
        """In order of frames."""
        return dict(sorted((n, side) for side, own in self.frames_by_side().items() for n in own.tolist()))


@dataclass(frozen=True)
class Bundle:
    """A zip or folder that is being written."""

    open: Callable[[str], AbstractContextManager[IO[bytes]]]  # Only one file may be open at a time.

    def write(self, name: str, content: str | bytes) -> None:
        with self.open(name) as out:
            out.write(content.encode() if isinstance(content, str) else content)

    def write_pictures(self, clip: Clip, name: Callable[[int], str], frame_base: int = 0) -> None:
        """Write a JPEG of each annotated frame, if the clip has footage.

        `name` maps a frame number to a path.
        """
        for frame, jpeg in clip.footage.jpegs(clip.header) if clip.footage else ():
            self.write(name(frame + frame_base), jpeg)


class _WriteBehind(RawIOBase):
    """Buffers writes, so that one chunk is compressed on another thread while the next is produced."""

    def __init__(self, file: IO[bytes], thread: ThreadPoolExecutor) -> None:
        self._file, self._thread, self._part = file, thread, bytearray()
        self._writing: Future[int] | None = None

    def write(self, data: Buffer, /) -> int:
        self._part += data
        if len(self._part) >= COMPRESSION_CHUNK_BYTES:
            self._wait()
            self._writing, self._part = self._thread.submit(self._file.write, self._part), bytearray()
        return memoryview(data).nbytes

    def flush(self) -> None:
        self._wait()
        self._file.write(self._part)
        self._part.clear()

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()


@contextmanager
def open_zip_bundle(out: IO[bytes]) -> Iterator[Bundle]:
    with ZipFile(out, "w", compresslevel=1) as archive, ThreadPoolExecutor(1) as thread:

        @contextmanager
        def member(name: str) -> Iterator[IO[bytes]]:
            archive.compression = ZIP_STORED if name.endswith((".jpg", ".mp4")) else ZIP_DEFLATED
            with archive.open(name, "w", force_zip64=True) as file, _WriteBehind(file, thread) as behind:
                yield cast(IO[bytes], behind)

        yield Bundle(member)


@contextmanager
def create_folder_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary folder, and rename it to `path` on success. `path` must be new or empty."""
    path = path.resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise BadInput(f"{path} is taken. Name a new or empty folder, or a file that ends in .zip.")
    temp = path.with_name(f".keytrack-{secrets.token_hex(8)}")
    temp.mkdir(parents=True)
    try:
        yield temp
        temp.replace(path)
    finally:
        shutil.rmtree(temp, ignore_errors=True)


@contextmanager
def open_folder_bundle(path: Path) -> Iterator[Bundle]:
    with create_folder_atomically(path) as temp:

        def member(name: str) -> IO[bytes]:
            (temp / name).parent.mkdir(parents=True, exist_ok=True)
            return (temp / name).open("xb")

        yield Bundle(member)


def unique_names(stems: Iterable[str]) -> list[str]:
    """The stems, numbered where they would collide, even on a disk that ignores case or Unicode form."""
    names, taken = [], set[str]()
    for stem in stems:
        name, number = stem, 1
        while (folded := normalize("NFD", name).casefold()) in taken:
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
        taken.add(folded)
    return names
