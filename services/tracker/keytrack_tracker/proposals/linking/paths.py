"""The boxes of all tracks on all frames of a clip."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.smoothing import smooth
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles

_LONGEST_FILL = 1.0  # seconds. In a longer gap the object counts as hidden, unless it can be followed.


@dataclass(frozen=True)
class Paths:
    """Arrays with a row for each track and a column for each frame."""

    boxes: Doubles  # (tracks, frames, 4)
    visible: NDArray[np.bool_]  # Where this is false, the box is NaN.
    detected: NDArray[np.bool_]
    likeness: Doubles  # of a box that was followed, to the detection that it came from; else 1

    @classmethod
    def smoothed(cls, scene: Scene, tracks: Tracks) -> "Paths":
        """From each track's first detection to its last, but for long gaps."""
        seen, shape = tracks.seen, (len(tracks), len(scene.pictures))
        boxes, detected = np.full((*shape, 4), np.nan), np.zeros(shape, bool)
        detected[tracks.numbers, seen.frames] = True
        hidden = np.diff(seen.frames, prepend=0) > max(_LONGEST_FILL * scene.rate, 2 * scene.step)
        for run in runs(tracks.numbers + hidden.cumsum()):
            part = seen[run]
            boxes[tracks.numbers[run.start], part.frames[0] : part.frames[-1] + 1] = smooth(scene, part)
        return cls(boxes, ~np.isnan(boxes[..., 0]), detected, np.ones(shape))

    def __getitem__(self, which: Any) -> "Paths":
        """Indexes all four arrays. Slices share their memory."""
        return Paths(*(values[which] for values in vars(self).values()))

    def take_over(self, row: int, other: int, start: int) -> None:
        """Gives `row` the other track's boxes from this frame on, and leaves the other with none."""
        for values in vars(self).values():
            values[row, start:] = values[other, start:]
        self.visible[other] = self.detected[other] = False
