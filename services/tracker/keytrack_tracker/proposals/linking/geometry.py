"""Boxes as the linker holds them: (..., 4) arrays of centre x, centre y, width and height."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.tracking.arrays import Doubles, Integers


def centred(xyxy: NDArray[Any]) -> Doubles:
    near, far = xyxy[..., :2].astype(float), xyxy[..., 2:].astype(float)
    return np.concatenate([(near + far) / 2, far - near], -1)


def corners(boxes: Doubles) -> Doubles:
    return np.concatenate([boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + boxes[..., 2:] / 2], -1)


def moved(boxes: Doubles, shifts: Doubles) -> Doubles:
    return np.concatenate([boxes[..., :2] + shifts, boxes[..., 2:]], -1)


def area(boxes: Doubles) -> Doubles:
    return boxes[..., 2] * boxes[..., 3]


def shared_area(ours: Doubles, theirs: Doubles) -> Doubles:
    """The arrays broadcast, so `ours[:, None]` gives a matrix of all pairs."""
    reach = (ours[..., 2:] + theirs[..., 2:]) / 2 - abs(ours[..., :2] - theirs[..., :2])
    sides = np.minimum(np.maximum(reach, 0), np.minimum(ours[..., 2:], theirs[..., 2:]))
    shared: Doubles = sides[..., 0] * sides[..., 1]
    return shared


def overlap(ours: Doubles, theirs: Doubles) -> Doubles:
    """The IoU. The arrays broadcast."""
    shared = shared_area(ours, theirs)
    return shared / (area(ours) + area(theirs) - shared)


def grid(columns: int, rows: int, across: float, down: float) -> Doubles:
    """(rows * columns, 2) points, row by row, that reach so many box sizes from a box's centre."""
    x, y = np.meshgrid(np.linspace(-across, across, columns), np.linspace(-down, down, rows))
    return np.column_stack([x.ravel(), y.ravel()])


def points_in(boxes: Doubles, points: Doubles) -> NDArray[np.float32]:
    """The (n, k, 2) pixel positions of a `grid` in each of n boxes."""
    return (boxes[:, None, :2] + points * boxes[:, None, 2:]).astype(np.float32)


def touches_edge(boxes: Doubles, size: Doubles) -> NDArray[np.bool_]:
    """Whether each box is at the edge of a picture of this width and height, or over it."""
    return np.asarray(
        (np.minimum(boxes[..., :2], size - boxes[..., :2]) < 0.55 * boxes[..., 2:]).any(axis=-1)
    )


def covered(frames: Integers, boxes: Doubles, ranks: Doubles) -> Doubles:
    """The most that each box overlaps one of a higher rank on its frame, as a share of the smaller."""
    order, most = frames.argsort(kind="stable"), np.zeros(len(frames))
    for run in runs(frames[order]):
        rows = order[run]
        here = boxes[rows]
        shares = shared_area(here[:, None], here) / np.minimum.outer(area(here), area(here))
        most[rows] = (shares * (ranks[rows, None] < ranks[rows])).max(axis=1)
    return most
