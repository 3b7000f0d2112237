"""What a detector's scores mean, learned from how well its boxes repeat from one frame to the next.

Only the order of the scores is used, so they may be on any scale.
"""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from keytrack_tracker.proposals.linking.groups import group_means
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers

_LEAST_BIN, _BINS = 15, 50
_POOREST = 0.5  # An IoU under this says no more than that the box was not found again.
_EVEN, _WIDTH = 0.1, 0.03  # The loss of IoU at which the chance is a half, and how fast it changes there.
_MOST_SAMPLES = 20_000
_TOP = 1.0


class Calibration:
    """It keeps an even sample of a video's clips so far, since one clip may have no true box to compare with."""

    def __init__(self) -> None:
        self._sample = np.zeros((0, 2))  # scores and repeats
        self._stride, self._looked = 1, 0

    def chances(self, scores: Floats, repeats: Doubles, tracklets: Integers, looked: int) -> Doubles:
        """The chance that each of a clip's detections, which are on `looked` frames, shows an object.

        The best scores, one for each frame, are taken to be right. The chance falls as a score's boxes repeat
        less well than theirs, unless they often share a tracklet with likelier ones.
        """
        self._sample = np.vstack([self._sample, np.column_stack([scores, repeats])[:: self._stride]])
        self._looked += looked
        if len(self._sample) > _MOST_SAMPLES:
            self._sample, self._stride = self._sample[::2], 2 * self._stride
        known, found = self._sample[:, 0], np.maximum(self._sample[:, 1], _POOREST)
        best = np.sort(known)[-max(int(_TOP * self._looked) // self._stride, 2 * _LEAST_BIN) :]
        loss = _rising(known, found, best).mean() - _rising(known, found, scores)
        chances = expit((_EVEN - np.maximum(loss, 0)) / _WIDTH)
        shared = np.where(np.bincount(tracklets) > 1, group_means(tracklets, chances), np.nan)[tracklets]
        return np.asarray(np.maximum(chances, _rising(scores, shared, scores)))


def _rising(scores: Doubles | Floats, values: Doubles, at: Doubles | Floats) -> Doubles:
    """The mean value at the scores `at`, fitted so that it never falls as scores rise. NaN is left out."""
    known = ~np.isnan(values)
    if not known.any():
        return np.zeros(len(at))
    ordered = np.sort(scores[known])
    places, wanted = (
        (ordered.searchsorted(each) + ordered.searchsorted(each, "right")) / 2 / len(ordered)
        for each in (scores[known], at)
    )
    # Squared, so that bins are narrower among the high scores. Most boxes over a low threshold are false.
    bins = (places**2 * min(len(ordered) // _LEAST_BIN, _BINS)).astype(int)
    _, bins, sizes = np.unique(bins, return_inverse=True, return_counts=True)
    fitted = isotonic_regression(group_means(bins, values[known]), weights=sizes).x
    return np.asarray(np.interp(wanted, group_means(bins, places), fitted))
