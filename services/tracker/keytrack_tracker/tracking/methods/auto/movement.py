"""Finds what moves against the background. That still shows an object whose looks have changed."""

import cv2
import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.resample import resample

_PIXELS = 3  # a cell
_NOISE = 3  # grey levels
_STEPS = (0.12, 0.37, 0.63, 0.88)
# The background is followed at these shares of the window, which leave out its middle.
_RING = np.array([(x, y) for x in _STEPS for y in _STEPS if max(abs(x - 0.5), abs(y - 0.5)) > 0.2])
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)


def movement(before: Planes, planes: Planes, window: Doubles, rows: int, columns: int) -> Floats:
    """(rows, columns) values from 0 to 1: how much each cell changed, once the camera's motion is undone.

    `window` is as for `features`.
    """
    size, step = np.array([columns, rows]) * _PIXELS, window[2:] / _PIXELS
    corner = window[:2] - step * size / 2

    def luma(picture: Planes, at: Doubles) -> Floats:
        return resample(picture[0], at[0], at[1], step[0], step[1], rows * _PIXELS, columns * _PIXELS)

    now, points = luma(planes, corner), (_RING * size).astype(np.float32)
    pair = now.astype(np.uint8), luma(before, corner).astype(np.uint8)
    earlier, _, _ = cv2.calcOpticalFlowPyrLK(
        *pair, points, points.copy(), winSize=(12, 12), maxLevel=2, criteria=_CRITERIA
    )
    shifts = np.sort(earlier - points, axis=0)
    median = (
        shifts[len(shifts) // 2 - 1] + shifts[len(shifts) // 2]
    ) / 2  # np.median takes five times as long
    difference = cv2.absdiff(now, luma(before, corner + median * step))
    change = np.asarray(cv2.resize(difference, (columns, rows), interpolation=cv2.INTER_AREA), np.float32)
    return change / (change + np.float32(2 * change.mean() + _NOISE))
