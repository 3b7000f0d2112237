"""Finding hard cuts. A false cut ends every track that crosses it, so an uncertain one is not reported.

A frame starts a shot if it is a sudden change, unlike the changes around it (so fast motion is not a
cut), and if nothing shortly after it can be found in anything shortly before it, wherever it has moved
and however it is lit (so neither a jolt nor a flash is).
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.video.picture import Planes

Item = TypeVar("Item")
Thumbnail = NDArray[np.float32]  # Height x width x (y, u, v).

LOOK_AHEAD = 6  # The longest flash, in frames.
LOOK_BACK = LOOK_AHEAD + 2  # What is decided about a frame depends on no more than this many before it.
_WIDTH, _HEIGHT = 96, 72
_LEAST_CHANGE = 8.0  # Mean levels of 255, summed over Y, U and V.
_SUDDEN = 1.5  # Times the change of the frames around.
_GRID = 3
_SEARCH = 1 / 3  # Of the picture, each way.
_FLAT = 1.0  # Standard deviation of a block's detail, below which it has nothing to find.
_SIMILAR = 0.6  # Correlation.


class _Sample(NamedTuple):
    thumbnail: Thumbnail
    change: float  # From the frame before.


def thumbnail(planes: Planes) -> Thumbnail:
    """A (72, 96, 3) float YUV picture for cut detection."""
    # In two steps, because averaging is only fast at a whole ratio.
    small = []
    for plane, samples in zip(planes, (4, 2, 2), strict=True):
        picked = cv2.resize(plane, (_WIDTH * samples, _HEIGHT * samples), interpolation=cv2.INTER_LINEAR)
        small.append(cv2.resize(picked, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA))
    return np.dstack(small).astype(np.float32)


def mark_cuts(frames: Iterable[tuple[Item, Thumbnail]]) -> Iterator[tuple[Item, bool]]:
    """Each item, and whether it starts a new shot. Reads LOOK_AHEAD frames ahead."""
    before: deque[_Sample] = deque(maxlen=LOOK_AHEAD + 1)
    after: deque[_Sample] = deque()
    items: deque[Item] = deque()
    previous = None
    for frame in chain(frames, [None] * LOOK_AHEAD):
        if frame is not None:
            item, current = frame
            items.append(item)
            after.append(_Sample(current, 0 if previous is None else _change(previous, current)))
            previous = current
        if items and (frame is None or len(items) > LOOK_AHEAD):
            yield items.popleft(), _is_cut(before, after)
            before.append(after.popleft())


def _is_cut(before: Sequence[_Sample], after: Sequence[_Sample]) -> bool:
    change = after[0].change
    # At either end of the video, a shot this short cannot be told from a flash or a black leader.
    if change < _LEAST_CHANGE or min(len(before), len(after)) <= LOOK_AHEAD:
        return False
    # The largest of the others may be the far end of a very short shot.
    others = sorted([0.0, 0.0, *(seen.change for seen in [*before, *after] if seen is not after[0])])
    if change < _SUDDEN * others[-2]:
        return False
    pairs = product(reversed(before), after)
    return all(similarity(early.thumbnail, late.thumbnail) < _SIMILAR for early, late in pairs)


def _change(first: Thumbnail, second: Thumbnail) -> float:
    return cv2.norm(first, second, cv2.NORM_L1) / (_WIDTH * _HEIGHT)


def similarity(first: Thumbnail, second: Thumbnail) -> float:
    """The median correlation, up to 1, of one picture's blocks with their best match nearby in the other."""
    if _change(first, second) < _LEAST_CHANGE:
        return 1
    first, second = map(_detail, _without_bars(first[..., 0], second[..., 0]))
    height, width = first.shape[0] // _GRID, first.shape[1] // _GRID
    down, across = round(_SEARCH * _HEIGHT), round(_SEARCH * _WIDTH)
    padded = np.pad(second, ((down, down), (across, across)))
    found = []
    for top, left in product(range(0, _GRID * height, height), range(0, _GRID * width, width)):
        block = first[top : top + height, left : left + width]
        if block.std() > _FLAT:
            around = padded[top : top + height + 2 * down, left : left + width + 2 * across]
            found.append(cv2.matchTemplate(around, block, cv2.TM_CCOEFF_NORMED).max())
    return float(np.median(found)) if found else 0


def _without_bars(first: Thumbnail, second: Thumbnail) -> tuple[Thumbnail, Thumbnail]:
    """Crops letterbox bars, whose edges are the same in every shot and would match."""
    differs = np.abs(first - second) > 4
    rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
    if len(rows) < _HEIGHT / 4 or len(columns) < _WIDTH / 4:
        return first, second
    inside = np.s_[rows[0] + 1 : rows[-1], columns[0] + 1 : columns[-1]]
    return first[inside], second[inside]


def _detail(luma: Thumbnail) -> Thumbnail:
    """A band-pass filter. Broad slopes of light correlate between any two pictures; detail does not."""
    return np.asarray(cv2.GaussianBlur(luma, (0, 0), 0.7) - cv2.GaussianBlur(luma, (0, 0), 3))
