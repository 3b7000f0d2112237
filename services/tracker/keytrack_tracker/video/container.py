"""Opens a video file without following references to other files, and checks that it is not truncated."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video import VideoStream

from keytrack.errors import BadInput
from keytrack.files.remote import Readable
from keytrack_tracker.video.limits import DECODER_OPTIONS, check_count, check_size

# Formats that hold their own pictures. Playlists, concat lists and image patterns name other files.
_DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,nut,ivf,rm,wtv,dhav,"
    "gif,apng,h264,hevc,m4v,obu,mjpeg,mpjpeg,yuv4mpegpipe"
)
# The file itself is read through Python, so no protocol is needed.
_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none", **DECODER_OPTIONS}
# These do not say how long a picture is, so only the decoder can tell that they end inside one.
WITHOUT_LENGTHS = {"mpegts", "mpeg", "mpegvideo", "h264", "hevc", "m4v"}
_MATROSKA = b"\x1a\x45\xdf\xa3"
_LISTS = (b"#EXTM3U", b"ffconcat", b"file ", b"<MPD", b"[playlist]", b"v=0")


@contextmanager
def open_stream(path: Readable, name: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if isinstance(path, Path):
            # Opened by descriptor, the file has no name: its format is told from its content alone.
            file = stack.enter_context(open(file.fileno(), "rb", buffering=0, closefd=False))
        try:
            container = av.open(file, "r", options=_OPTIONS, buffer_size=2**18)
        except (av.FFmpegError, OSError) as error:
            file.seek(0)
            raise BadInput(f"{name} {_why_unreadable(file.read(512))}") from error
        with container:
            yield container, _main_stream(container, name)


def format_of(stream: VideoStream) -> str:
    """The container format's name, as in `_DEMUXERS`."""
    return stream.container.format.name.partition(",")[0]


def _why_unreadable(head: bytes) -> str:
    if not head:
        return "is empty"
    if head[4:8] == b"ftyp":
        return "is cut short or damaged: the index of its frames is missing"
    if head[8:12] == b"AVI " or head.startswith((_MATROSKA, b"FLV\x01")):
        return "is damaged or cut short near frame 0: its beginning cannot be read"
    if head.startswith((b"\xff\xd8\xff", b"\x89PNG")):
        return "is a single image; give all the frames as a folder or a zip"
    if any(mark in head for mark in _LISTS) and b"\0" not in head:
        return "is a playlist, which only names other files; give the video itself"
    return "is not a video in a format that keytrack reads"


def _main_stream(container: InputContainer, name: str) -> VideoStream:
    """The largest moving picture: cameras add previews, and music files a cover."""
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not moving:
        raise BadInput(f"{name} has no video in it")
    readable = [stream for stream in moving if stream.codec_context is not None]
    if not readable:
        raise BadInput(f"{name} uses a video codec that keytrack does not read")
    stream = max(readable, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
    check_size(name, stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream


def check_whole(path: Readable, name: str, stream: VideoStream) -> None:
    """Refuse a file that is shorter than it says, or lists too many frames, before any work is done on it."""
    size = path.stat().st_size
    with path.open("rb") as file:
        stated_size = _size_in_header(file.read(256))
    if format_of(stream) == "mov" and len(stream.index_entries):
        check_count(name, len(stream.index_entries))
        last = stream.index_entries[-1]
        stated_size = last.pos + last.size
    if stated_size > size:
        raise BadInput(f"{name} is cut short: it has {size:,} bytes of at least {stated_size:,}")


def _size_in_header(head: bytes) -> int:
    """For AVI and Matroska. 0 where the writer was streaming and could not know."""
    if head.startswith(b"RIFF"):
        length = int.from_bytes(head[4:8], "little")
        return 0 if length == 2**32 - 1 else length
    if head.startswith(_MATROSKA) and (segment := head.find(b"\x18\x53\x80\x67")) > 0:
        # RFC 8794, section 4: leading zeros give the number's width, and all ones mean unknown.
        number = head[segment + 4 : segment + 12].ljust(8, b"\xff")
        width = min(9 - number[0].bit_length(), 8)
        unknown = 2 ** (7 * width) - 1
        length = int.from_bytes(number[:width]) & unknown
        return 0 if length == unknown else segment + 4 + width + length
    return 0
