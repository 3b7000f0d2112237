"""Keeps a followed box at its object's size and shape."""

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Planes
from keytrack_tracker.tracking.kernels.colours import moments
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.regression import BoxRegression
from keytrack_tracker.tracking.methods.base import Example

_LEARNING_RATE = 0.4
_SCALE_GAIN, _ASPECT_GAIN = 0.5, 0.25
_FORGETTING = 0.02  # a frame, of how the shape differs from the first
_SILHOUETTE_GAIN, _SILHOUETTE_POWER = 0.1, 8


class Sizing:
    """Its methods return corrections as `corrected` takes them. `box` is where the following begins."""

    def __init__(self, appearance: Appearance, key: Example, box: Doubles) -> None:
        self._appearance, self._first_shape = appearance, _shape(box)
        self._regression = BoxRegression(appearance, key.box[2:])
        self._regressor = self._key_regressor = self._regression.fit(key.planes, key.box)
        self._key_moments = np.array(moments(key.planes, key.box, appearance.foreground))

    @property
    def nbytes(self) -> int:
        return 3 * self._regressor.nbytes

    def learn(self, planes: Planes, box: Doubles) -> None:
        learned = self._regression.fit(planes, box)
        self._regressor = self._regressor + _LEARNING_RATE * (learned - self._regressor)

    def by_regression(self, planes: Planes, box: Doubles, trust: float) -> Doubles:
        """Changes only the size. `trust`, from 0 to 1, is how clearly the object is seen."""
        regressor = (self._regressor + self._key_regressor) / 2
        _, _, wider, taller = trust * self._regression.correction(regressor, planes, box) / 2
        scale = _SCALE_GAIN * (wider + taller)
        aspect = _ASPECT_GAIN * (wider - taller) - _FORGETTING * (_shape(box) - self._first_shape)
        return np.array([0, 0, scale + aspect, scale - aspect])

    def by_silhouette(self, planes: Planes, box: Doubles) -> Doubles:
        """Moves the box toward the object's colours, if few of them lie around it."""
        found = np.array(moments(planes, box, self._appearance.foreground))
        gain = _SILHOUETTE_GAIN * min(found[4], self._key_moments[4]) ** _SILHOUETTE_POWER
        return np.asarray(gain * (found - self._key_moments)[:4])


def _shape(box: Doubles) -> float:
    return float(np.log(box[2] / box[3]) / 2)
