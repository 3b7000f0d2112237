"""What a detector's scores mean, learned from the video. They may be probabilities, percentages or logits."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from keytrack_tracker.proposals.linking.groups import group_means
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers

_LEAST_BIN, _BINS = 15, 50
_POOREST = 0.5  # An IoU under this says no more than that the box was not found again.
# For each of two measures, the value at which the chance is a half, and how fast it changes there.
_LOSS, _LOSS_WIDTH = 0.1, 0.03  # of IoU, from that of the best scores
_RATIO, _RATIO_WIDTH = 0.45, 0.05  # to the best scores
_ALONE = 0.1  # the weight of a detection that shares its tracklet with none
_MOST_SAMPLES = 20_000
_MILD, _LEAST_CHANCE = 0.6, 0.3  # Without scores: the share of the loss that counts, and the least chance.


class Calibration:
    """Keeps an even sample of a video's clips so far, since one clip may have no true box at all."""

    def __init__(self) -> None:
        self._sample = np.zeros((0, 2))  # scores and repeats
        self._stride, self._looked = 1, 0

    def chances(self, scores: Floats, repeats: Doubles, tracklets: Integers, looked: int) -> Doubles:
        """The chance that each of a clip's detections, which are on `looked` frames, shows an object.

        The best scores, one for each frame, are taken to be right. A score is doubted if it is far lower, or
        if its boxes repeat less well than theirs, unless they often share tracklets with likely ones.
        """
        repeats = np.maximum(repeats, _POOREST)
        self._sample = np.vstack([self._sample, np.column_stack([scores, repeats])[:: self._stride]])
        self._looked += looked
        if len(self._sample) > _MOST_SAMPLES:
            self._sample, self._stride = self._sample[::2], 2 * self._stride
        known, found = self._sample.T
        count = max(self._looked // self._stride, 2 * _LEAST_BIN)
        if known.min() == known.max():
            return _without_scores(repeats, tracklets, count)
        best = np.sort(known)[-count:]
        loss = _rising(known, found, best).mean() - _rising(known, found, scores)
        ours, top = (expit(each) if known.min() < 0 else each for each in (scores, best))
        chances = _by_loss(loss) * expit((ours / max(top.mean(), 1e-30) - _RATIO) / _RATIO_WIDTH)
        weights = np.where(np.bincount(tracklets) > 1, 1, _ALONE)[tracklets]
        shared = _rising(scores, group_means(tracklets, chances)[tracklets], scores, weights)
        return np.asarray(np.maximum(chances, shared))


def _without_scores(repeats: Doubles, tracklets: Integers, count: int) -> Doubles:
    """Each tracklet is judged by its own repeats, and mildly: such files are mostly filtered already."""
    own = group_means(tracklets, np.nan_to_num(repeats, nan=np.nan_to_num(repeats).max()))[tracklets]
    return _LEAST_CHANCE + (1 - _LEAST_CHANCE) * _by_loss(_MILD * (np.sort(own)[-count:].mean() - own))


def _by_loss(loss: Doubles) -> Doubles:
    return np.asarray(expit((_LOSS - np.maximum(loss, 0)) / _LOSS_WIDTH))


def _rising(
    scores: Doubles | Floats, values: Doubles, at: Doubles | Floats, weights: Doubles | float = 1
) -> Doubles:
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
    _, bins = np.unique(bins, return_inverse=True)
    weights = np.broadcast_to(weights, len(values))[known]
    totals = np.bincount(bins, weights)
    fitted = isotonic_regression(np.bincount(bins, weights * values[known]) / totals, weights=totals).x
    return np.asarray(np.interp(wanted, group_means(bins, places), fitted))
