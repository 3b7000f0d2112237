"""Training pictures: square crops of the samples, resized, turned and recoloured, side by side."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.proposals.models.learned.examples import IGNORE, Sample
from keytrack_tracker.proposals.models.learned.pyramid import GREY, LARGEST, SMALLEST
from keytrack_tracker.video.orientation import Pixels

TILE, TILES = 160, 3  # a crop's side in pixels, and the crops along a mosaic's side
_MISTAKE_SHARE, _ANYWHERE_SHARE = 0.25, 0.12  # of crops; the others are around objects
_MOST_ZOOM = 1.5  # over the first level
_STRETCH = 0.15  # the deviation of the logarithm of a crop's aspect
_TILT = math.radians(3)  # likewise, of its angle
_TURNED_SHARE = 0.2  # of crops, which are transposed or upside down

Floats = NDArray[np.float64]
Mistake = tuple[Sample, NDArray[np.float32]]  # a box that was found where there is no object


class Tile(NamedTuple):
    pixels: Pixels
    xyxy: Floats  # (n, 4), in the tile's pixels
    shown: Floats  # (n, 4): the part of each box that is within its frame
    classes: NDArray[np.int64]


class Cropper:
    def __init__(self, samples: Sequence[Sample], side: float, random: np.random.Generator) -> None:
        self._samples, self._side, self._random = samples, side, random
        self._objects = [(s, row) for s in samples for row in np.flatnonzero(s.truth.classes != IGNORE)]
        # Square roots give rare labels and short tracks more than their share, without letting them rule.
        tracks = [(sample.example, sample.truth.tracks[row]) for sample, row in self._objects]
        labels = np.array([sample.truth.classes[row] for sample, row in self._objects])
        lengths = Counter(tracks)
        weights = np.array([lengths[track] for track in tracks]) ** -0.5
        weights /= np.sqrt(np.bincount(labels, weights)[labels])
        self._shares = np.cumsum(weights) / weights.sum()

    def tile(self, mistakes: Sequence[Mistake]) -> Tile:
        """A crop around a mistake, from anywhere, or around an object."""
        random, kind = self._random, self._random.random()
        if kind < _MISTAKE_SHARE and mistakes:
            return self._around(*mistakes[int(random.integers(len(mistakes)))])
        if kind < _MISTAKE_SHARE + _ANYWHERE_SHARE:
            sample = self._samples[int(random.integers(len(self._samples)))]
            areas = 0.4 ** np.arange(len(sample.levels))
            zoom = 2 ** (random.uniform(-0.4, 0.4) - random.choice(len(areas), p=areas / areas.sum()))
            return self._crop(sample, random.random(2), zoom)
        sample, row = self._objects[self._shares.searchsorted(random.random())]
        return self._around(sample, sample.truth.xyxy[row])

    def _around(self, sample: Sample, box: NDArray[np.float32]) -> Tile:
        """The box gets any size that the network is to know."""
        size = math.sqrt((box[2:] - box[:2]).prod()) * self._side
        ends = np.log([min(0.9 * SMALLEST / size, 1 / _MOST_ZOOM), min(LARGEST / size, _MOST_ZOOM)])
        return self._crop(sample, box.clip(0, 1).reshape(2, 2).mean(0), math.exp(self._random.uniform(*ends)))

    def _crop(self, sample: Sample, centre: Floats, zoom: float) -> Tile:
        """`centre` is in shares of the picture, and `zoom` is over its first level."""
        random = self._random
        level = sample.levels[int(np.clip(-math.log2(zoom) + 0.3, 0, len(sample.levels) - 1))]
        stretch, angle = math.exp(random.normal(0, _STRETCH / 2)), random.normal(0, _TILT)
        linear = (
            np.diag([stretch * random.choice((-1, 1)), 1 / stretch]) * sample.levels[0].shape[1::-1] * zoom
        )
        if random.random() < _TURNED_SHARE:
            linear = (linear * (1, random.choice((-1, 1))))[:: random.choice((-1, 1))]
        tilt = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        place = TILE * random.uniform(0.25, 0.75, 2)
        warp = tilt @ linear / level.shape[1::-1]
        shift = place - tilt @ linear @ centre + warp.sum(1) / 2 - 0.5  # OpenCV counts from pixels' centres.
        inside = cv2.warpAffine(level, np.column_stack([warp, shift]), (TILE, TILE), borderValue=GREY)

        def moved(xyxy: NDArray[np.float32]) -> Floats:
            """A slight tilt moves a box and leaves its size, since objects seldom fill their corners."""
            centres = ((xyxy[:, :2] + xyxy[:, 2:]) / 2 - centre) @ (tilt @ linear).T + place
            halves = (xyxy[:, 2:] - xyxy[:, :2]) @ abs(linear).T / 2
            return np.hstack([centres - halves, centres + halves])

        truth = sample.truth
        return Tile(self._recoloured(inside), moved(truth.xyxy), moved(truth.xyxy.clip(0, 1)), truth.classes)

    def _recoloured(self, pixels: cv2.typing.MatLike) -> Pixels:
        """Hues stay nearly as they are, since labels may differ by nothing else."""
        random = self._random
        saturation, gain, gamma = np.exp(random.normal(0, (0.4, 0.25, 0.25)))
        mix = (saturation * np.eye(3) + (1 - saturation) / 3) * gain * np.exp(random.normal(0, 0.05, (3, 1)))
        curve = (np.linspace(0, 1, 256) ** gamma * 255).round().astype(np.uint8)
        return np.asarray(cv2.transform(cv2.LUT(pixels, curve), mix), np.uint8)
