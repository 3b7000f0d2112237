"""Inputs of a given size, each as cheap to make as it can be."""

import struct
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile
from zlib import crc32

import av
import cv2
import numpy as np

from tests.videos import encode

DOT = cv2.imencode(".ppm", np.zeros((2, 2, 3), np.uint8))[1].tobytes()


def zeros(size: int) -> Iterator[bytes]:
    for start in range(0, size, 2**20):
        yield bytes(min(2**20, size - start))


def filled(opening: str, item: str, closing: str, size: int) -> bytes:
    """JSON of just this size, with as many items as fit. `#` in an item becomes its number."""
    count = (size - len(opening + closing)) // (len(item.replace("#", "0" * 7)) + 1)
    items = (item.replace("#", f"{n:07}") for n in range(count))
    return (opening + ",".join(items) + closing).encode().ljust(size)


def wide_video(path: Path, width: int, height: int, frames: int = 30) -> Path:
    """A video that repeats one encoded picture."""
    options = {"preset": "ultrafast", "x264-params": "level=6.2"}
    still = encode(path.with_suffix(".one.mp4"), [np.full((height, width, 3), 90, np.uint8)], options=options)
    with av.open(still) as source, av.open(path, "w") as target:
        stream = source.streams.video[0]
        copy, first = target.add_stream_from_template(stream), next(source.demux(stream))
        for number in range(frames):
            packet = av.Packet(bytes(first))
            packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, True
            packet.pts = packet.dts = number * first.duration
            target.mux(packet)
    return path


def long_video(path: Path, frames: int) -> Path:
    """A MOV of tiny raw pictures: a short one's index is made to count more of them."""
    whole = bytearray(
        encode(
            path, [np.zeros((2, 4, 3), np.uint8)] * 2, codec="rawvideo", pixels="gray", options={}
        ).read_bytes()
    )
    data, index = whole.find(b"mdat") - 4, whole.rfind(b"moov") - 4
    head, tail = whole[:data], whole[index:]
    [size] = struct.unpack_from(">I", tail, tail.find(b"stsz") + 8)
    for box, place in ((b"stts", 12), (b"stsc", 16), (b"stsz", 12)):
        struct.pack_into(">I", tail, tail.find(box) + place, frames)
    with path.open("wb") as file:
        file.write(head + struct.pack(">I4s", 8 + size * frames, b"mdat"))
        file.seek(size * frames, 1)
        file.write(tail.replace(b"edts", b"free"))  # The edit list would still end after two.
    return path


def many_images(path: Path, count: int) -> Path:
    """Written record by record, as APPNOTE.TXT has them, since ZipFile would take a minute."""
    facts = struct.pack("<5H3I2H", 20, 0, 0, 0, 33, crc32(DOT), len(DOT), len(DOT), 11, 0)
    names = [b"%07d.ppm" % number for number in range(count)]
    files = b"".join(b"PK\3\4" + facts + name + DOT for name in names)
    index = b"".join(
        b"PK\1\2\24\0" + facts + struct.pack("<10xI", number * len(files) // count) + name
        for number, name in enumerate(names)
    )
    end = struct.pack("<4sQ2H8x4Q", b"PK\6\6", 44, 45, 45, count, count, len(index), len(files))
    end += struct.pack("<4s4xQI", b"PK\6\7", len(files) + len(index), 1)
    path.write_bytes(files + index + end + b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2))
    return path


def zip_bomb(path: Path, members: int, size: int, suffix: str = ".ppm") -> Path:
    """Its members begin as a picture does, and go on with zeros."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(members):
            with archive.open(f"{number}{suffix}", "w") as member:
                member.writelines([DOT, *zeros(size - len(DOT))])
    return path


def mot_rows(path: Path, size: int) -> Path:
    """A hundred boxes on each frame, until the next frame would not fit."""
    rows = b"".join(b"#,%d,100.25,20.75,30.25,40.75,1,1,1\n" % track for track in range(1, 101))
    with path.open("wb") as file:
        for frame in range(1, size // len(rows.replace(b"#", b"000000")) + 1):
            file.write(rows.replace(b"#", b"%06d" % frame))
    return path


def tracks(count: int, keys: int, frames: int, prefix: str = "t") -> list[dict]:
    """Each with its keys spread over the first frames, and gone after them."""
    at = np.linspace(0, frames - 1, keys).astype(int).tolist()
    return [
        {
            "id": f"{prefix}{n}",
            "label": "person",
            "keys": [{"frame": f, "box": [n % 100 + 0.25, 10.5, n % 100 + 30.75, 50.5 + f % 9]} for f in at],
            "outside": [{"frame": frames, "value": True}],
        }
        for n in range(count)
    ]
