"""Thinning a box on every frame to a few key frames, and interpolating linearly between key frames."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes

Mask = NDArray[np.bool_]

EXPORT_TOLERANCE = 0.5  # pixels, for formats whose importers interpolate between the key frames
# Splitting at the worst frame is quadratic on a zigzag, so from this round on spans are also halved.
_HALVE_FROM_ROUND = 16


def run_ends(frames: NDArray[np.int64], step: int = 1, next_frame: int | None = None) -> Mask:
    """A mask of the last frame of each unbroken run. `next_frame` is the track's next frame after these."""
    return np.diff(frames, append=2**62 if next_frame is None else next_frame) > step


def select_key_frames(boxes: Boxes, tolerance: float | NDArray[Any], needed: Mask, step: int = 1) -> Mask:
    """A mask of the boxes to keep, so that interpolation misses no edge by over `tolerance` pixels.

    `tolerance` is a scalar or (n,). The mask includes `needed` and both ends of every run. This is
    Douglas-Peucker, with all spans that still miss split in each round.
    """
    ends = run_ends(boxes.frames, step)
    kept: Mask = needed | ends | np.roll(ends, 1)
    edges, allowed = boxes.xyxy.T.astype(np.float64), np.broadcast_to(tolerance, len(boxes))
    rows = np.arange(len(boxes))
    for round in count():
        if not len(rows):
            break
        frames, is_key = boxes.frames[rows].astype(np.float64), kept[rows]
        keys, span = np.flatnonzero(is_key), np.cumsum(is_key) - 1
        misses = [abs(np.interp(frames, frames[keys], edge[keys]) - edge) for edge in edges.take(rows, 1)]
        excess = np.max(misses, axis=0) - allowed[rows]
        worst = np.maximum.reduceat(excess, keys)
        splits = np.flatnonzero((excess > 0) & (excess == worst[span]))
        kept[rows[splits[np.diff(span[splits], prepend=-1) > 0]]] = True
        if round >= _HALVE_FROM_ROUND:
            kept[rows[((keys[:-1] + keys[1:]) // 2)[worst[:-1] > 0]]] = True
        wrong = worst[span] > 0
        rows = rows[wrong | np.roll(wrong, 1)]  # with the key that ends each wrong span
    return kept


def interpolated_counts(frames: NDArray[np.int64], interpolated: Mask, step: int) -> NDArray[np.int64]:
    """How many boxes `interpolate` makes of each row, its own included."""
    return np.where(interpolated, np.maximum(-(-np.diff(frames, append=frames[-1:]) // step), 1), 1)


def interpolate(boxes: Boxes, interpolated: Mask, step: int = 1) -> Boxes:
    """Add a box on every `step`th frame, linearly from each row marked in `interpolated` to the next row."""
    lengths = interpolated_counts(boxes.frames, interpolated, step)
    if lengths.sum() == len(boxes):
        return boxes
    frames = np.repeat(boxes.frames - (np.cumsum(lengths) - lengths) * step, lengths)
    frames += np.arange(len(frames)) * step
    columns = [np.interp(frames, boxes.frames, column) for column in boxes.xyxy.T]
    confidence = np.interp(frames, boxes.frames, boxes.confidence).astype(np.float32)
    return Boxes(frames, np.column_stack(columns).astype(boxes.xyxy.dtype), confidence)
