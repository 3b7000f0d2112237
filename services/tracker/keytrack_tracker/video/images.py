"""A folder or zip of images, read as a video."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import av

from keytrack.errors import BadInput
from keytrack.suffixes import PICTURE_SUFFIXES
from keytrack_tracker.video import limits
from keytrack_tracker.video.orientation import Orientation
from keytrack_tracker.video.picture import Bookmark, Converter, Picture
from keytrack_tracker.video.source import BEGINNING, DEFAULT_RATE, Source, VideoInfo

# By content, since converters and downloads often leave the wrong extension.
_CODECS = {
    b"\xff\xd8": "mjpeg",
    b"\x89P": "png",
    b"BM": "bmp",
    b"RI": "webp",
    b"II": "tiff",
    b"MM": "tiff",
    b"P5": "pgm",
    b"P6": "ppm",
}
_ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_Open = Callable[[str], IO[bytes]]


class Images(Source):
    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._entries = _in_frame_order(_list_folder(path) if path.is_dir() else _list_zip(path, name), name)
        with self._opener() as open_entry:
            self._first = self._decode(open_entry, self._entries[0])
        converter = Converter(self._first)
        self.info = VideoInfo(*converter.size, matrix=converter.matrix, frames_hint=len(self._entries))

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        converter = Converter(self._first)
        with self._opener() as open_entry:
            for index, entry in enumerate(self._entries[start:stop], start):
                frame = self._decode(open_entry, entry)
                orientation = Orientation.of(frame)
                width, height = orientation.size(frame.width, frame.height)
                if (width, height) != converter.size:
                    raise BadInput(
                        f"{entry} in {self._name} is {width}x{height}, but {self._entries[0]} is "
                        f"{self.info.width}x{self.info.height}; all frames need one size"
                    )
                yield Picture(index, float(index / DEFAULT_RATE), BEGINNING, frame, orientation, converter)

    @contextmanager
    def _opener(self) -> Iterator[_Open]:
        if self._path.is_dir():
            yield lambda entry: (self._path / entry).open("rb")
        else:
            with ZipFile(self._path) as archive:  # Read in place: no path in it ever reaches the disk.
                yield archive.open

    def _decode(self, open_entry: _Open, entry: str) -> av.VideoFrame:
        what = f"{entry} in {self._name}"
        try:
            with open_entry(entry) as file:
                content = file.read(limits.LARGEST_IMAGE_BYTES + 1)
        except _ZIP_DAMAGE as error:
            raise BadInput(f"{what} is damaged") from error
        if len(content) > limits.LARGEST_IMAGE_BYTES:
            raise BadInput(f"{what} is over the limit of {limits.LARGEST_IMAGE_BYTES // 2**20} MiB an image")
        if content[:2] not in _CODECS:
            raise BadInput(f"{what} is not an image")
        decoder = av.CodecContext.create(_CODECS[content[:2]], "r")
        assert isinstance(decoder, av.VideoCodecContext)
        # Left alone, the JPEG decoder makes up the missing part of a file that is cut short.
        strictness = {"err_detect": "explode"} if decoder.name == "mjpeg" else {}
        decoder.options, decoder.thread_count = limits.DECODER_OPTIONS | strictness, 1
        try:
            [frame] = decoder.decode(av.Packet(content))
        except (av.FFmpegError, ValueError) as error:
            raise BadInput(f"{what} is damaged, cut short or too large ({limits.SIZE_LIMIT})") from error
        limits.check_size(what, frame.width, frame.height)
        return frame


def _list_folder(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()]


def _list_zip(path: Path, name: str) -> list[str]:
    try:
        with ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_image(member.filename)]
        if any(member.header_offset < 0 for member in members):
            raise BadZipFile("a member lies before the start of the file")
    except _ZIP_DAMAGE as error:
        raise BadInput(f"{name} is a zip that is cut short or damaged") from error
    if any(member.flag_bits & 1 for member in members):
        raise BadInput(f"{name} is locked with a password")
    # Python unpacks the other methods without a bound on memory.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise BadInput(f"{name} is packed by an unusual method; zip it again with the usual one, Deflate")
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(limits.MOST_ZIP_GROWTH * path.stat().st_size, limits.FREE_UNPACKED_BYTES):
        raise BadInput(
            f"{name} unpacks to {unpacked:,} bytes; the limit is {limits.MOST_ZIP_GROWTH} times its own size"
        )
    return list(dict.fromkeys(member.filename for member in members))


def _is_image(entry: str) -> bool:
    """macOS leaves `__MACOSX/` and `._name.jpg` behind; editors and file servers leave hidden folders."""
    path = PurePosixPath(entry.replace("\\", "/"))
    hidden = any(part in ("__MACOSX", "@eaDir") or re.match(r"\.(?!\.$)", part) for part in path.parts)
    return path.suffix.lower() in PICTURE_SUFFIXES and not hidden and not entry.endswith("/")


def _in_frame_order(entries: list[str], name: str) -> list[str]:
    """As a file manager sorts them: 2.jpg before 10.jpg, and one folder after another."""
    images = [entry for entry in entries if _is_image(entry)]
    if not images:
        raise BadInput(f"{name} has no JPEG, PNG, BMP, WebP, TIFF or PNM images in it")
    if len(images) > limits.MOST_IMAGES:
        raise BadInput(f"{name} has {len(images):,} images; the limit is {limits.MOST_IMAGES:,}")
    return sorted(images, key=lambda entry: (_natural(entry), entry))


def _natural(entry: str) -> list[list[int | str]]:
    parts = PurePosixPath(entry.replace("\\", "/").casefold()).with_suffix("").parts
    return [
        [int(run) if place % 2 else run for place, run in enumerate(re.split(r"([0-9]{1,99})", part))]
        for part in parts
    ]
