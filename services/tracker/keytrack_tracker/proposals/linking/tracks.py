"""Detections that are grouped into tracks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.proposals.linking.groups import chained, group_means
from keytrack_tracker.proposals.linking.observations import Observations
from keytrack_tracker.tracking.arrays import Doubles, Integers

_TRACK_STRIDE = 1 << 32


class Tracks:
    """Rows in order of track and then of frame. Tracks are numbered from 0."""

    def __init__(self, seen: Observations, numbers: Integers) -> None:
        order = np.lexsort((seen.frames, numbers))
        self.seen, self.numbers = seen[order], np.unique(numbers[order], return_inverse=True)[1]
        self.counts = np.bincount(self.numbers)
        self.lasts = self.counts.cumsum() - 1  # each track's last row
        self.firsts = self.lasts + 1 - self.counts
        self._keys = self.numbers * _TRACK_STRIDE + self.seen.frames

    def __len__(self) -> int:
        return len(self.counts)

    def rows_from(self, numbers: Integers, frames: Integers) -> Integers:
        """The first row of each track on or after a frame, or else one past the track's last."""
        return self._keys.searchsorted(numbers * _TRACK_STRIDE + frames)

    def means(self, values: NDArray[Any]) -> Doubles:
        """Each track's mean of values that are given by row."""
        return group_means(self.numbers, values)

    def joined(self, firsts: Integers, seconds: Integers) -> "Tracks":
        """With each track of `seconds` appended to the one of `firsts`."""
        return Tracks(self.seen, chained(len(self), firsts, seconds)[self.numbers])

    def where(self, kept: NDArray[np.bool_]) -> "Tracks":
        """Only the tracks that this mask picks."""
        return self.only(kept[self.numbers])

    def only(self, rows: NDArray[np.bool_]) -> "Tracks":
        return Tracks(self.seen[rows], self.numbers[rows])
