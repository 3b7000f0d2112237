"""Following a container from each of its parts to the next, to find where that chain breaks.

FFmpeg skips what it cannot make sense of and goes on without an error. The pictures that were there then
look like a pause in the recording, so only the container's own structure tells the two apart.
"""

import os
import re
import zlib
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import BinaryIO

from av.video import VideoStream

from keytrack_tracker.video.container import format_of

# Reads the part at the file's position. Gives the distance to the next, or None if this is no such part.
_Parser = Callable[[BinaryIO], int | None]

_LEAD_BYTES = 1024  # Before a transport stream, these may be anything: a torn packet, or a recorder's tag.
# After a stream, less than one of its packets is a tag. M2TS counts from 4 bytes into each packet.
_TAIL_BYTES = {"mpegts": range(-4, 188), "mpeg": range(256)}
_NAME = re.compile(rb"[ -~\xa9]{4}")

_EBML, _SEGMENT, _CLUSTER, _BLOCK_GROUP = 0x1A45DFA3, 0x18538067, 0x1F43B675, 0xA0
_TRACKS, _TRACK_ENTRY, _TRACK_NUMBER = 0x1654AE6B, 0xAE, 0xD7
_BLOCKS = {0xA1, 0xA3}
_MATROSKA_OTHERS = {
    *(_EBML, 0xEC, 0xBF),  # the header, Void and CRC-32
    *(0x114D9B74, 0x1549A966, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367),  # in a Segment
    *(0xE7, 0x5854, 0xA7, 0xAB, 0xAF),  # in a Cluster
    *(0xA2, 0x75A1, 0x9B, 0xFA, 0xFB, 0xFD, 0xA4, 0x75A2, 0x8E, 0xC8),  # in a BlockGroup
}
_LARGEST_UNKNOWN = 2**20  # A Segment may hold elements of a writer's own, with ids of four bytes.
_ASF_INDEX = b"\x90\x08\x00"
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class ContainerWalker:
    """Walks a container's elements lazily, only as far as it is asked, so a long video opens at once."""

    def __init__(self, file: BinaryIO, size: int, stream: VideoStream) -> None:
        self._file, self._size = file, size
        self._parser, self._offset = _layout(file, stream)
        self._tail = _TAIL_BYTES.get(format_of(stream), range(1))

    def reaches(self, position: int) -> bool:
        """Whether the chain is unbroken up to this byte."""
        while self._parser and self._offset < min(position, self._size):
            self._file.seek(self._offset)
            length = self._parser(self._file)
            if not length:
                return False
            self._offset += length
        return True

    def ends_with_the_file(self) -> bool:
        self.reaches(self._size)
        return self._parser is None or self._size - self._offset in self._tail


def _layout(file: BinaryIO, stream: VideoStream) -> tuple[_Parser | None, int]:
    """The parser for this container format, if there is one, and the byte offset of its first element."""
    head = file.read(2 * _LEAD_BYTES)
    match format_of(stream):
        case "matroska":
            return _Matroska().element, 0
        case "avi":
            return partial(_riff_chunk, stream), 0
        case "mov" if stream.frames < len(stream.index_entries):  # Otherwise one index lists every picture.
            return _mp4_box, 0
        case "mpegts":
            return _transport_layout(head)
        case "mpeg" if not head.startswith(b"RIFF"):  # That is an image of a Video CD's sectors.
            return _program_packet, max(head.find(b"\0\0\x01\xba"), 0)
        case "flv":
            return _flv_tag, int.from_bytes(head[5:9]) + 4
        case "ogg":
            return _ogg_page, 0
        case "mxf":
            return _mxf_triplet, max(head.find(b"\x06\x0e\x2b\x34"), 0)
        case "ivf":
            return _ivf_frame, int.from_bytes(head[6:8], "little")
        case "gif":
            return _gif_block, 13 + _palette_bytes(head[10])
        case "apng":
            return _png_chunk, 8
        case "asf":
            return _asf_layout(file, head)
    return None, 0


class _Matroska:
    def __init__(self) -> None:
        self._tracks: set[int] = set()  # Every block begins with one of these numbers.
        self._end: int | None = None

    def element(self, file: BinaryIO) -> int | None:
        offset = file.tell()
        name, size = _ebml_header(file)
        header = file.tell() - offset
        if offset == self._end and name not in (_EBML, _CLUSTER):
            return _rest(file, offset)
        if name == _SEGMENT:
            self._end = offset + header + size
        if name in (_SEGMENT, _CLUSTER, _BLOCK_GROUP):
            return header
        if name == _TRACKS:
            self._read_tracks(file, offset + header + size)
        elif name in _BLOCKS:
            track = _ebml_number(file)
            if not track or (self._tracks and _unmarked(track) not in self._tracks):
                return None
        elif name not in _MATROSKA_OTHERS and not (name >> 28 == 1 and size < _LARGEST_UNKNOWN):
            return None
        return header + size

    def _read_tracks(self, file: BinaryIO, end: int) -> None:
        name = _TRACKS
        while name and file.tell() < end:
            name, size = _ebml_header(file)
            if name == _TRACK_NUMBER:
                self._tracks.add(int.from_bytes(file.read(min(size, 8))))
            elif name != _TRACK_ENTRY:
                file.seek(min(size, 2**31), os.SEEK_CUR)


def _ebml_header(file: BinaryIO) -> tuple[int, int]:
    """An element's id, which is 0 where there is none, and its size."""
    name, size = _ebml_number(file), _ebml_number(file)
    return (name, _unmarked(size)) if size else (0, 0)


def _ebml_number(file: BinaryIO) -> int:
    """RFC 8794, section 4: leading zeros give its width, and a set bit marks their end."""
    first = file.read(1)
    return int.from_bytes(first + file.read(8 - first[0].bit_length())) if any(first) else 0


def _unmarked(number: int) -> int:
    return number - (1 << number.bit_length() - 1)


def _riff_chunk(stream: VideoStream, file: BinaryIO) -> int | None:
    offset, head = file.tell(), file.read(8)
    if head[:4] in (b"RIFF", b"LIST"):
        return 12
    if _NAME.match(head):
        size = int.from_bytes(head[4:], "little")
        return 8 + size + size % 2
    # Some cameras leave room between chunks, which does no harm if the index has no picture there.
    entries = stream.index_entries
    if not (len(entries) and entries[-1].timestamp + 1 >= stream.frames > 0 and entries[-1].pos > offset):
        return None
    return entries[bisect_left(range(len(entries)), offset, key=lambda n: entries[n].pos)].pos - offset


def _mp4_box(file: BinaryIO) -> int | None:
    offset, head = file.tell(), file.read(16)
    if not _NAME.match(head, 4):
        return None
    size = int.from_bytes(head[:4])
    if size == 0 or head[4:8] == b"mfra":  # It runs to the end, or it is the index, which comes last.
        return _rest(file, offset)
    return int.from_bytes(head[8:]) if size == 1 else size


def _transport_layout(head: bytes) -> tuple[_Parser, int]:
    def lined_up(start: int, size: int) -> bool:
        return not head[start::size][:5].strip(b"G")

    for start, size in product(range(_LEAD_BYTES), (188, 192, 204)):
        # M2TS has 4 bytes of time before each packet, and one of those may stay a G for a while.
        is_time = size == 192 and any(lined_up(start + later, size) for later in range(1, 5))
        if lined_up(start, size) and not is_time:
            return partial(_transport_packets, size), start
    return partial(_transport_packets, 188), 0


def _transport_packets(size: int, file: BinaryIO) -> int:
    """Each begins with the byte of a G. They are small, so many make one step."""
    marks = file.read(256 * size)[::size]
    return size * (len(marks) - len(marks.lstrip(b"G")))


def _program_packet(file: BinaryIO) -> int | None:
    """ISO 13818-1, section 2.5.3. Video CDs and some cameras put a few bytes between packets."""
    head = file.read(256)
    found = re.search(rb"\0\0\x01[\xb9-\xff]", head)
    if found is None:
        return None
    packet = head[found.start() :].ljust(14, b"\0")
    if found.start():
        return found.start()
    if packet[3] == 0xBA:
        return 14 + packet[13] % 8 if packet[4] & 0x40 else 12
    return 4 if packet[3] == 0xB9 else 6 + int.from_bytes(packet[4:6])


def _flv_tag(file: BinaryIO) -> int | None:
    head = file.read(11)
    if head[:3] == b"FLV":  # A second recording follows.
        return 13
    is_tag = head[0] % 32 in (8, 9, 15, 18) and head[8:] == bytes(3)
    return 15 + int.from_bytes(head[1:4]) if is_tag else None


def _ogg_page(file: BinaryIO) -> int | None:
    """RFC 3533. A page with the wrong checksum is skipped too. That is zlib's, with its bits mirrored."""
    head = file.read(27)
    if len(head) < 27 or head[:4] != b"OggS":
        return None
    sizes = file.read(head[26])
    page = head[:22] + bytes(4) + head[26:] + sizes + file.read(sum(sizes))
    checksum = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return len(page) if checksum.to_bytes(4).translate(_MIRRORED) == head[22:26] else None


def _mxf_triplet(file: BinaryIO) -> int | None:
    """SMPTE 336: a key of 16 bytes, a length, and the value."""
    head = file.read(25)
    if len(head) < 17 or head[:4] != b"\x06\x0e\x2b\x34":
        return None
    width = max(head[16] - 128, 0)
    return 17 + width + (int.from_bytes(head[17 : 17 + width]) if width else head[16])


def _ivf_frame(file: BinaryIO) -> int | None:
    head = file.read(12)
    return 12 + int.from_bytes(head[:4], "little") if any(head) else None


def _gif_block(file: BinaryIO) -> int | None:
    """An extension or an image, either of which ends in a chain of short pieces."""
    offset, head = file.tell(), file.read(10).ljust(10, b"\0")
    if head[0] == 0x3B:  # The trailer.
        return _rest(file, offset)
    if head[0] not in (0x21, 0x2C):
        return None
    file.seek(offset + (2 if head[0] == 0x21 else 11 + _palette_bytes(head[9])))
    while any(size := file.read(1)):
        file.seek(size[0], os.SEEK_CUR)
    return file.tell() - offset if size else None


def _palette_bytes(flags: int) -> int:
    return 6 * 2 ** (flags % 8) if flags & 0x80 else 0


def _png_chunk(file: BinaryIO) -> int | None:
    offset, head = file.tell(), file.read(8)
    if head[4:] == b"IEND":
        return _rest(file, offset)
    return 12 + int.from_bytes(head[:4]) if head[4:].isalpha() else None


def _rest(file: BinaryIO, offset: int) -> int:
    return file.seek(0, os.SEEK_END) - offset


def _asf_layout(file: BinaryIO, head: bytes) -> tuple[_Parser | None, int]:
    """Packets of one size, which all begin alike, follow the header. Then come indexes."""
    first = int.from_bytes(head[16:24], "little") + 50
    properties = head.find(bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365"))
    if properties < 0 or first > _rest(file, 0):
        return None, 0
    size = int.from_bytes(head[properties + 92 : properties + 96], "little")
    count = int.from_bytes(head[properties + 56 : properties + 64], "little")

    def step(file: BinaryIO) -> int | None:
        offset, start = file.tell(), file.read(3)
        if start == _ASF_INDEX or start[:2] == b"$E" or (count and offset >= first + count * size):
            return _rest(file, offset)
        return size if start == b"\x82\0\0" else None

    file.seek(first)
    return (step, first) if step(file) else (None, 0)
