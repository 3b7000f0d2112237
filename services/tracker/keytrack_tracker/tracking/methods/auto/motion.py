"""Where the object is expected next: an alpha-beta filter that also learns how erratic the object is."""

import math

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles

# Distances are in cells, and costs in the units of a score.
_FIRST_VARIANCE, _LEAST_VARIANCE, _ERRATIC = 4.0, 0.1, 0.5
_SPEED_RATE, _VARIANCE_RATE = 0.2, 0.1
_DRIFT = 0.15  # how far a hidden object strays in a frame
_DRAG = 0.02
_COST = 0.05
_LEAST_REACH, _MOST_REACH = 8, 16
_WIDE_EVERY, _WIDENING, _WIDEST = 3, 0.6, 28  # A hidden object is now and then sought further away.


class Motion:
    def __init__(self, speed: Doubles) -> None:
        self.speed = speed  # (x, y) in pixels a frame
        self.variance = _FIRST_VARIANCE  # of the prediction's error
        self.misses = 0  # frames since the object was last seen
        self._sightings = 0

    @property
    def erratic(self) -> float:
        """From 0 for an object that keeps its speed, to 1 for one whose speed says nothing."""
        return self.variance / (self.variance + _ERRATIC)

    def costs(self) -> Doubles:
        """The cost of each position in the square around the prediction that is worth searching."""
        variance = self.variance * (1 + self.misses) + (_DRIFT * self.misses) ** 2
        reach = int(min(_LEAST_REACH + 2 * math.sqrt(variance), _MOST_REACH))
        if (self.misses + 1) % _WIDE_EVERY == 0:
            reach = int(min(reach + _WIDENING * self.misses, _WIDEST))
        squares = np.arange(-reach, reach + 1) ** 2 / (4 * (variance + _LEAST_VARIANCE))
        return np.asarray(_COST * np.log1p(np.add.outer(squares, squares)))

    def seen(self, error: Doubles, cell: Doubles, clearness: float) -> None:
        """The object was found `error` cells from the prediction. A cell is `cell` pixels.

        `clearness` is its score over its usual one. What begins to cover it holds the match back, so a poor
        match says little about a steady object's speed.
        """
        self._sightings += 1
        error = max(min(clearness, 1) ** 2, self.erratic) * error / (1 + self.misses)
        self.speed = self.speed + max(_SPEED_RATE, 1 / (self._sightings + 0.5)) * error * cell
        rate = max(_VARIANCE_RATE, 1 / (self._sightings + 1))
        self.variance += rate * (float(error @ error) / 2 - self.variance)
        self.misses = 0

    def missed(self) -> None:
        """A steady object is expected to go on, and an erratic one to be near where it was last seen."""
        self.misses += 1
        self.speed = self.speed * (1 - _DRAG) / (1 + self.variance / 2)
