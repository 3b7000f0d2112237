"""The chance that each proposed box overlaps a true one by half or more."""

import numpy as np
from scipy.special import expit, logit

from keytrack_tracker.proposals.linking.geometry import area, covered, touches_edge
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles

# Of `features`, for the log odds. benchmarks/proposals/fitting.py fits them.
_WEIGHTS = (-0.39, 0.37, 2.5, -0.41, -1.04, -0.34)


def confidences(scene: Scene, tracks: Tracks, paths: Paths, real: Doubles) -> Doubles:
    """(tracks, frames), with NaN where there is no box. `real` is each track's chance of being an object."""
    chances = np.full(paths.visible.shape, np.nan)
    chances[paths.visible] = expit(features(scene, tracks, paths, real) @ _WEIGHTS).clip(0.01, 0.99)
    # Not fitted: nearly all followed boxes of the scenes are in one scene, where they are unusually right.
    return np.asarray(chances * (1 + paths.likeness) / 2)


def features(scene: Scene, tracks: Tracks, paths: Paths, real: Doubles) -> Doubles:
    """A row for each box of `paths`, track by track."""
    seen, (numbers, frames) = tracks.seen, paths.visible.nonzero()
    earlier = np.maximum(tracks.rows_from(numbers, frames + 1) - 1, tracks.firsts[numbers])
    later = np.minimum(tracks.rows_from(numbers, frames), tracks.lasts[numbers])
    away = abs(seen.frames[[earlier, later]] - frames).min(axis=0)
    searched = np.isin(frames, scene.looked[:, None] + np.arange(scene.step) - scene.step // 2)
    boxes = paths.boxes[numbers, frames]
    return np.column_stack(
        [
            np.ones(len(frames)),
            logit(real.clip(0.01, 0.99))[numbers],
            (seen.chances[earlier] + seen.chances[later]) / 2,
            searched & (away > scene.step // 2),  # The detector missed it here.
            covered(frames, boxes, area(boxes)),
            touches_edge(boxes, scene.size),
        ]
    )
