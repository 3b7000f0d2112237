"""How the camera and the contents of boxes move from picture to picture, by sparse optical flow."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.proposals.linking.geometry import grid, moved, points_in
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers, Pixels
from keytrack_tracker.video.picture import Planes

_IN_BOX = grid(3, 3, 0.22, 0.22)  # Near the centre, where there is the least background.
_IN_PICTURE = grid(8, 6, 0.44, 0.42) + 0.5
_WINDOW = 16  # pixels
_CAMERA_LEVELS, _BOX_LEVELS = 3, 2
_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03


def camera_path(pictures: Sequence[Planes]) -> Doubles:
    """The (T, 2) shift of each picture's background since the first picture."""
    points = (_IN_PICTURE * pictures[0].y.shape[::-1]).astype(np.float32)
    steps = [np.zeros(2)]
    for before, after in pairwise(pictures):
        shifts, found = _flow(before.y, after.y, points, points.copy(), _CAMERA_LEVELS)
        steps.append(np.median(shifts[found], axis=0) if found.any() else np.zeros(2))
    return np.cumsum(steps, axis=0)


def box_shifts(before: Planes, after: Planes, boxes: Doubles, guess: Doubles) -> Doubles:
    """The (n, 2) shift of each box's contents. The search starts at the shift `guess`."""
    points = points_in(boxes, _IN_BOX)
    starts = (points + guess[..., None, :]).astype(np.float32)
    shifts, _ = _flow(before.y, after.y, points.reshape(-1, 2), starts.reshape(-1, 2), _BOX_LEVELS)
    return np.sort(shifts.reshape(points.shape), axis=1)[:, len(_IN_BOX) // 2].astype(float)


def carry(
    pictures: Sequence[Planes], camera: Doubles, frames: Integers, boxes: Doubles, reach: int
) -> Doubles:
    """Follows each box from its frame for `reach` frames, which is negative to go back in time.

    Returns (n, |reach|, 2) steps without the camera's, each as a speed forward in time. Past the first or
    last picture they are NaN.
    """
    way = 1 if reach > 0 else -1
    steps, boxes = np.full((len(boxes), abs(reach), 2), np.nan), boxes.copy()
    for frame in range(len(pictures))[::way][:-1]:
        first, last = sorted((frame, frame - reach + way))
        rows = np.arange(*frames.searchsorted((first, last + 1)))
        if len(rows):
            shake = camera[frame + way] - camera[frame]
            shifts = box_shifts(pictures[frame], pictures[frame + way], boxes[rows], shake)
            boxes[rows] = moved(boxes[rows], shifts)
            steps[rows, abs(frame - frames[rows])] = way * (shifts - shake)
    return steps


def _flow(
    before: Pixels, after: Pixels, points: Floats, starts: Floats, levels: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """Each point's shift, and whether it had texture enough to be found."""
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        starts,
        winSize=(_WINDOW, _WINDOW),
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(ends - points, np.float32), found.ravel() > 0
