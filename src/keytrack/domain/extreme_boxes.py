"""Boxes that are too thin or too far away to survive being rounded, as float32 or as text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.tracks import MAX_COORDINATE

MIN_SIDE = 0.01  # Pixels: the last decimal that is written.
TOO_THIN = MIN_SIDE / 2  # A shorter side would be written as 0.
_LIMIT = MAX_COORDINATE - 1  # Leaves room for a format to round outwards.
_FLOAT_STEPS = 4  # Far from the origin, float32 is coarser than MIN_SIDE.
_SAFE_SIDE = _FLOAT_STEPS * float(np.spacing(np.float32(_LIMIT)))


def may_be_extreme(xyxy: NDArray[Any]) -> bool:
    """A quick check that is false for ordinary boxes. Takes (n, 4): left, top, right, bottom, or NaN."""
    left, top, right, bottom = xyxy.T
    thin = np.minimum(right - left, bottom - top) < _SAFE_SIDE
    return bool(np.count_nonzero(thin) or np.count_nonzero(abs(xyxy) > _LIMIT))


def clamp_extreme_boxes(xyxy: NDArray[Any]) -> NDArray[Any]:
    """(n, 4) boxes, with sides that would round to 0 lengthened, and edges clipped to `MAX_COORDINATE`."""
    if not may_be_extreme(xyxy):
        return xyxy
    near, far = xyxy[:, :2].clip(-_LIMIT, _LIMIT - _SAFE_SIDE), xyxy[:, 2:].clip(max=_LIMIT)
    least = np.maximum(_FLOAT_STEPS * np.spacing(abs(near).astype(np.float32)).astype(float), MIN_SIDE)
    far = np.where(far - near < least / 2, near + least, far)
    return np.column_stack([near, far]).astype(xyxy.dtype)
