"""The interface between the engine and a tracking method.

A box here is (centre x, centre y, width, height), in pixels of the pictures given.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Integers, Planes, as_planes, size_of

UNKNOWN_CURVATURE = 0.4


class Presence(IntEnum):
    """What a method thinks of the object on one picture."""

    SEEN = 0
    HIDDEN = 1
    LEAVING = 2  # Most of it is beyond the edge.
    LEFT = 3


class Memory(Protocol):
    """What a method learned in one chunk of a stretch, for the next. It is never changed afterwards."""

    @property
    def nbytes(self) -> int: ...


class Example(NamedTuple):
    """A key frame to learn from: a picture, and the object's (4,) box in it."""

    planes: Planes
    box: Doubles
    anchor: bool = False  # The box is a proposal's, and may be on another object.


class PictureClues(NamedTuple):
    """What else is known about one picture."""

    detections: Doubles  # (n, 4): a detector's boxes of this kind of object
    scores: Doubles  # (n,): theirs, from 0 to 1
    others: Doubles  # (m, 4): the boxes of other objects


@dataclass(frozen=True)
class Problem:
    """A method's input: T consecutive pictures, in either order of time, with the box known on the first."""

    pictures: Sequence[Planes]
    line: Doubles  # (T, 4): the straight-line guess (eq. 4).
    closed: bool  # Whether the last box is known too.
    examples: Sequence[Example]  # The stretch's own key frames come first.
    occluded: NDArray[np.bool_]  # (T,): pictures on which the object is marked occluded.
    kept: int  # The pictures after so many are only a look ahead. The next chunk starts on the last one kept.
    starts_on_key: bool = True  # False if the first box is the result of the chunk before.
    curvature: float = UNKNOWN_CURVATURE  # The expected distance from the line, in boxes.
    memory: Memory | None = None  # from the chunk before
    clues: Sequence[PictureClues] = ()  # for each picture, or empty if nothing is known

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def size(self) -> Integers:
        """The pictures' width and height."""
        return size_of(self.pictures[0])

    @property
    def known(self) -> list[int]:
        """Indices of the known boxes, in any sample of the frames."""
        return [0, -1] if self.closed else [0]

    def is_searched(self, frame: int) -> bool:
        """Whether the object is searched for on this picture: its box is unknown, and it is not occluded."""
        return 0 < frame < len(self.pictures) - self.closed and not self.occluded[frame]

    def every(self, stride: int) -> Integers:
        """Frame indices at most `stride` apart, including the first and the last."""
        return np.linspace(0, len(self) - 1, (len(self) - 2) // stride + 2).round().astype(np.int64)

    def between(self, frames: Integers, values: Doubles) -> Doubles:
        """Interpolates (len(frames), k) values linearly to (T, k)."""
        return np.column_stack([np.interp(np.arange(len(self)), frames, column) for column in values.T])


class Estimate(NamedTuple):
    """A method's output for T pictures."""

    boxes: Doubles  # (T, 4)
    confidence: Doubles  # (T,): the chance that the box has an IoU of 0.5 or more with the true one
    expected_change: Doubles  # (T,): how many frames would change if this one got a key frame
    presence: NDArray[np.uint8] | None = None  # (T,): values of `Presence`, if the method can tell
    memory: Memory | None = None


Fill = Callable[[Problem], Estimate]


class ViewRule(NamedTuple):
    """Which pixels a method is shown. Margins are in boxes, (x, y) from a box's centre; inf means all."""

    min_box_side: int | None  # Halve pictures while a box keeps this side's square in pixels. None: never.
    key_margin: Callable[[Doubles], Doubles]  # around a key frame, given its (width, height)
    search_margin: Callable[[Doubles, int, bool], Doubles | float]  # given size, frames, and whether closed


@dataclass(frozen=True)
class Method:
    """All that the engine knows of a tracking method."""

    name: str
    version: str  # Stored with each path. Raise it with any change that moves a box.
    view: ViewRule
    import_fill: Callable[[], Fill]  # Put off until first use, since Numba and scikit-learn import slowly.


def warm_up_input(closed: bool) -> Problem:
    """A small problem. One of each kind makes a method call every one of its kernels."""
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    planes = as_planes(noise, noise[:32, :32], noise[32:, 32:])
    box, frames = np.array([32.0, 32.0, 16.0, 16.0]), 16
    line, occluded = np.tile(box, (frames, 1)), np.zeros(frames, bool)
    return Problem([planes] * frames, line, closed, [Example(planes, box)], occluded, frames)
