"""The links that are beyond doubt: from one frame with detections to the next, where the flow leads."""

from itertools import pairwise

import numpy as np

from keytrack_tracker.proposals.linking.geometry import moved, overlap
from keytrack_tracker.proposals.linking.groups import chained, runs
from keytrack_tracker.proposals.linking.observations import Observations, Scene
from keytrack_tracker.tracking.arrays import Doubles, Integers

_LEAST_OVERLAP = 0.55
_LEAD = 0.2  # over the next best overlap of either box


def find_tracklets(scene: Scene, seen: Observations) -> tuple[Integers, Doubles]:
    """Each detection's tracklet, and how well it repeats: its best IoU with the boxes before and after.

    That is NaN if no other frame with detections is within the flow's reach.
    `seen` is in order of frames.
    """
    best, links = np.full((len(seen), 2), np.nan), [np.zeros((2, 0), int)]
    neighbours = np.full((len(seen), 2, 4), np.nan)
    for early, late in pairwise(runs(seen.frames)):
        first, last = seen.frames[[early.start, late.start]]
        if last - first > seen.ahead.shape[1] or scene.shots[first] != scene.shots[last]:
            continue
        shake = scene.camera[last] - scene.camera[first]
        forward = moved(seen.boxes[early], seen.ahead[early, : last - first].sum(axis=1) + shake)
        backward = moved(seen.boxes[late], -seen.behind[late, : last - first].sum(axis=1) - shake)
        overlaps = (
            overlap(forward[:, None], seen.boxes[late]) + overlap(seen.boxes[early, None], backward)
        ) / 2
        best[early, 1], best[late, 0] = overlaps.max(axis=1), overlaps.max(axis=0)
        neighbours[early, 1], neighbours[late, 0] = (
            backward[overlaps.argmax(axis=1)],
            forward[overlaps.argmax(axis=0)],
        )
        rivals = (overlaps > best[early, 1:] - _LEAD).sum(axis=1)[:, None] + (
            overlaps > best[late, 0] - _LEAD
        ).sum(axis=0)
        is_best = (overlaps == best[early, 1:]) & (overlaps == best[late, 0])
        is_sure = (
            is_best & (rivals == 2) & (overlaps > _LEAST_OVERLAP) & (seen.ids[early, None] == seen.ids[late])
        )
        links.append(np.add(is_sure.nonzero(), [[early.start], [late.start]]))
    # A box that grows steadily repeats poorly, but lies midway between its neighbours.
    repeats = np.fmax((np.fmin(*best.T) + np.fmax(*best.T)) / 2, overlap(seen.boxes, neighbours.mean(axis=1)))
    return chained(len(seen), *np.hstack(links)), repeats
