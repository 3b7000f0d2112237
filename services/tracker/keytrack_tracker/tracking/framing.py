"""Between a track's boxes (corners, in source pixels) and a method's (centre and size, in its pictures)."""

from collections.abc import Sequence

import numpy as np

from keytrack.paths import BoxPath
from keytrack.tracks import Box
from keytrack_tracker.tracking.gap import UNKNOWN_BEND, Example, Filled, Gap
from keytrack_tracker.tracking.lanes import Doubles
from keytrack_tracker.tracking.legs import Leg
from keytrack_tracker.tracking.resample import Planes, as_planes

_SURROUNDINGS = 4  # An example keeps this many box sizes on each side of its centre.
_LEAST_SURROUNDINGS = 48  # pixels, because the cells of a tiny box are not as tiny
_SUREST = 0.99  # A confidence of 1 is a key frame's.


class Framing:
    def __init__(self, source_size: tuple[int, int], picture_size: tuple[int, int]) -> None:
        self._source_size = np.array(source_size)
        self._scale = np.tile(np.divide(picture_size, source_size), 2)

    def example(self, planes: Planes, key: Box) -> Example:
        """Only the part around the box, because an example may be held for long."""
        box = self._centred(key)
        reach = np.maximum(_SURROUNDINGS * box[2:], _LEAST_SURROUNDINGS)
        halves = np.array(planes[1].shape[::-1])
        left, top = np.clip((box[:2] - reach) // 2, 0, halves - 1).astype(int)
        right, bottom = np.clip((box[:2] + reach) // 2, 1, halves).astype(int)
        y, u, v = (
            p[n * top : n * bottom, n * left : n * right] for p, n in zip(planes, (2, 1, 1), strict=True)
        )
        return Example(as_planes(y, u, v), box - (2 * left, 2 * top, 0, 0))

    def gap(self, leg: Leg, pictures: Sequence[Planes], examples: Sequence[Example]) -> Gap:
        assert leg.start
        line = np.tile(self._centred(leg.start), (len(pictures), 1))
        if leg.goal:
            progress = np.arange(len(pictures)) / (leg.goal.frame - leg.frames[0])
            line += np.outer(progress, self._centred(leg.goal.box) - line[0])
        else:
            line[:, :2] += np.outer(np.arange(len(pictures)), leg.speed * self._scale[:2])
        bend = UNKNOWN_BEND if leg.bend is None else leg.bend
        return Gap(pictures, line, leg.closed, examples, np.array(leg.hidden), leg.drawn, bend)

    def rows(self, leg: Leg, filled: Filled) -> BoxPath:
        """A box reaches over the picture's edge no further than its key frames do."""
        assert leg.start
        keys = np.array([leg.start, leg.goal.box] if leg.goal else [leg.start])
        low, high = np.minimum(keys[:, :2].min(0), 0), np.maximum(keys[:, 2:].max(0), self._source_size)
        centres, sizes = np.hsplit(filled.boxes / self._scale, 2)
        least = np.minimum(sizes, np.maximum(sizes / 2, (keys[:, 2:] - keys[:, :2]).min(0)))
        least = np.minimum(least, high - low)
        near = np.clip(centres - sizes / 2, low, high - least)
        far = np.clip(centres + sizes / 2, low + least, high)
        confidence = np.minimum(filled.confidence, _SUREST)
        return np.column_stack([near, far, confidence, filled.expected_change]).astype(np.float32)

    def _centred(self, box: Box) -> Doubles:
        left, top, right, bottom = box
        centred: Doubles = (
            np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]) * self._scale
        )
        centred[2:] = np.maximum(centred[2:], 1)
        return centred
