"""A track's box on every frame, and how it is stored."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from keytrack.domain.extreme_boxes import writable
from keytrack.domain.tracks import Frame, Geometry, KeyFrame, Value

# A row a frame: left, top, right, bottom, and a confidence from 0 to 1. NaN where there is no box.
BoxPath = NDArray[np.float32]

COLUMNS = 5
SUREST = 0.99  # Only a key frame has a confidence of 1.
_HEADER = b"KTP1"


class Suggestion(Value):
    """The frame of one gap at which a key frame would help most."""

    frame: Frame
    expected_change: float = Field(description="How many frames are expected to change.")


def empty_path(frames: int) -> BoxPath:
    return np.full((frames, COLUMNS), np.nan, np.float32)


def path_to_bytes(path: BoxPath) -> bytes:
    return _HEADER + path.astype("<f4").tobytes()


def path_from_bytes(blob: bytes) -> BoxPath:
    if not blob.startswith(_HEADER):
        raise ValueError(f"unknown path format {blob[: len(_HEADER)]!r}")
    return writable(np.frombuffer(blob, "<f4", offset=len(_HEADER)).reshape(-1, COLUMNS))


def anchored_spans(geometry: Geometry, frames: int) -> list[tuple[range, tuple[KeyFrame, ...]]]:
    """Each visible span with its key frames. One that has none borrows the last before it, or the first."""
    numbers = [key.frame for key in geometry.keys]
    anchored = []
    for span in geometry.visible_spans(frames):
        first, stop = bisect_left(numbers, span.start), bisect_left(numbers, span.stop)
        anchored.append((span, geometry.keys[first:stop] or (geometry.keys[max(first - 1, 0)],)))
    return anchored


def straight_path(geometry: Geometry, frames: int) -> BoxPath:
    """Straight lines between the key frames of each visible span (eq. 4), held still beyond them.

    Confidence is 1 on key frames and 0 elsewhere. The editor draws the same lines while it waits for
    the tracker; tests/vectors/straight_paths.json holds both to one answer.
    """
    path = empty_path(frames)
    for span, keys in anchored_spans(geometry, frames):
        numbers = [key.frame for key in keys]
        rows = path[span.start : span.stop]
        for column, values in enumerate(zip(*(key.box for key in keys), strict=True)):
            rows[:, column] = np.interp(span, numbers, values)
        rows[:, 4] = np.isin(span, numbers)
    return writable(path)
