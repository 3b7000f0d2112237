"""Which tracks show real objects, and which show the same one."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from keytrack.domain.boxes import Boxes
from keytrack.domain.matching import compare
from keytrack_tracker.proposals.linking.geometry import corners, covered
from keytrack_tracker.proposals.linking.groups import running_sums
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles

_BIAS, _BY_CHANCE, _BY_LENGTH, _BY_DENSITY, _BY_COVER, _BY_STILLNESS = -2.5, 6.0, 1.0, 1.5, -2.0, -2.0
_LONG = 1  # seconds, past which length is no more evidence
_MOVING = 0.4  # box sizes from its mean place
_TRIM = 0.3  # times the track's mean chance
_DOUBLES = 0.4, 0.5  # the mean IoU of doubles that are never detected together, and of those that always are


def real_chances(scene: Scene, tracks: Tracks) -> Doubles:
    """A real track has likely detections, with few misses, that do not lie inside a better track's."""
    seen, chances = tracks.seen, tracks.means(tracks.seen.chances)
    first, last = scene.looked.searchsorted(seen.frames[[tracks.firsts, tracks.lasts]])
    cover = covered(seen.frames, seen.boxes, (chances * np.log1p(tracks.counts))[tracks.numbers])
    odds = (
        _BIAS
        + _BY_CHANCE * chances
        + _BY_LENGTH * np.log(np.minimum((tracks.counts - 0.8) * scene.step / scene.rate, _LONG))
        + _BY_DENSITY * np.log(tracks.counts / (last - first + 1))
        + _BY_COVER * tracks.means(cover**2)
        + _BY_STILLNESS * _stillness(scene, tracks) * (1 - chances)
    )
    return np.asarray(expit(odds))


def _stillness(scene: Scene, tracks: Tracks) -> Doubles:
    """From 0 to 1. A false box on the background repeats well, only because its pixels do not change."""
    places = tracks.seen.boxes[:, :2] - scene.camera[tracks.seen.frames]
    offsets = (places - tracks.means(places)[tracks.numbers]) / tracks.seen.boxes[:, 2:]
    return np.asarray(np.maximum(1 - np.sqrt(tracks.means(np.vecdot(offsets, offsets))) / _MOVING, 0))


def trimmed(tracks: Tracks) -> Tracks:
    """Without the detections at either end of a track that are far less likely than its others."""
    chances, numbers = tracks.seen.chances, tracks.numbers
    good = running_sums((chances >= _TRIM * tracks.means(chances)[numbers]).astype(float))
    return tracks.only(
        (good[1:] > good[tracks.firsts][numbers]) & (good[:-1] < good[tracks.lasts + 1][numbers])
    )


def without_doubles(scene: Scene, tracks: Tracks) -> Tracks:
    """Merges tracks that take turns on one object, or both have it as one ends and the other starts."""
    seen, paths = tracks.seen, Paths.smoothed(scene, tracks)
    boxes = [
        Boxes.certain(np.flatnonzero(shown), corners(row[shown]))
        for row, shown in zip(paths.boxes, paths.visible, strict=True)
    ]
    match, detected = compare(boxes, boxes), paths.detected.astype(np.float32)
    together = detected @ detected.T * scene.step / np.maximum(match.shared, 1)
    first, last = seen.frames[[tracks.firsts, tracks.lasts]]
    common = np.minimum.outer(last, last) - np.maximum.outer(first, first) + 1
    is_same = (match.credit > np.interp(together, (0, 1), _DOUBLES) * common) & (common > 0)
    numbers = connected_components(is_same)[1][tracks.numbers]
    order = np.lexsort((-seen.chances, seen.frames, numbers))
    best = order[np.diff([numbers[order], seen.frames[order]], prepend=-1).any(axis=0)]
    return Tracks(seen[best], numbers[best])
