"""Loops over colour histograms, and over the pixels that have an object's colours."""

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import colour_bins
from keytrack_tracker.tracking.kernels.resample import resample
from keytrack_tracker.tracking.kernels.simd import kernel

_PER_BOX = 16  # pixels
_SIDE = 40
_UNIFORM = 0.29  # the standard deviation of a filled box, in boxes
_LOW, _HIGH = 0.45, 0.75  # A colour counts not at all, or in full, at these chances of being the object's.


@kernel
def blur_and_transpose(counts: Floats, blur: Floats) -> Floats:
    """Blurs along the first axis and makes it the last."""
    size, others = counts.shape
    transposed = np.zeros((others, size), np.float32)
    for i in range(size):
        for j in range(others):
            if counts[i, j]:
                for k in range(max(i - 2, 0), min(i + 3, size)):
                    transposed[j, k] += counts[i, j] * blur[k - i + 2]
    return transposed


@kernel
def moments(planes: Planes, box: Doubles, chances: Floats) -> tuple[float, float, float, float, float]:
    """Where the object's colours lie around a box, given the chance that each colour bin is the object's.

    Returns their centre in boxes, the logarithms of their spread, and the share of them that lies within.
    """
    step_x, step_y = box[2] / _PER_BOX, box[3] / _PER_BOX
    left, top = box[0] - step_x * _SIDE / 2, box[1] - step_y * _SIDE / 2
    bins = colour_bins(
        resample(planes[0], left, top, step_x, step_y, _SIDE, _SIDE),
        resample(planes[1], left / 2, top / 2, step_x / 2, step_y / 2, _SIDE, _SIDE),
        resample(planes[2], left / 2, top / 2, step_x / 2, step_y / 2, _SIDE, _SIDE),
    )
    image = np.empty((_SIDE, _SIDE), np.float32)
    for i in range(_SIDE):
        for j in range(_SIDE):
            image[i, j] = min(max((chances[bins[i, j]] - _LOW) / (_HIGH - _LOW), 0), 1)
    x, y, spread_x, spread_y, inside = 0.0, 0.0, _UNIFORM, _UNIFORM, 0.0
    for _ in range(4):  # Mean shift, with a window that follows the spread too.
        across, down = _window(x, spread_x), _window(y, spread_y)
        columns, rows = np.zeros(_SIDE, np.float32), np.zeros(_SIDE, np.float32)
        for i in range(_SIDE):
            row = np.float32(0)
            for j in range(_SIDE):
                weight = image[i, j] * down[i] * across[j]
                columns[j] += weight
                row += weight
            rows[i] = row
        (x, spread_x), (y, spread_y), inside = (
            _centre_and_spread(columns),
            _centre_and_spread(rows),
            rows.sum(),
        )
    return x, y, np.log(spread_x), np.log(spread_y), inside / (image.sum() + 5)


@kernel
def _window(centre: float, spread: float) -> Floats:
    window = np.empty(_SIDE, np.float32)
    for i in range(_SIDE):
        window[i] = np.exp(-((((i + 0.5 - _SIDE / 2) / _PER_BOX - centre) / (2.6 * spread)) ** 4))
    return window


@kernel
def _centre_and_spread(weights: Floats) -> tuple[float, float]:
    mass, first, second = 1e-3, 0.0, 0.0
    for i in range(_SIDE):
        at = (i + 0.5 - _SIDE / 2) / _PER_BOX
        mass, first, second = mass + weights[i], first + weights[i] * at, second + weights[i] * at * at
    centre = first / mass
    return centre, min(np.sqrt(max(second / mass - centre**2, 0.01)), 0.6)
