"""Box regression: a linear map from the features in a box to how far that box is from the object's."""

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import features
from keytrack_tracker.tracking.kernels.template import inner_products
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.config import REGRESSION_TEMPLATE
from keytrack_tracker.tracking.methods.grid import Grid

_RIDGE = 3.0
_SHIFT, _RESIZE = 0.05, 0.24  # the largest errors that are learned: in boxes, and of the log of a side
_PAIRS = 12


def _errors() -> Doubles:
    """(2 _PAIRS, 4) errors of x, y, log width and log height: evenly spread, each with its opposite."""
    spread = np.outer(np.arange(1, _PAIRS + 1), np.sqrt([2, 3, 5, 7])) % 1 * 2 - 1
    return np.asarray(np.vstack([spread, -spread]) * (_SHIFT, _SHIFT, _RESIZE, _RESIZE), float)


_ERRORS = _errors()


class BoxRegression:
    """Fits and applies maps for an object of this (width, height). Maps are arrays, and can be averaged."""

    def __init__(self, appearance: Appearance, size: Doubles) -> None:
        self._appearance, self._grid = appearance, Grid(REGRESSION_TEMPLATE.cells_of(size))
        self._columns, self._rows = (round(count) + 3 for count in self._grid.cells)
        mask = self._grid.bell(self._rows, self._columns, REGRESSION_TEMPLATE.focus)
        self._mask = np.sqrt(mask)[..., None]

    def fit(self, planes: Planes, box: Doubles) -> Floats:
        """Learns from wrong boxes around a right one. Returns (4, features + 1) weights, the bias last."""
        samples = np.array([self._features(planes, wrong) for wrong in corrected(box, _ERRORS)]) * self._mask
        samples -= samples.mean(axis=0)
        duals = np.linalg.solve(inner_products(samples) + _RIDGE * np.eye(len(samples)), -_ERRORS)
        weights = np.einsum(
            "nk,nf->kf", duals.astype(np.float32), (samples * self._mask).reshape(len(duals), -1)
        )
        return np.column_stack([weights, -np.einsum("kf,f->k", weights, self._features(planes, box).ravel())])

    def correction(self, weights: Floats, planes: Planes, box: Doubles) -> Doubles:
        """What to give `corrected`, for a box that is near the object's."""
        cells = self._features(planes, box).ravel()
        return np.asarray(np.einsum("kf,f->k", weights[:, :-1], cells) + weights[:, -1], float)

    def _features(self, planes: Planes, box: Doubles) -> Floats:
        window, appearance = self._grid.window(box), self._appearance
        return features(planes, window, self._rows, self._columns, appearance.foreground, appearance.mean)


def corrected(boxes: Doubles, corrections: Doubles) -> Doubles:
    """Applies (..., 4) corrections: x and y in boxes, and the logs of factors for the width and height."""
    centres, sizes = boxes[..., :2], boxes[..., 2:]
    return np.concatenate([centres + corrections[..., :2] * sizes, sizes * np.exp(corrections[..., 2:])], -1)
