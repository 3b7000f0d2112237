"""Which tracks show real objects."""

import numpy as np
from scipy.special import expit

from keytrack_tracker.proposals.linking.geometry import area, shared_area
from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles

# The log odds of a real object: the weights of `features`.
WEIGHTS = (-3.0, 6.0, 0, 1.0, 2.0, 0, -2.0)
_TRIM = 0.3


def real_chances(scene: Scene, tracks: Tracks) -> Doubles:
    return np.asarray(expit(features(scene, tracks) @ WEIGHTS)) if len(tracks) else np.zeros(0)


def trimmed(tracks: Tracks) -> Tracks:
    """Without the detections at either end of a track that are far less likely than its others."""
    chances, numbers = tracks.seen.chances, tracks.numbers
    good = np.concatenate([[0], np.cumsum(chances >= _TRIM * tracks.means(chances)[numbers])])
    return tracks.only(
        (good[1:] > good[tracks.firsts][numbers]) & (good[:-1] < good[tracks.lasts + 1][numbers])
    )


def features(scene: Scene, tracks: Tracks) -> Doubles:
    seen = tracks.seen
    first, last = (scene.looked.searchsorted(seen.frames[rows]) for rows in (tracks.firsts, tracks.lasts))
    mean = tracks.means(seen.chances)
    repeats = tracks.means(np.nan_to_num(seen.repeats, nan=0.7))
    return np.column_stack(
        [
            np.ones(len(tracks)),
            mean,
            tracks.means(seen.chances**3) ** (1 / 3),
            np.log(np.minimum((tracks.counts - 0.8) * scene.step / scene.rate, 3)),
            np.log(tracks.counts / (last - first + 1)),
            repeats - np.quantile(repeats[tracks.numbers], 0.8),
            tracks.means(_covered(tracks, (mean * np.log1p(tracks.counts))[tracks.numbers])),
        ]
    )


def _covered(tracks: Tracks, strengths: Doubles) -> Doubles:
    """For each row, the largest share of it, or of a box of a stronger track, that lies in the other."""
    order, covered = tracks.seen.frames.argsort(kind="stable"), np.zeros(len(strengths))
    for run in runs(tracks.seen.frames[order]):
        rows = order[run]
        boxes = tracks.seen.boxes[rows]
        shares = shared_area(boxes[:, None], boxes) / np.minimum(area(boxes)[:, None], area(boxes))
        covered[rows] = (shares * (strengths[rows, None] < strengths[rows])).max(axis=1) ** 2
    return covered
