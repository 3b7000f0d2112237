"""A colour histogram model of the object against its background."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import COLOUR_BINS, colour_bins, sample_colours, sample_luma
from keytrack_tracker.tracking.kernels.simd import kernel
from keytrack_tracker.tracking.methods.base import Problem

_CELLS_PER_BOX = 8
_SIDE = 3 * _CELLS_PER_BOX  # The surroundings reach one box further on each side.
_SAMPLES, _ALONG = 6, 0.4
_BLUR = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.8**2))  # over neighbouring bins

_OFFSETS = (np.arange(2 * _SIDE) + 0.5 - _SIDE) / _CELLS_PER_BOX  # -1 to 1 inside the box
_OUTSIDE = (np.maximum.outer(abs(_OFFSETS), abs(_OFFSETS)) > 1).astype(float)
_INSIDE = np.maximum(1.2 - np.add.outer(_OFFSETS**2, _OFFSETS**2), 0) * (
    1 - _OUTSIDE
)  # A box's corners are mostly background.


def foreground_chances(problem: Problem) -> Floats:
    """For each colour bin (a flat array over COLOUR_BINS), the chance that such a pixel is the object's.

    The background is also sampled along the straight line, since the object may cross other ground there.
    """
    keys = np.array([_bins(*example) for example in problem.examples])
    frames = np.linspace(0, len(problem) - 1, _SAMPLES + 2)[1:-1].astype(int)
    along = np.array([_bins(problem.pictures[frame], problem.line[frame] * (1, 1, 2, 2)) for frame in frames])
    foreground = _blurred(_histogram(keys, _INSIDE))
    background = _blurred(
        (1 - _ALONG) * _histogram(keys, _OUTSIDE) + _ALONG * _histogram(along, np.ones_like(_INSIDE))
    )
    return (foreground / (foreground + background + 1e-5)).astype(np.float32)


def _bins(planes: Planes, box: Doubles) -> NDArray[np.uint16]:
    window = box / (1, 1, _CELLS_PER_BOX, _CELLS_PER_BOX)
    return colour_bins(*sample_colours(planes, window, sample_luma(planes, window, _SIDE, _SIDE)))


def _histogram(bins: NDArray[np.uint16], weights: Doubles) -> Doubles:
    shares = np.broadcast_to(weights / weights.sum() / len(bins), bins.shape)
    return np.asarray(np.bincount(bins.ravel(), shares.ravel(), int(np.prod(COLOUR_BINS))), float)


def _blurred(counts: Doubles) -> Doubles:
    for size in COLOUR_BINS:
        counts = _blur_and_transpose(counts.reshape(size, -1), _BLUR / _BLUR.sum())
    return counts.ravel()


@kernel
def _blur_and_transpose(counts: Doubles, blur: Doubles) -> Doubles:
    """Blurs along the first axis and makes it the last."""
    size, others = counts.shape
    transposed = np.zeros((others, size))
    for i in range(size):
        for j in range(others):
            if counts[i, j]:
                for k in range(max(i - 2, 0), min(i + 3, size)):
                    transposed[j, k] += counts[i, j] * blur[k - i + 2]
    return transposed
