"""The chance that each proposed box overlaps a true one by half or more.

benchmarks/proposals/fitting.py fits the weights.
"""

import numpy as np
from scipy.special import expit, logit

from keytrack_tracker.proposals.linking.geometry import area, covered, overlap, touches_edge
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles

WEIGHTS = (0.0, 0.3, 2.0, -3.0, -0.5, -2.0, -1.0, -0.5)  # of `features`, for the log odds


def confidences(scene: Scene, tracks: Tracks, paths: Paths, real: Doubles) -> Doubles:
    """(tracks, frames), with NaN where there is no box. `real` is each track's chance of being an object."""
    chances = np.full(paths.detected.shape, np.nan)
    chances[paths.visible] = expit(features(scene, tracks, paths, real) @ WEIGHTS).clip(0.01, 0.99)
    return chances


def features(scene: Scene, tracks: Tracks, paths: Paths, real: Doubles) -> Doubles:
    """A row for each box of `paths`, track by track."""
    seen, (numbers, frames) = tracks.seen, paths.visible.nonzero()
    misses = 1 - overlap(seen.boxes, paths.boxes[tracks.numbers, seen.frames])
    later = np.minimum(tracks.rows_from(numbers, frames), tracks.lasts[numbers])
    earlier = np.maximum(tracks.rows_from(numbers, frames + 1) - 1, tracks.firsts[numbers])
    away = np.minimum(abs(seen.frames[later] - frames), abs(seen.frames[earlier] - frames))
    boxes = paths.boxes[numbers, frames]
    return np.column_stack(
        [
            np.ones(len(frames)),
            logit(real.clip(0.01, 0.99))[numbers],
            (seen.chances[earlier] + seen.chances[later]) / 2,
            (misses[earlier] + misses[later]) / 2,
            np.log1p(np.maximum(away - scene.step // 2, 0) / scene.rate * 10),
            1 - paths.likeness[numbers, frames],
            covered(frames, boxes, area(boxes)),
            touches_edge(boxes, scene.size),
        ]
    )
