"""Finding the object's width and height along a path that is known."""

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers, Planes
from keytrack_tracker.tracking.kernels.features import features
from keytrack_tracker.tracking.kernels.simd import kernel
from keytrack_tracker.tracking.kernels.template import correlate, fit, parabola_peak, score_at, subcell_peak
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.smoothing import CERTAIN, smooth
from keytrack_tracker.tracking.methods.base import Problem

_STRIDE = 3
_REACH = 2  # cells in which the centre is sought again
_STEP = 0.07  # of the logarithm of a side
_RATE = 0.9
_LEAST_SCORE = 0.2
_RIDGE = 5.0
_FORGETTING = 0.02
_SCALE_GAIN, _ASPECT_GAIN = 0.85, 0.65  # What is measured is partly noise, and the more so for shape.
_RIGIDITY = 100.0


def size_corrections(problem: Problem, appearance: Appearance, boxes: Doubles) -> Doubles:
    """Returns (T, 2) logarithms of the factors for the width and height of the (T, 4) `boxes`.

    The size is followed from each key frame to the other. The error at the far end is drift, and is removed
    evenly.
    """
    frames = problem.every(_STRIDE)
    logs = _follow(problem, appearance, boxes, frames)
    progress = frames[:, None] / frames[-1]
    backward = _follow(problem, appearance, boxes, frames[::-1])[::-1]
    logs = (1 - progress) * (logs - progress * logs[-1]) + progress * (
        backward - (1 - progress) * backward[0]
    )
    logs = smooth_corrections(problem, problem.between(frames, logs), _RIGIDITY)
    scale = logs.mean(axis=1, keepdims=True)
    return np.asarray(_SCALE_GAIN * scale + _ASPECT_GAIN * (logs - scale))


def smooth_corrections(problem: Problem, logs: Doubles, rigidity: float) -> Doubles:
    """Smooths (T, 2) corrections over time, holding those on the known boxes."""
    weights = np.ones(len(problem))
    weights[problem.known] = CERTAIN
    return smooth(logs, weights, rigidity)


def _follow(problem: Problem, appearance: Appearance, boxes: Doubles, frames: Integers) -> Doubles:
    template, correction = appearance.template.copy(), np.zeros(4)
    logs = np.zeros((len(frames), 2))
    for sample, frame in enumerate(frames.tolist()):
        if sample and not problem.occluded[frame]:
            planes, window = problem.pictures[frame], appearance.grid.window(boxes[frame])
            _adjust(
                planes,
                window,
                correction,
                template,
                appearance.template,
                appearance.foreground,
                appearance.mean,
                appearance.mask,
                appearance.blur,
            )
        logs[sample] = correction[2:]
    return logs


@kernel
def _adjust(
    planes: Planes,
    guide: Doubles,
    correction: Doubles,
    template: Floats,
    anchor: Floats,
    foreground: Floats,
    mean: Floats,
    mask: Floats,
    blur: float,
) -> None:
    """Updates the template, and the correction to the guide window: a shift in cells and two logarithms."""
    rows, columns, _ = template.shape
    mixed = (template + anchor) * np.float32(0.5)  # The key frames' template keeps it from drifting.
    window = _corrected(guide, correction, 0.0, 0.0)
    scores = correlate(
        features(planes, window, rows + 2 * _REACH, columns + 2 * _REACH, foreground, mean), mixed
    )
    y, x = divmod(scores.argmax(), scores.shape[1])
    peak_x, peak_y = subcell_peak(scores, y, x)
    correction[0] += (peak_x - _REACH) * np.exp(correction[2])
    correction[1] += (peak_y - _REACH) * np.exp(correction[3])
    if scores[y, x] > _LEAST_SCORE:
        tried = np.empty(5)
        for n, (wider, taller) in enumerate(((0, 0), (-1, -1), (1, 1), (-1, 1), (1, -1))):
            window = _corrected(guide, correction, wider * _STEP, taller * _STEP)
            tried[n] = score_at(features(planes, window, rows, columns, foreground, mean), mixed, 0, 0)
        scale, aspect = (
            parabola_peak(tried[1], tried[0], tried[2], 1.0),
            parabola_peak(tried[3], tried[0], tried[4], 1.0),
        )
        correction[2] += _RATE * _STEP * (scale + aspect)
        correction[3] += _RATE * _STEP * (scale - aspect)
        window = _corrected(guide, correction, 0.0, 0.0)
        cells = features(planes, window, rows + 2 * _REACH, columns + 2 * _REACH, foreground, mean)
        fit(
            template,
            cells.reshape(1, *cells.shape),
            np.full((1, 2), float(_REACH)),
            mask,
            _RIDGE,
            blur,
            1,
            2,
            0,
        )
    for n in range(4):
        correction[n] *= 1 - _FORGETTING if n > 1 else 0.85


@kernel
def _corrected(guide: Doubles, correction: Doubles, wider: float, taller: float) -> Doubles:
    window = guide.copy()
    window[0] += correction[0] * guide[2]
    window[1] += correction[1] * guide[3]
    window[2] *= np.exp(correction[2] + wider)
    window[3] *= np.exp(correction[3] + taller)
    return window
