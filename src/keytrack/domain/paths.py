"""A path: a track's box on every frame of a segment, with its confidence and its origin."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from keytrack.domain.extreme_boxes import clamp_extreme_boxes
from keytrack.domain.tracks import Frame, Geometry, KeyFrame, Value

SAME_SIDE = 0.05  # Pixels. The editor gets paths rounded, so a box that it sends back differs by less.


class Origin(IntEnum):
    """Where a box came from. The values are stored."""

    NONE = 0  # No box, or one that nobody placed or measured, such as a point on a straight line.
    TRACKED = 1  # A machine followed the object to it, and gave it a confidence.
    PLACED = 2  # A person placed it: a key frame.
    DETECTED = 3  # A detector found it on this frame.

    @staticmethod
    def of(placed: NDArray[np.bool_], confidence: NDArray[np.float32]) -> NDArray[np.uint8]:
        """Origins for a source that records none. Any box with a confidence above 0 counts as tracked."""
        origin = (confidence > 0) * _TRACKED
        origin[placed] = _PLACED
        return origin


# NumPy converts an enum anew on every call, which an export would pay for each track.
_TRACKED, _PLACED = np.uint8(Origin.TRACKED), np.uint8(Origin.PLACED)


@dataclass(frozen=True, slots=True, eq=False)
class BoxPath:
    """Three arrays with an entry for each frame. Index it by a slice, a mask or an array of frames."""

    boxes: NDArray[np.float32]  # (frames, 4): left, top, right, bottom in pixels; NaN where there is no box
    confidence: NDArray[np.float32]  # (frames,): from 0 to 1; NaN where there is no box
    origin: NDArray[np.uint8]  # (frames,): values of `Origin`

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, frames: slice | NDArray[Any]) -> "BoxPath":
        return BoxPath(self.boxes[frames], self.confidence[frames], self.origin[frames])

    def __setitem__(self, frames: slice | NDArray[Any], other: "BoxPath") -> None:
        self.boxes[frames] = other.boxes
        self.confidence[frames] = other.confidence
        self.origin[frames] = other.origin

    def copy(self) -> "BoxPath":
        return BoxPath(self.boxes.copy(), self.confidence.copy(), self.origin.copy())

    @property
    def visible(self) -> NDArray[np.bool_]:
        """A mask of the frames that have a box."""
        return ~np.isnan(self.confidence)

    @property
    def placed(self) -> NDArray[np.bool_]:
        """A mask of the frames whose box a person placed."""
        mask: NDArray[np.bool_] = self.origin == _PLACED
        return mask


class Suggestion(Value):
    """The frame of one gap at which a key frame would help most."""

    frame: Frame
    expected_change: float = Field(description="How many frames are expected to change.")


class Absence(Value):
    """Frames on which the tracker thinks that the object cannot be seen. A person decides."""

    first: Frame
    last: Frame | None = Field(description="Null if it is not seen again before the track's span ends.")
    cause: Literal["left", "hidden"] = Field(description="It left the picture, or something covers it.")


Advice = Suggestion | Absence  # What the tracker says about a path, apart from its boxes.


def empty_path(frames: int) -> BoxPath:
    """A path with no box on any frame."""
    return BoxPath(
        np.full((frames, 4), np.nan, np.float32),
        np.full(frames, np.nan, np.float32),
        np.full(frames, Origin.NONE, np.uint8),
    )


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
        part = path[span.start : span.stop]
        for column, values in enumerate(zip(*(key.box for key in keys), strict=True)):
            part.boxes[:, column] = np.interp(span, numbers, values)
        part.confidence[:] = 0
        for key in (key for key in keys if key.frame in span):
            path.confidence[key.frame] = 1
            path.origin[key.frame] = Origin.DETECTED if key.anchor else Origin.PLACED
    return BoxPath(clamp_extreme_boxes(path.boxes), path.confidence, path.origin)
