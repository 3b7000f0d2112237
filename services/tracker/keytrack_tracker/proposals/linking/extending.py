"""Following objects beyond their detections by optical flow, for as long as they look the same."""

from itertools import pairwise

import numpy as np

from keytrack_tracker.proposals.linking.flow import box_shifts
from keytrack_tracker.proposals.linking.geometry import moved, overlap
from keytrack_tracker.proposals.linking.looks import patches
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.tracking.arrays import Floats, Integers

# The least correlation with the last detected box. It rises as the detector looks and finds nothing there.
_ALIKE, _ALIKE_IF_MISSED = 0.3, 0.7
_MISSES = 3  # so many of the latest frames with detections count
_PATIENCE = 3  # how many misses in all each of a track's detections outweighs
_SAME = 0.5  # IoU


def extend(scene: Scene, paths: Paths) -> Integers:
    """Follows each run of boxes forward, and then backward. Returns the row that now holds each track.

    It stops on reaching another track's box. If that track is detected only from there on, the two are one.
    """
    owners = np.arange(len(paths.boxes))
    for way in (1, -1):
        for row, other in _follow(scene, paths[:, ::way], np.arange(len(scene.pictures))[::way]):
            owners[owners == other] = row
    return owners


def _follow(scene: Scene, paths: Paths, frames: Integers) -> list[tuple[int, int]]:
    """`paths` has the scene's `frames` in this order. Returns each track that took over another, with it."""
    looked, merges = np.isin(frames, scene.looked), []
    templates: dict[int, Floats] = {}
    missed, patience = np.zeros((2, len(paths.boxes)))
    followed = np.zeros(len(paths.boxes), bool)
    for now, (before, after) in enumerate(pairwise(frames), 1):
        rows = np.flatnonzero((followed | paths.detected[:, now - 1]) & ~paths.visible[:, now])
        fresh, followed = rows[~followed[rows]], np.zeros_like(followed)
        if not len(rows) or scene.shots[before] != scene.shots[after]:
            continue
        if len(fresh):
            templates |= zip(fresh, patches(scene.pictures[before], paths.boxes[fresh, now - 1]), strict=True)
        missed[fresh], patience[fresh] = 0, _PATIENCE * paths.detected[fresh].sum(axis=1)
        patience[rows] -= looked[now]
        missed[rows] += looked[now] - missed[rows] / (_MISSES * scene.step)
        last, shake = paths.boxes[rows, now - 1], scene.camera[after] - scene.camera[before]
        boxes = moved(last, box_shifts(scene.pictures[before], scene.pictures[after], last, shake))
        alike = np.vecdot(patches(scene.pictures[after], boxes), [templates[row] for row in rows.tolist()])
        good = alike > np.interp(missed[rows], (0, _MISSES), (_ALIKE, _ALIKE_IF_MISSED))
        good &= (patience[rows] >= 0) & ((boxes[:, :2] > 0) & (boxes[:, :2] < scene.size)).all(axis=1)
        others = np.flatnonzero(paths.visible[:, now])
        overlaps = overlap(boxes[:, None], paths.boxes[others, now])
        for n in np.flatnonzero(good & (overlaps > _SAME).any(axis=1)):
            row, other, good[n] = rows[n], others[overlaps[n].argmax()], False
            is_free = not paths.detected[row, now:].any() and not paths.detected[other, :now].any()
            if is_free and paths.visible[other, now]:
                paths.take_over(row, other, now)
                merges.append((row, other))
        rows = rows[good]
        paths.boxes[rows, now], paths.likeness[rows, now] = boxes[good], alike[good]
        paths.visible[rows, now] = followed[rows] = True
    return merges
