"""What a method is asked, and what it answers.

A box here is its centre's x and y, its width and its height, in pixels of the pictures given.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.lanes import Doubles, Integers
from keytrack_tracker.tracking.resample import Planes, as_planes

UNKNOWN_BEND = 0.4


class Example(NamedTuple):
    """A picture, and where the object is in it."""

    planes: Planes
    box: Doubles


@dataclass(frozen=True)
class Gap:
    """Consecutive pictures, in either order of time. The object's box on the first is known."""

    pictures: Sequence[Planes]
    line: Doubles  # A box a picture: the guess without pixels (eq. 4).
    closed: bool  # Whether the last box is known too.
    examples: Sequence[Example]  # The gap's own key frames come first.
    hidden: NDArray[np.bool_]  # Pictures on which the object is marked occluded.
    drawn: bool = True  # Whether the first box is a key frame, and not where the gap before ended.
    bend: float = UNKNOWN_BEND  # In boxes, how far from the line the key frames around lead one to expect it.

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

    def shows(self, frame: int) -> bool:
        """Whether this picture has anything to tell."""
        return 0 < frame < len(self.pictures) - self.closed and not self.hidden[frame]

    def every(self, stride: int) -> Integers:
        """The first frame, the last, and frames at most this far apart between them."""
        return np.linspace(0, len(self) - 1, (len(self) - 2) // stride + 2).round().astype(np.int64)

    def between(self, frames: Integers, values: Doubles) -> Doubles:
        """Rows for every frame, from rows for some."""
        return np.column_stack([np.interp(np.arange(len(self)), frames, column) for column in values.T])


class Filled(NamedTuple):
    """A row or value for each picture."""

    boxes: Doubles
    confidence: Doubles
    expected_change: Doubles  # in frames, were this one to get a key frame


def rehearsal() -> Gap:
    """A small gap that takes a method through all of its kernels."""
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    planes = as_planes(noise, noise[:32, :32], noise[32:, 32:])
    box, frames = np.array([32.0, 32.0, 16.0, 16.0]), 16
    return Gap(
        [planes] * frames, np.tile(box, (frames, 1)), True, [Example(planes, box)], np.zeros(frames, bool)
    )
