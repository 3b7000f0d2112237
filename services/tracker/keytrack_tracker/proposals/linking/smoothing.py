"""From a track's detections to a box on each of its frames."""

import numpy as np
from scipy.linalg import solveh_banded

from keytrack_tracker.proposals.linking.observations import Observations, Scene
from keytrack_tracker.tracking.arrays import Doubles

# Each is the time over which the detections are averaged, in seconds.
_BY_FLOW, _CENTRE, _SIZE = 0.1, 0.08, 0.12
_FLOW_OUTLIER = 0.1  # box sizes
_LEAST_WEIGHT = 0.1


def smooth(scene: Scene, seen: Observations) -> Doubles:
    """The (frames, 4) boxes from a track's first detection to its last.

    By least squares, they stay near the detections, move as the flow does, and accelerate little.
    """
    at, count = seen.frames - seen.frames[0], seen.frames[-1] - seen.frames[0] + 1
    if count < 3:
        return seen.boxes.copy()
    camera = scene.camera[seen.frames[0] : seen.frames[-1] + 1]
    found = np.column_stack([seen.boxes[:, :2] - camera[at], np.log(seen.boxes[:, 2:])])
    speeds, trust = _flow_speeds(seen, found[:, :2], count)
    weights, targets = np.zeros(count), np.zeros((count, 4))
    targets[at] = found
    weights[at] = scene.step * (seen.chances + _LEAST_WEIGHT) / (seen.chances + _LEAST_WEIGHT).mean()
    rate = scene.rate
    centres = _solve(weights, targets[:, :2], trust * (_BY_FLOW * rate) ** 2, speeds, (_CENTRE * rate) ** 4)
    sizes = _solve(weights, targets[:, 2:], np.zeros_like(trust), speeds, (_SIZE * rate) ** 4)
    return np.hstack([centres + camera, np.exp(sizes)])


def _flow_speeds(seen: Observations, centres: Doubles, count: int) -> tuple[Doubles, Doubles]:
    """The flow's speed on each frame, and its weight, which is less where it misses the next detection."""
    at, reach = seen.frames - seen.frames[0], seen.ahead.shape[1]
    gaps, nth = np.diff(at), np.arange(reach)
    within = nth < gaps[:, None]
    sums, weights = np.zeros((count - 1, 2)), np.zeros(count - 1)
    for steps, frames in ((seen.ahead[:-1], at[:-1, None] + nth), (seen.behind[1:], at[1:, None] - 1 - nth)):
        travel = np.where(within[..., None], steps, 0).sum(axis=1) * np.maximum(gaps / reach, 1)[:, None]
        misses = (travel - np.diff(centres, axis=0)) / seen.boxes[1:, 2:]
        trust = np.repeat(0.5 / (1 + (misses**2).sum(axis=1) / _FLOW_OUTLIER**2), within.sum(axis=1))
        sums[frames[within]] += trust[:, None] * steps[within]
        weights[frames[within]] += trust
    return sums / (weights[:, None] + 1e-9), weights


def _solve(weights: Doubles, targets: Doubles, trust: Doubles, speeds: Doubles, inertia: float) -> Doubles:
    """Minimises weights (x - targets)² + trust (Δx - speeds)² + inertia (Δ²x)²."""
    inner = np.full(len(weights) - 2, inertia)
    bands = np.zeros((3, len(weights)))
    bands[0] = weights + np.convolve(trust, (1, 1)) + np.convolve(inner, (1, 4, 1))
    bands[1, :-1] = -trust - np.convolve(inner, (2, 2))
    bands[2, :-2] = inner
    pulls = np.diff(trust[:, None] * speeds, axis=0, prepend=0, append=0)
    return np.asarray(solveh_banded(bands, weights[:, None] * targets - pulls, lower=True))
