"""Box corrections from where the object's colours lie. Unlike a template, this survives a change of pose."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats
from keytrack_tracker.tracking.kernels.colours import moments
from keytrack_tracker.tracking.methods.base import Problem


def silhouettes(
    problem: Problem, chances: Floats, boxes: Doubles, wanted: NDArray[np.bool_]
) -> tuple[Doubles, Doubles]:
    """Returns (T, 4) corrections (x and y in boxes, log width, log height) and their (T,) reliability.

    Only frames in the mask `wanted` are measured. A silhouette is compared with those on the key frames, so
    it need not fill its box. Its reliability nears 1 if few pixels of its colours lie outside it, here and on
    the key frames.
    """
    measured = np.zeros((len(problem), 5))
    for frame in {*np.flatnonzero(wanted).tolist(), *problem.known}:
        measured[frame] = moments(problem.pictures[frame], boxes[frame], chances)
    keys = measured[problem.known]
    corrections = measured[:, :4] - np.linspace(keys[0, :4], keys[-1, :4], len(problem))
    return corrections, np.minimum(measured[:, 4], keys[:, 4].min()) * wanted
