"""A folder or zip of images, read as a video."""

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from posixpath import splitext
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import av

from keytrack.errors import BadInput
from keytrack.files.remote import Readable
from keytrack.files.suffixes import PICTURE_SUFFIXES
from keytrack.files.zips import check_member_count
from keytrack_tracker.video import limits
from keytrack_tracker.video.orientation import Orientation
from keytrack_tracker.video.picture import Bookmark, FrameConverter, Picture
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
# macOS leaves `__MACOSX/` and `._name.jpg` behind; editors and file servers leave hidden folders.
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|@eaDir/|\.(?!\.?/))")
_NUMBER = re.compile("0*([0-9]+)")


class ImageSequence(Source):
    def __init__(self, path: Readable, name: str) -> None:
        self._name = name
        # A zip stays open, since a long index is slow to read.
        held = self._held = path if isinstance(path, Path) and path.is_dir() else _open_zip(path, name)
        self._entries = _in_frame_order(
            _list_folder(held) if isinstance(held, Path) else held.namelist(), name
        )
        self._first = self._decode(self._entries[0])
        converter = FrameConverter(self._first)
        self.info = VideoInfo(*converter.size, matrix=converter.matrix, frames_hint=len(self._entries))

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        converter = FrameConverter(self._first)
        for index, entry in enumerate(self._entries[start:stop], start):
            frame = self._decode(entry)
            orientation = Orientation.of(frame)
            width, height = orientation.size(frame.width, frame.height)
            if (width, height) != converter.size:
                raise BadInput(
                    f"{entry} in {self._name} is {width}x{height}, but {self._entries[0]} is "
                    f"{self.info.width}x{self.info.height}; all frames need one size"
                )
            yield Picture(index, float(index / DEFAULT_RATE), BEGINNING, frame, orientation, converter)

    def _open(self, entry: str) -> IO[bytes]:
        return (self._held / entry).open("rb") if isinstance(self._held, Path) else self._held.open(entry)

    def _decode(self, entry: str) -> av.VideoFrame:
        what = f"{entry} in {self._name}"
        try:
            with self._open(entry) as file:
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
        decoder.options, decoder.thread_count = {**limits.DECODER_OPTIONS, **strictness}, 1
        try:
            [frame] = decoder.decode(av.Packet(content))
        except (av.FFmpegError, ValueError) as error:
            raise BadInput(f"{what} is damaged, cut short or too large ({limits.SIZE_LIMIT})") from error
        limits.check_size(what, frame.width, frame.height)
        return frame


def _list_folder(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()]


def _open_zip(path: Readable, name: str) -> ZipFile:
    """Opens and checks a zip. It is read in place, so no path in it ever reaches the disk."""
    try:
        check_member_count(path, name)
        archive = ZipFile(path if isinstance(path, Path) else path.open("rb"))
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
    return archive


def _is_image(entry: str) -> bool:
    return splitext(entry)[1].lower() in PICTURE_SUFFIXES and not _HIDDEN.search(entry.replace("\\", "/"))


def _in_frame_order(entries: Iterable[str], name: str) -> list[str]:
    """As a file manager sorts them: 2.jpg before 10.jpg, and one folder after another."""
    images = sorted(filter(_is_image, set(entries)))
    if not images:
        raise BadInput(f"{name} has no JPEG, PNG, BMP, WebP, TIFF or PNM images in it")
    return sorted(images, key=_natural)


def _natural(entry: str) -> str:
    """A natural sort key: a folder's end before a number, and that before a letter. Numbers go by value."""
    parts = splitext(entry.casefold())[0].replace("\\", "/").split("/")
    plain = "\0".join(part for part in parts if part not in ("", "."))
    return _NUMBER.sub(lambda found: f"\1{chr(len(found[1]))}{found[1]}", plain)
