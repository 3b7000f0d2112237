"""Each box's chance of being wrong, and how many frames a key frame there is expected to change.

The trellis only compares positions that it scored, so it is sure even of a path that has lost the object. Low
scores along the path show that, and a logistic regression combines the two. benchmarks/tracker/fitting.py
fits these coefficients. All arrays are (T,), a value for each picture.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles
from keytrack_tracker.tracking.methods.auto.search import good_score
from keytrack_tracker.tracking.methods.base import Presence, Problem

# Fitted to whether boxes overlap the truth by under half, over gaps of 20 to 150 frames.
# A constant, then the weights of `wrong_evidence`.
WRONG_WEIGHTS = (1.78, -6.89, 0.92, -0.98, 0.4)
_MIN_CHANCE = 0.003
_BRIEF = 3  # frames; a dip in the scores that is shorter does not lose the object

# Fitted so that the frames expected to change are about those that do when suggestions are followed.
CHANGE_WEIGHTS = (0.32, 1.4)  # a factor and a power for `change_evidence`
_LABEL_CHANGE, _WRONG_NEARBY = 0.4, 1.2
_INFLUENCE = 0.25  # A key frame corrects boxes within about this share of its gap.
_UNSEEN, _SEEN = 0.3, 0.5  # Shares of `good_score` at which the object counts as occluded, and as visible.

# Fitted for the least error: the weights of `line_evidence`.
LINE_WEIGHTS = (-2.7, -20.4, -3.9, 0.63)

# As WRONG_WEIGHTS, for open ends: a constant, then the weights of `Doubts.evidence` but for its last.
OPEN_WRONG_WEIGHTS = (2.77, -5.78, -3.04, -1.6)
# A rival that scored this share of the object's score is a look-alike, and adds this chance of a mix-up.
_RIVALS, _MIX_UP = (0.85, 0.95), (0, 0.3)


class Measurement(NamedTuple):
    """What the pixels say about T pictures, before any fitted coefficient is applied."""

    boxes: Doubles  # (T, 4)
    scores: Doubles  # (T,): the template's, near 1 for a perfect match
    stiffness: float  # the cost of motion that suited this object
    miss_chance: Doubles  # (T,): see `Uncertainty`
    label_change: Doubles  # (T,)


def open_chance_wrong(evidence: Doubles) -> Doubles:
    """The chance that each box of an open end is wrong, given its row of `Doubts.evidence`."""
    lost = _logistic(OPEN_WRONG_WEIGHTS, evidence[:, :-1])
    return np.maximum(lost, np.interp(evidence[:, -1], _RIVALS, _MIX_UP))


def open_expected_change(problem: Problem, wrong: Doubles, presence: NDArray[np.uint8]) -> Doubles:
    """The chunk's wrong frames, on the frame that is most in doubt among those where the object is seen."""
    asked = ~problem.occluded & (presence != Presence.LEFT)
    asked[0] = asked[problem.kept :] = False
    need = wrong * asked * np.where(presence == Presence.SEEN, 1, 0.1)
    return np.asarray(wrong[asked].sum() * need / max(need.max(), 1e-9))


def line_weight(problem: Problem, scores: Doubles, stiffness: float) -> float:
    """The weight, from 0 to 1, with which the straight line is blended into the path.

    In a slow crowd the object is seldom visible, and the best scores belong to whoever walks in front. Poor
    scores alone do not show that; together with key frames that lie in a row, they do.
    """
    evidence = line_evidence(problem, scores, stiffness)
    return 0 if evidence is None else float(1 / (1 + np.exp(-np.dot(LINE_WEIGHTS, evidence))))


def line_evidence(problem: Problem, scores: Doubles, stiffness: float) -> Doubles | None:
    """1, the mean score, and the logs of curvature and stiffness. None unless it starts on a key frame."""
    shown = scores[[*filter(problem.is_searched, range(len(problem)))]]
    if not (problem.starts_on_key and len(shown)):
        return None
    return np.array([1, shown.mean(), np.log(problem.curvature + 0.02), np.log(stiffness)])


def chance_wrong(problem: Problem, found: Measurement) -> Doubles:
    """The chance that each box of a gap has an IoU under 0.5 with the true one. It is 0 on known boxes."""
    chances = _logistic(WRONG_WEIGHTS, wrong_evidence(problem, found))
    chances[problem.known] = 0
    return chances


def wrong_evidence(problem: Problem, found: Measurement) -> Doubles:
    """(T, 4): the lowest score on the way from a known box (the better way, of two), the log odds of a miss,
    how far the size is from the straight line's, and the log of the stiffness.
    """
    scores = np.where(problem.occluded, _UNSEEN * good_score(found.scores), found.scores)
    if not problem.starts_on_key:
        scores[0] = scores[1]
    steady = _blurred(scores, _BRIEF)
    worst = np.maximum(np.minimum.accumulate(steady), np.minimum.accumulate(steady[::-1])[::-1])
    odds = np.log((found.miss_chance + _MIN_CHANCE) / (1 + _MIN_CHANCE - found.miss_chance))
    resized = abs(np.log(found.boxes[:, 2:] / problem.line[:, 2:])).sum(axis=1)
    return np.column_stack([worst, odds, resized, np.full(len(problem), np.log(found.stiffness))])


def expected_change(problem: Problem, found: Measurement, wrong: Doubles) -> Doubles:
    """How many frames would change if each frame of a gap got a key frame."""
    factor, power = CHANGE_WEIGHTS
    return np.asarray(factor * change_evidence(problem, found, wrong) ** power)


def change_evidence(problem: Problem, found: Measurement, wrong: Doubles) -> Doubles:
    """A weighted sum of the label change and the wrong frames nearby.

    It is small where the object seems occluded, since a person could only guess, and 0 where it is marked so.
    """
    frames = np.arange(len(problem))
    bell = np.exp(-((np.arange(1 - len(problem), len(problem)) / (_INFLUENCE * len(problem))) ** 2) / 2)
    nearby = np.convolve(wrong * ~problem.occluded, bell, "valid")
    change = _LABEL_CHANGE * found.label_change.clip(0) + _WRONG_NEARBY * nearby
    change *= 2 * np.sqrt(frames * frames[::-1]) / frames[-1]  # Beside a key frame, another tells little.
    seen = (_blurred(found.scores, 1) / good_score(found.scores) - _UNSEEN) / (_SEEN - _UNSEEN)
    return np.where(problem.occluded, 0, change * np.clip(seen, 0.1, 1))


def _logistic(weights: tuple[float, ...], evidence: Doubles) -> Doubles:
    return np.asarray(1 / (1 + np.exp(-weights[0] - evidence @ weights[1:])))


def _blurred(values: Doubles, frames: float) -> Doubles:
    """A Gaussian blur over time, with a sigma of `frames`."""
    reach = int(3 * frames)
    bell = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * frames**2))
    padded = values[np.arange(-reach, len(values) + reach).clip(0, len(values) - 1)]
    return np.convolve(padded, bell / bell.sum(), "valid")
