"""Uses a detector's boxes, and other objects' boxes, in the search."""

import numpy as np

from keytrack.domain.matching import iou
from keytrack_tracker.tracking.arrays import Doubles, Floats, corners
from keytrack_tracker.tracking.methods.auto.smoothing import CERTAIN, smooth
from keytrack_tracker.tracking.methods.base import PictureClues, Problem
from keytrack_tracker.tracking.methods.grid import Grid

_DETECTION_BONUS, _OTHER_COST = 0.35, 0.25  # in the units of a score
_SPREAD, _SIZE_SPREAD = 1.2, 0.3  # how near a box must be to count: in cells, and in the log of its sides
_MATCH = 0.5  # the least IoU with a detection
_RIGIDITY, _PULL = 3.0, 1.5
_NEAR_KEY = 5  # frames


def clue_scores(clues: PictureClues, grid: Grid, box: Doubles, reach_x: int, reach_y: int) -> Floats:
    """What to add to the scores of the shifts of `box` by up to so many cells."""
    boxes = np.vstack([clues.detections, clues.others])
    heights = np.append(_DETECTION_BONUS * clues.scores, np.full(len(clues.others), -_OTHER_COST))
    heights *= np.exp(-(np.log(boxes[:, 2:] / box[2:]) ** 2).mean(axis=1) / (2 * _SIZE_SPREAD**2))
    offsets = (boxes[:, :2] - box[:2]) / grid.window(box)[2:]
    across, down = (
        np.exp(-((np.arange(-reach, reach + 1) - at[:, None]) ** 2) / (2 * _SPREAD**2))
        for reach, at in zip((reach_x, reach_y), offsets.T, strict=True)
    )
    scores = np.einsum("ny,nx->yx", down * heights[:, None], across)
    return np.asarray(scores.clip(-_OTHER_COST, _DETECTION_BONUS), np.float32)


def matched(clues: PictureClues, box: Doubles) -> tuple[Doubles, float]:
    """The correction that turns `box` into its detection, and that one's weight from 0 to 1.

    The weight is 0 if none overlaps it enough, or if the best one fits another object's box better.
    """
    if len(clues.detections):
        overlaps = iou(corners(clues.detections), corners(box[None]))
        best = int((overlaps * (overlaps > _MATCH) * (1 + clues.scores)).argmax())
        found = clues.detections[best]
        if overlaps[best] > iou(corners(clues.others), corners(found[None])).max(initial=_MATCH):
            correction = np.append((found[:2] - box[:2]) / box[2:], np.log(found[2:] / box[2:]))
            return correction, float(clues.scores[best] * overlaps[best])
    return np.zeros(4), 0.0


def toward_detections(problem: Problem, boxes: Doubles) -> Doubles:
    """(T, 4) smooth corrections that move a gap's boxes onto their detections, and leave its key frames."""
    corrections, weights = map(np.array, zip(*map(matched, problem.clues, boxes), strict=True))
    # Beside a key frame the boxes are right, so what differs there is the detector's way of drawing them.
    first, last = (corrections[::way][(weights[::way][:_NEAR_KEY] > 0).argmax()] for way in (1, -1))
    corrections = corrections - np.linspace(first, last, len(boxes))
    weights = weights * ~problem.occluded
    corrections *= (weights / (weights + _PULL * weights.mean() + 1e-6))[:, None]
    weights += _PULL * weights.mean() + 1e-6
    corrections[problem.known], weights[problem.known] = 0, CERTAIN
    return smooth(corrections, weights, _RIGIDITY)
