"""What a box's contents look like: colour histograms, weighted by what tells this video's objects apart."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.linalg import eigh

from keytrack_tracker.proposals.linking.geometry import grid, points_in
from keytrack_tracker.proposals.linking.groups import group_means, runs
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers, Pixels
from keytrack_tracker.video.picture import Planes

_STRIPES, _LEVELS = 4, 4  # Each horizontal stripe of a box has a histogram of 4 x 4 x 4 colours.
_POINTS = grid(12, 24, 0.28, 0.42)
_PATCH = grid(16, 16, 0.45, 0.45)
_FLAT = 30  # A patch whose contrast has this length counts half.
_DIRECTIONS = 32
_RIDGE = 0.5  # times the mean variance


def _sample_colours(picture: Planes, boxes: Doubles, points: Doubles) -> Pixels:
    """(n, 3, k): Y, U and V at the same k points of each box."""
    places = points_in(boxes, points)
    halved = (places / 2).astype(np.float32)
    planes = zip(picture, (places, halved, halved), strict=True)
    return np.stack(
        [
            cv2.remap(plane, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for plane, at in planes
        ],
        1,
    )


def patches(picture: Planes, boxes: Doubles) -> Floats:
    """A row for each box, such that the product of two rows is the correlation of their pixels."""
    colours = _sample_colours(picture, boxes, _PATCH).astype(np.float32)
    contrast = (colours - colours.mean(axis=2, keepdims=True)).reshape(len(boxes), -1)
    return np.asarray(contrast / np.hypot(np.linalg.norm(contrast, axis=1, keepdims=True), _FLAT))


def histograms(pictures: Sequence[Planes], frames: Integers, boxes: Doubles) -> Floats:
    """A row of unit length for each box. The colours are split at their quartiles among all the boxes."""
    colours = np.concatenate(
        [_sample_colours(pictures[frames[rows][0]], boxes[rows], _POINTS) for rows in runs(frames)]
    )
    bins = np.zeros(colours[:, 0].shape, np.uint8) + (
        np.arange(len(_POINTS)) * _STRIPES // len(_POINTS)
    ).astype(np.uint8)
    for channel in colours.swapaxes(0, 1):
        limits = np.quantile(channel[:: 1 + len(channel) // 200], np.arange(1, _LEVELS) / _LEVELS)
        bins *= _LEVELS
        for limit in limits.astype(np.uint8):
            bins += channel > limit
    counts = [np.bincount(row, minlength=_STRIPES * _LEVELS**3) for row in bins]
    return np.sqrt(np.array(counts, np.float32) / len(_POINTS))


def whitened(looks: Floats, groups: Integers, weights: Doubles) -> Floats:
    """Keeps the directions in which looks vary most, compared with within a group of one object."""
    rows = slice(None, None, 1 + len(looks) // 2000)
    centred = looks - looks.mean(axis=0)
    changes = centred[rows] - group_means(groups, centred)[groups[rows]]
    within, overall = (each.T * weights[rows] @ each / len(each) for each in (changes, centred[rows]))
    within += (_RIDGE * within.diagonal().mean() + 1e-6) * np.eye(len(within))
    _, directions = eigh(overall, within, subset_by_index=(len(within) - _DIRECTIONS, len(within) - 1))
    return np.asarray(centred @ directions.astype(np.float32))
