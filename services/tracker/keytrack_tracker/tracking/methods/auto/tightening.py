"""The last corrections to a gap's boxes, once the object has been found on every picture."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.regression import BoxRegression, corrected
from keytrack_tracker.tracking.methods.auto.search import smoothing_weights
from keytrack_tracker.tracking.methods.auto.smoothing import smooth
from keytrack_tracker.tracking.methods.base import Problem

_GOOD_SCORE = 0.7
_ROUNDS = 2
_POSITION_GAIN, _SIZE_GAIN = 0.6, 0.45
_POSITION_RIGIDITY, _SIZE_RIGIDITY = 0.1, 10.0
_JITTER = 0.02  # in boxes
_HIDDEN_SCORE, _HIDDEN_FRAMES = 0.15, 10


def regressed(problem: Problem, appearance: Appearance, boxes: Doubles, scores: Doubles) -> Doubles:
    """The (T, 4) boxes, corrected by a box regression that the gap's key frames teach."""
    regression = BoxRegression(appearance, np.sqrt(boxes[0, 2:] * boxes[-1, 2:]))
    regressor = np.mean([regression.fit(each.planes, each.box) for each in problem.examples[:2]], axis=0)
    weights, trust = smoothing_weights(problem, scores), np.clip(scores / _GOOD_SCORE, 0, 1)
    for _ in range(_ROUNDS):
        found = np.zeros_like(boxes)
        for frame in filter(problem.is_searched, range(len(problem))):
            found[frame] = trust[frame] * regression.correction(
                regressor, problem.pictures[frame], boxes[frame]
            )
        shifts = _POSITION_GAIN * smooth(found[:, :2], weights, _POSITION_RIGIDITY)
        logs = _SIZE_GAIN * smooth(found[:, 2:], weights, _SIZE_RIGIDITY)
        boxes = corrected(boxes, np.hstack([shifts, logs]).clip(-0.3, 0.3))
    return boxes


def steadied(problem: Problem, boxes: Doubles) -> Doubles:
    """Moves the boxes toward the straight line if they stray from it by no more than noise."""
    strays = (boxes - problem.line)[:, :2]
    share = _JITTER**2 / (_JITTER**2 + np.mean((strays / boxes[:, 2:]) ** 2, axis=0))
    return np.hstack([boxes[:, :2] - share * strays, boxes[:, 2:]])


def hidden_frames(problem: Problem, scores: Doubles) -> NDArray[np.bool_]:
    """A mask of the long runs of frames on which nothing looks like the object."""
    poor = (scores < _HIDDEN_SCORE) & ~problem.occluded
    runs = np.cumsum(~poor)
    return np.asarray(poor & (np.bincount(runs, poor)[runs] >= _HIDDEN_FRAMES))
