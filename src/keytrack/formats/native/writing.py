"""Writing keytrack's own JSON, with a line for each track."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import IO, Any

import numpy as np
from msgspec import Struct
from msgspec.json import encode
from numpy.typing import NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.timelines import Timeline
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.native import schema

# A track may be hours long. Encoding it at once would fill memory and block other threads.
BATCH_ROWS = 2048


class _KeyFrame(Struct, gc=False):
    frame: int
    box: list[float]


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    video = header.known_video
    head = {
        "format": schema.NAME,
        "version": schema.VERSION,
        "labels": [
            {
                "name": label.name,
                "attributes": [{"name": n, "choices": c} for n, c in label.attributes.items()],
            }
            for label in header.labels
        ],
        "scope": header.scope.model_dump(),
        "gaps": header.gaps,
        "every": header.every,
        "offset": header.offset,
        "video": {field.name: getattr(video, field.name) for field in fields(video)} if header.size else None,
    }
    out.write(b"{")
    out.writelines(_encode_members(head, b",\n"))
    out.write(b',\n"tracks":[')
    for place, track in enumerate(whole_tracks(windows)):
        out.write(b",\n" if place else b"\n")
        out.writelines(_encode(_track(track)))
    out.write(b"\n]}\n")


def _track(track: FileTrack) -> dict[str, Any]:
    path = track.path
    return {
        "id": track.id,
        "label": track.label,
        "keys": track.keys,
        "outside": _changes(track.outside),
        "occluded": _changes(track.occluded),
        "attributes": {name: _changes(timeline) for name, timeline in track.attributes.items()},
        "path": {"frames": path.frames, "boxes": path.xyxy, "confidence": path.confidence},
    }


def _changes(timeline: Timeline) -> list[dict[str, Any]]:
    return [{"frame": frame, "value": state} for frame, state in timeline]


def _encode(value: object) -> Iterator[bytes]:
    if isinstance(value, dict):
        yield b"{"
        yield from _encode_members(value, b",")
        yield b"}"
    elif isinstance(value, np.ndarray | Boxes):
        yield b"["
        for start in range(0, len(value), BATCH_ROWS):
            yield b"," * bool(start) + _encode_rows(value[start : start + BATCH_ROWS])
        yield b"]"
    else:
        yield encode(value)


def _encode_members(members: dict[str, Any], separator: bytes) -> Iterator[bytes]:
    for place, (name, value) in enumerate(members.items()):
        yield separator * bool(place) + encode(name) + b":"
        yield from _encode(value)


def _encode_rows(rows: np.ndarray | Boxes) -> bytes:
    """JSON items without the outer brackets. NaN becomes null."""
    if isinstance(rows, Boxes):
        return encode(list(map(_KeyFrame, rows.frames.tolist(), rows.xyxy.tolist())))[1:-1]
    return encode((shortest_decimals(rows) if rows.dtype == np.float32 else rows).tolist())[1:-1]


def shortest_decimals(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each value rounded to the fewest digits that read back as the same float32: 10.1, not 10.100000381."""
    shortest = exact = values.astype(np.float64)
    with np.errstate(all="ignore"):  # 0 and NaN have no leading digit, and stay as they are.
        leading = np.floor(np.log10(abs(exact)))
        for digits in (9, 8, 7, 6):  # A decimal with fewer digits is its own rounding to six.
            scale = 10 ** (digits - 1 - leading)
            rounded = np.rint(exact * scale) / scale
            shortest = np.where(rounded.astype(np.float32) == values, rounded, shortest)
    return shortest
