"""Converts boxes between a track's corners in source pixels and a method's centre and size in a crop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keytrack.domain.paths import BoxPath, Origin
from keytrack.domain.tracks import Box
from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.engine.chunks import Chunk, ChunkResult
from keytrack_tracker.tracking.engine.crops import Region, Size
from keytrack_tracker.tracking.methods.base import (
    UNKNOWN_CURVATURE,
    Estimate,
    Example,
    PictureClues,
    Presence,
    Problem,
    ViewRule,
)

_LEAST_SHARE = 0.2  # of a side, which is left when a box is cut at the edge


class View(NamedTuple):
    """The region of the pictures that a chunk or a key frame needs, and its (n, 4) boxes in that region."""

    region: Region
    boxes: Doubles


class ViewMapper:
    """Applies a method's `ViewRule`. Sizes are the (width, height) of the source and the decoded pictures."""

    def __init__(self, source_size: Size, picture_size: Size, rule: ViewRule) -> None:
        self._source_size, self._picture_size, self._rule = np.array(source_size), picture_size, rule
        self._scale = np.tile(np.divide(picture_size, source_size), 2)

    def of_key(self, key: Box) -> View:
        box = self._centred(key)
        return self._view(box[None], self._rule.key_margin(box[2:]))

    def of_chunk(self, chunk: Chunk) -> View:
        """The view around the chunk's straight line: to its end key frame, or onward at its speed."""
        assert chunk.start
        steps = np.arange(len(chunk.frames))
        line = np.tile(self._centred(chunk.start), (len(steps), 1))
        if chunk.end_key:
            line += np.outer(
                steps / (chunk.end_key.frame - chunk.frames[0]), self._centred(chunk.end_key.box) - line[0]
            )
        else:
            line[:, :2] += np.outer(steps, chunk.speed * self._scale[:2])
        size = np.sqrt(line[0, 2:] * line[-1, 2:])
        return self._view(line, self._rule.search_margin(size, len(line), chunk.closed))

    def to_problem(
        self, chunk: Chunk, view: View, pictures: Sequence[Planes], examples: Sequence[Example]
    ) -> Problem:
        clues = []
        if chunk.clues:
            for frame in chunk.frames:
                found, others = (
                    each.within(range(frame, frame + 1))
                    for each in (chunk.clues.detections, chunk.clues.others)
                )
                detections, boxes = (self._in_region(each.xyxy, view.region) for each in (found, others))
                clues.append(PictureClues(detections, found.scores.astype(float), boxes))
        occluded = np.array(chunk.occluded)
        return Problem(
            pictures,
            view.boxes,
            chunk.closed,
            examples,
            occluded,
            chunk.kept,
            chunk.starts_on_key,
            UNKNOWN_CURVATURE if chunk.curvature is None else chunk.curvature,
            chunk.memory,
            clues,
        )

    def to_result(self, chunk: Chunk, region: Region, filled: Estimate) -> ChunkResult:
        """Converts an estimate to source pixels.

        A box reaches over the picture's edge no further than its key frames do, unless the object has left.
        """
        keys = np.array([key.box for key in (chunk.start_key, chunk.end_key) if key])
        low, high = np.minimum(keys[:, :2].min(0), 0), np.maximum(keys[:, 2:].max(0), self._source_size)
        boxes = np.add(filled.boxes, (region.left, region.top, 0, 0)) * 2**region.level
        centres, sizes = np.hsplit(boxes / self._scale, 2)
        least = sizes * _LEAST_SHARE
        if chunk.closed:
            least = np.minimum(sizes, np.maximum(sizes / 2, (keys[:, 2:] - keys[:, :2]).min(0)))
        least = np.minimum(least, high - low)
        near = np.clip(centres - sizes / 2, low, high - least)
        far = np.clip(centres + sizes / 2, low + least, high)
        presence = (
            np.full(len(boxes), Presence.SEEN, np.uint8) if filled.presence is None else filled.presence
        )
        left = presence == Presence.LEFT
        near[left], far[left] = (centres - sizes / 2)[left], (centres + sizes / 2)[left]
        path = BoxPath(
            np.column_stack([near, far]).astype(np.float32),
            filled.confidence.astype(np.float32),
            np.full(len(boxes), Origin.TRACKED, np.uint8),
        )
        return ChunkResult(path, filled.expected_change.astype(np.float32), presence, filled.memory)

    def _view(self, boxes: Doubles, reach: Doubles | float) -> View:
        side = min(math.sqrt(boxes[:, 2:].prod(axis=1).min()), *self._picture_size)
        min_side = self._rule.min_box_side
        level = 0 if min_side is None else max(int(math.log2(side / min_side)), 0)
        boxes = boxes / 2**level
        centres, margins = boxes[:, :2], reach * boxes[:, 2:]
        corners = *(centres - margins).min(axis=0), *(centres + margins).max(axis=0)
        region = Region.inside(self._picture_size, level, *corners)
        return View(region, boxes - (region.left, region.top, 0, 0))

    def _in_region(self, boxes: Floats, region: Region) -> Doubles:
        return np.asarray(self._centred(boxes) / 2**region.level - (region.left, region.top, 0, 0))

    def _centred(self, corners: Box | Floats) -> Doubles:
        """Centres and sizes in the picture's pixels, of one box or of (n, 4)."""
        scaled = np.asarray(corners) * self._scale
        near, far = scaled[..., :2], scaled[..., 2:]
        return np.concatenate([(near + far) / 2, np.maximum(far - near, 1)], -1)
