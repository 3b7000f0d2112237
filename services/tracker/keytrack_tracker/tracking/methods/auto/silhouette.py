"""Box corrections from where the object's colours lie. Unlike a template, this survives a change of pose."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import colour_bins
from keytrack_tracker.tracking.kernels.resample import resample
from keytrack_tracker.tracking.kernels.simd import kernel
from keytrack_tracker.tracking.methods.base import Problem

_PER_BOX = 16  # pixels
_SIDE = 40
_UNIFORM = 0.29  # the standard deviation of a filled box, in boxes
_LOW, _HIGH = 0.45, 0.75  # A colour counts not at all, or in full, at these chances of being the object's.


def silhouettes(
    problem: Problem, chances: Floats, boxes: Doubles, wanted: NDArray[np.bool_]
) -> tuple[Doubles, Doubles]:
    """Returns (T, 4) corrections (x and y in boxes, log width, log height) and their (T,) reliability.

    Only frames in the mask `wanted` are measured. A silhouette is compared with those on the key frames, so
    it need not fill its box. Its reliability nears 1 if few pixels of its colours lie outside it, here and on
    the key frames.
    """
    weights = np.clip((chances - _LOW) / (_HIGH - _LOW), 0, 1)
    measured = np.zeros((len(problem), 5))
    for frame in {*np.flatnonzero(wanted).tolist(), *problem.known}:
        measured[frame] = _moments(problem.pictures[frame], boxes[frame], weights)
    keys = measured[problem.known]
    corrections = measured[:, :4] - np.linspace(keys[0, :4], keys[-1, :4], len(problem))
    return corrections, np.minimum(measured[:, 4], keys[:, 4].min()) * wanted


@kernel
def _moments(planes: Planes, box: Doubles, weights: Floats) -> tuple[float, float, float, float, float]:
    """The centre, the logarithms of the spread, and the share of all weight that lies within."""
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
            image[i, j] = weights[bins[i, j]]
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
