"""Section 5 of Vondrick, Patterson and Ramanan: HOG and colour, a linear SVM, and eq. 9 to 14."""

import threading
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.svm import LinearSVC

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import sample_colours, sample_luma
from keytrack_tracker.tracking.kernels.hog import CELL, normalise, orientation_sums
from keytrack_tracker.tracking.kernels.simd import LANES
from keytrack_tracker.tracking.kernels.template import correlate
from keytrack_tracker.tracking.methods.base import Estimate, Problem
from keytrack_tracker.tracking.methods.grid import Grid
from keytrack_tracker.tracking.methods.trellis import Trellis
from keytrack_tracker.video.colour import Matrix, yuv_to_rgb

_LARGEST_SIDE = 48  # pixels of the canonical box, were it square
_RADIUS = 3  # boxes around the straight line
_NEGATIVES_RADIUS = 2  # boxes around a key frame
_NEGATIVE_OVERLAP = 0.3
_NEGATIVES, _MINING_ROUNDS = 40, 2
_C = 0.1  # eq. 6
_TRUNCATION = 1.0  # alpha 1
_PRIOR = 0.01  # alpha 2, a squared box
_STIFFNESS = 2.0  # alpha 3, a squared box
_TEMPERATURE = 2.0
_COLOUR_GAIN = 4 / 255

_PAIRS = np.triu_indices(3)
# liblinear's random generator is global, so fits on two threads would disturb each other.
_liblinear = threading.Lock()


class Variant(NamedTuple):
    hog_cell: int | None  # 4 or 8 pixels
    colour: bool


class Descriptor:
    """Eq. 5, for every position in a window at once. Pictures are resized so that the box is canonical."""

    def __init__(self, variant: Variant, size: Doubles) -> None:
        self._variant, self._pooled = variant, (variant.hog_cell or CELL) // CELL
        canonical = size * min(_LARGEST_SIDE / np.sqrt(size.prod()), 1)
        cells = np.clip(np.round(canonical / (CELL * self._pooled)), 2, 24)
        self.grid = Grid(cells)
        self._columns, self._rows = (int(count) for count in cells)

    def describe(self, planes: Planes, box: Doubles, reach_x: int, reach_y: int) -> tuple[Floats, Floats]:
        """Returns (rows, columns, 16) HOG cells, and (y, x, 9) colour means and covariances by position."""
        rows, columns, pooled = self._rows + 2 * reach_y, self._columns + 2 * reach_x, self._pooled
        window = self.grid.window(box) / (1, 1, pooled, pooled)
        luma = sample_luma(planes, window, rows * pooled, columns * pooled)
        hog = np.zeros((rows, columns, LANES), np.float32)
        moments = np.zeros((2 * reach_y + 1, 2 * reach_x + 1, 9), np.float32)
        if self._variant.hog_cell:
            hog = _shrunk(orientation_sums(luma), rows)
            normalise(hog)
        if self._variant.colour:
            yuv = np.dstack(sample_colours(planes, window, luma))
            rgb = (np.asarray(cv2.transform(yuv, yuv_to_rgb(Matrix.BT601)), np.float32) - 128) * _COLOUR_GAIN
            raw = _shrunk(np.dstack([rgb, rgb[..., _PAIRS[0]] * rgb[..., _PAIRS[1]]]), rows)
            moments[:] = cv2.blur(raw, (self._columns, self._rows), anchor=(0, 0))[
                : len(moments), : moments.shape[1]
            ]
            moments[..., 3:] -= moments[..., _PAIRS[0]] * moments[..., _PAIRS[1]]
        return hog, moments

    def vectors(self, hog: Floats, moments: Floats, chosen: np.ndarray) -> Floats:
        """φ for the positions that the mask chooses."""
        boxes = np.moveaxis(sliding_window_view(hog, (self._rows, self._columns), (0, 1)), 2, -1)[chosen]
        return np.hstack([boxes.reshape(-1, self._rows * self._columns * LANES), moments[chosen]])

    def scores(self, hog: Floats, moments: Floats, weights: Floats) -> Floats:
        """w · φ at every position; the last weight is the bias."""
        scores: Floats = np.einsum("yxm,m->yx", moments, weights[-10:-1]) + weights[-1]
        if self._variant.hog_cell:
            scores += correlate(hog, weights[:-10].reshape(self._rows, self._columns, LANES))
        return scores


def fill(variant: Variant, problem: Problem) -> Estimate:
    """Trains the SVM on the key frames, scores every frame, and returns the cheapest path."""
    descriptor = Descriptor(variant, np.mean([example.box[2:] for example in problem.examples], axis=0))
    grid, weights = descriptor.grid, _train(descriptor, problem)
    side = np.sqrt(grid.cells.prod())
    centres, reach, origin = grid.around_line(problem, _RADIUS * side)
    costs = np.zeros((len(problem), 2 * reach[1] + 1, 2 * reach[0] + 1), np.float32)
    for frame in filter(problem.is_searched, range(len(problem))):
        described = descriptor.describe(problem.pictures[frame], centres[frame], *reach.tolist())
        costs[frame] = np.minimum(-descriptor.scores(*described, weights), _TRUNCATION)
    y, x = np.indices(costs.shape[1:])
    costs += (_PRIOR * ((x - origin[0]) ** 2 + (y - origin[1]) ** 2) / side**2).astype(np.float32)
    trellis = Trellis(costs, np.arange(len(problem)), origin, problem.closed, _STIFFNESS / side**2)
    uncertainty = trellis.uncertainty(grid, trellis.positions, _TEMPERATURE)
    boxes = grid.moved(problem.line, trellis.positions - origin)
    return Estimate(boxes, 1 - uncertainty.miss_chance, np.where(problem.occluded, 0, uncertainty.change))


def _train(descriptor: Descriptor, problem: Problem) -> Floats:
    """Eq. 6. Negatives start as an even sample, and those that the SVM then gets most wrong are added."""
    reach_x, reach_y = (int(_NEGATIVES_RADIUS * count) for count in descriptor.grid.cells)
    windows = [descriptor.describe(each.planes, each.box, reach_x, reach_y) for each in problem.examples]
    x, y = np.arange(-reach_x, reach_x + 1.0), np.arange(-reach_y, reach_y + 1.0)
    overlaps = descriptor.grid.overlaps(x, y[:, None])
    positives = np.vstack([descriptor.vectors(*window, overlaps == 1) for window in windows])
    negative = overlaps < _NEGATIVE_OVERLAP
    chosen = np.zeros((len(windows), *overlaps.shape), bool)
    chosen.reshape(len(windows), -1)[:, np.flatnonzero(negative)[:: max(negative.sum() // _NEGATIVES, 1)]] = (
        True
    )

    def fit() -> Floats:
        negatives = np.vstack([descriptor.vectors(*w, mask) for w, mask in zip(windows, chosen, strict=True)])
        labels = np.repeat([1, -1], [len(positives), len(negatives)])
        svm = LinearSVC(C=_C, loss="hinge", class_weight="balanced", tol=0.1, max_iter=10**5, random_state=0)
        with _liblinear:
            svm.fit(np.vstack([positives, negatives]), labels)
        return np.append(svm.coef_, svm.intercept_).astype(np.float32)

    for _ in range(_MINING_ROUNDS):
        weights = fit()
        for window, mask in zip(windows, chosen, strict=True):
            scores = np.where(negative & ~mask, descriptor.scores(*window, weights), -np.inf).ravel()
            hardest = np.argsort(-scores, kind="stable")[:_NEGATIVES]
            mask.flat[hardest[scores[hardest] > -1]] = True
    return fit()


def _shrunk(values: Floats, rows: int) -> Floats:
    """The means of square blocks."""
    side = len(values) // rows
    sums = sum(values[i::side, j::side] for i in range(side) for j in range(side))
    return np.asarray(sums / side**2, np.float32)
