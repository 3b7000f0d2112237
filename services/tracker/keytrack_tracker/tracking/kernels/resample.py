"""Resamples a window of a picture at any scale."""

import math

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Floats, Plane
from keytrack_tracker.tracking.kernels.simd import kernel

# Shrinking averages at most this many pixels, so a large box costs little more than a small one.
_MOST_ROWS = 3
_MOST_COLUMNS = 4


@kernel
def resample(
    plane: Plane, left: float, top: float, step_x: float, step_y: float, rows: int, columns: int
) -> Floats:
    """Pixel (i, j) is the mean of about one step around (left + (j + ½) step_x, top + (i + ½) step_y).

    Beyond the picture its edge repeats.
    """
    pixels, origin_x, origin_y, width, height = plane
    across = min(max(int(step_x + 0.5), 1), _MOST_COLUMNS, width)
    down = min(max(int(step_y + 0.5), 1), _MOST_ROWS)
    row_gap = max(int(step_y / down + 0.5), 1)

    starts = np.empty(columns, np.uint32)
    fractions = np.empty(columns, np.float32)
    first = 0
    for j in range(columns):
        x = min(max(left + (j + 0.5) * step_x - across / 2, 0.0), width - across)
        if j == 0:
            first = int(x)
        starts[j], fractions[j] = int(x) - first, x - int(x)
    count = min(int(starts[-1]) + across + 1, width - first)

    window = np.empty((rows, columns), np.float32)
    line = np.zeros(count + _MOST_COLUMNS + 1, np.float32)
    summed = np.zeros(count + 1, np.float32)
    share = np.float32(1 / (across * down))
    for i in range(rows):
        y = top + (i + 0.5) * step_y - 0.5 - (down - 1) * row_gap / 2
        row = math.floor(y)
        lower_share = np.float32((y - row) / row_gap) * share
        upper_share = share - lower_share
        upper = pixels[origin_y + min(max(row, 0), height - 1), origin_x + first :]
        lower = pixels[origin_y + min(max(row + down * row_gap, 0), height - 1), origin_x + first :]
        for j in range(count):
            line[j] = upper_share * np.float32(upper[j]) + lower_share * np.float32(lower[j])
        for between in range(1, down):
            middle = pixels[origin_y + min(max(row + between * row_gap, 0), height - 1), origin_x + first :]
            for j in range(count):
                line[j] += share * np.float32(middle[j])
        if across == 1:
            _pick(line, starts, fractions, window[i])
        else:
            _sum_across(line, across, count, summed)
            _pick(summed, starts, fractions, window[i])
    return window


@kernel
def _sum_across(line: Floats, across: int, count: int, summed: Floats) -> None:
    third, fourth = np.float32(across > 2), np.float32(across > 3)
    for j in range(count):
        summed[j] = line[j] + line[j + 1] + third * line[j + 2] + fourth * line[j + 3]


@kernel
def _pick(line: Floats, starts: NDArray[np.uint32], fractions: Floats, row: Floats) -> None:
    for j in range(len(row)):
        at = np.uint64(starts[j])  # Unsigned, or Numba checks each index for being negative.
        row[j] = line[at] + fractions[j] * (line[at + np.uint64(1)] - line[at])
