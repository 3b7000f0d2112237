"""A colour histogram model of the object against its background."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.colours import blur_and_transpose
from keytrack_tracker.tracking.kernels.features import COLOUR_BINS, colour_bins, sample_colours, sample_luma
from keytrack_tracker.tracking.methods.base import Example, Problem

_CELLS_PER_BOX = 8
_SIDE = 3 * _CELLS_PER_BOX  # The surroundings reach one box further on each side.
_SAMPLES, _ALONG = 6, 0.4
_BLUR = np.exp(-(np.arange(-2, 3, dtype=np.float32) ** 2) / (2 * 0.8**2))  # over neighbouring bins

_OFFSETS = (np.arange(2 * _SIDE) + 0.5 - _SIDE) / _CELLS_PER_BOX  # -1 to 1 inside the box
_OUTSIDE = (np.maximum.outer(abs(_OFFSETS), abs(_OFFSETS)) > 1).astype(float)
# A box's corners are mostly background.
_INSIDE = np.maximum(1.2 - np.add.outer(_OFFSETS**2, _OFFSETS**2), 0) * (1 - _OUTSIDE)


class Colours:
    """Histograms of the colours in the object's boxes and around them, as flat arrays over COLOUR_BINS."""

    def __init__(self, examples: Sequence[Example]) -> None:
        bins = np.array([_bins(example.planes, example.box) for example in examples])
        self.inside, self.outside = _histogram(bins, _INSIDE), _histogram(bins, _OUTSIDE)

    def learn(self, planes: Planes, box: Doubles, inside_rate: float, outside_rate: float) -> None:
        """Moves each histogram toward this picture's, by a share from 0 to 1."""
        bins = _bins(planes, box)[None]
        self.inside += inside_rate * (_histogram(bins, _INSIDE) - self.inside)
        self.outside += outside_rate * (_histogram(bins, _OUTSIDE) - self.outside)

    def chances(self) -> Floats:
        """For each colour bin, the chance that such a pixel is the object's."""
        inside = _blurred(self.inside)
        return np.asarray(inside / (inside + _blurred(self.outside) + 1e-5), np.float32)


def foreground_chances(problem: Problem) -> Floats:
    """`Colours.chances` for a gap. Its background is also sampled along the straight line."""
    colours = Colours(problem.examples)
    frames = np.linspace(0, len(problem) - 1, _SAMPLES + 2)[1:-1].astype(int)
    along = np.array([_bins(problem.pictures[frame], problem.line[frame] * (1, 1, 2, 2)) for frame in frames])
    colours.outside += _ALONG * (_histogram(along, np.ones_like(_INSIDE)) - colours.outside)
    return colours.chances()


def mean_chance(planes: Planes, box: Doubles, chances: Floats) -> float:
    """How much of this box has the object's colours, from 0 to 1."""
    return float(chances[_bins(planes, box, _CELLS_PER_BOX)].mean())


def _bins(planes: Planes, box: Doubles, cells: int = _SIDE) -> NDArray[np.uint16]:
    window = box / (1, 1, _CELLS_PER_BOX, _CELLS_PER_BOX)
    return colour_bins(*sample_colours(planes, window, sample_luma(planes, window, cells, cells)))


def _histogram(bins: NDArray[np.uint16], weights: Doubles) -> Floats:
    shares = np.broadcast_to(weights / weights.sum() / len(bins), bins.shape)
    return np.bincount(bins.ravel(), shares.ravel(), int(np.prod(COLOUR_BINS))).astype(np.float32)


def _blurred(counts: Floats) -> Floats:
    for size in COLOUR_BINS:
        counts = blur_and_transpose(counts.reshape(size, -1), _BLUR / _BLUR.sum())
    return counts.ravel()
