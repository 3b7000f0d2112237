"""The interface between the engine and a tracking method.

A box here is (centre x, centre y, width, height), in pixels of the pictures given.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Integers, Planes, as_planes

UNKNOWN_CURVATURE = 0.4


class Example(NamedTuple):
    """A key frame to learn from: a picture, and the object's (4,) box in it."""

    planes: Planes
    box: Doubles


@dataclass(frozen=True)
class Problem:
    """A method's input: T consecutive pictures, in either order of time, with the box known on the first."""

    pictures: Sequence[Planes]
    line: Doubles  # (T, 4): the straight-line guess (eq. 4).
    closed: bool  # Whether the last box is known too.
    examples: Sequence[Example]  # The stretch's own key frames come first.
    occluded: NDArray[np.bool_]  # (T,): pictures on which the object is marked occluded.
    starts_on_key: bool = True  # False if the first box is the result of the chunk before.
    curvature: float = UNKNOWN_CURVATURE  # The expected distance from the line, in boxes.

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def size(self) -> Integers:
        """The pictures' width and height."""
        return np.array(self.pictures[0][0][3:])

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


def warm_up_input() -> Problem:
    """A small problem that makes a method call every one of its kernels."""
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    planes = as_planes(noise, noise[:32, :32], noise[32:, 32:])
    box, frames = np.array([32.0, 32.0, 16.0, 16.0]), 16
    return Problem(
        [planes] * frames, np.tile(box, (frames, 1)), True, [Example(planes, box)], np.zeros(frames, bool)
    )
