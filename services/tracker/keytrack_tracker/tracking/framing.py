"""Between a track's boxes (corners, in source pixels) and a method's (centre and size, in its view)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keytrack.domain.paths import BoxPath, Origin
from keytrack.domain.tracks import Box
from keytrack_tracker.tracking.cuts import Region, Size
from keytrack_tracker.tracking.detail import LEAST_SIDE, search_radius, sight
from keytrack_tracker.tracking.gap import UNKNOWN_BEND, Example, Filled, Gap
from keytrack_tracker.tracking.lanes import Doubles
from keytrack_tracker.tracking.legs import Leg, LegResult
from keytrack_tracker.tracking.resample import Planes


class View(NamedTuple):
    """The part of its pictures that a leg or a key frame needs, and its boxes in that part's pixels."""

    region: Region
    boxes: Doubles


class Framing:
    """With `whole`, legs are shown whole pictures, and none is halved."""

    def __init__(self, source_size: Size, picture_size: Size, whole: bool) -> None:
        self._source_size, self._picture_size, self._whole = np.array(source_size), picture_size, whole
        self._scale = np.tile(np.divide(picture_size, source_size), 2)

    def of_key(self, key: Box) -> View:
        box = self._centred(key)
        return self._view(box[None], sight(box[2:]) * (2 if self._whole else 1))

    def of_leg(self, leg: Leg) -> View:
        assert leg.start
        steps = np.arange(len(leg.frames))
        line = np.tile(self._centred(leg.start), (len(steps), 1))
        if leg.goal:
            line += np.outer(steps / (leg.goal.frame - leg.frames[0]), self._centred(leg.goal.box) - line[0])
        else:
            line[:, :2] += np.outer(steps, leg.speed * self._scale[:2])
        size = np.sqrt(line[0, 2:] * line[-1, 2:])
        return self._view(line, np.inf if self._whole else sight(size, search_radius(len(line), leg.closed)))

    def rows(self, leg: Leg, region: Region, filled: Filled) -> LegResult:
        """A box reaches over the picture's edge no further than its key frames do."""
        assert leg.start
        keys = np.array([leg.start, leg.goal.box] if leg.goal else [leg.start])
        low, high = np.minimum(keys[:, :2].min(0), 0), np.maximum(keys[:, 2:].max(0), self._source_size)
        boxes = np.add(filled.boxes, (region.left, region.top, 0, 0)) * 2**region.level
        centres, sizes = np.hsplit(boxes / self._scale, 2)
        least = np.minimum(sizes, np.maximum(sizes / 2, (keys[:, 2:] - keys[:, :2]).min(0)))
        least = np.minimum(least, high - low)
        near = np.clip(centres - sizes / 2, low, high - least)
        far = np.clip(centres + sizes / 2, low + least, high)
        path = BoxPath(
            np.column_stack([near, far]).astype(np.float32),
            filled.confidence.astype(np.float32),
            np.full(len(boxes), Origin.TRACKED, np.uint8),
        )
        return LegResult(path, filled.expected_change.astype(np.float32))

    def _view(self, boxes: Doubles, reach: Doubles | float) -> View:
        side = min(math.sqrt(boxes[:, 2:].prod(axis=1).min()), *self._picture_size)
        level = 0 if self._whole else max(int(math.log2(side / LEAST_SIDE)), 0)
        boxes = boxes / 2**level
        centres, margins = boxes[:, :2], reach * boxes[:, 2:]
        corners = *(centres - margins).min(axis=0), *(centres + margins).max(axis=0)
        region = Region.inside(self._picture_size, level, *corners)
        return View(region, boxes - (region.left, region.top, 0, 0))

    def _centred(self, box: Box) -> Doubles:
        left, top, right, bottom = box
        centred: Doubles = (
            np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]) * self._scale
        )
        centred[2:] = np.maximum(centred[2:], 1)
        return centred


def gap_of(leg: Leg, line: Doubles, pictures: Sequence[Planes], examples: Sequence[Example]) -> Gap:
    bend = UNKNOWN_BEND if leg.bend is None else leg.bend
    return Gap(pictures, line, leg.closed, examples, np.array(leg.hidden), leg.drawn, bend)
