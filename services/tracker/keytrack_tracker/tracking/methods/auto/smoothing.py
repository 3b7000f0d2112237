"""Weighted smoothing of a time series (a Whittaker smoother)."""

import numpy as np
from scipy.linalg import solveh_banded

from keytrack_tracker.tracking.arrays import Doubles

CERTAIN = 1e6


def smooth(values: Doubles, weights: Doubles, rigidity: float) -> Doubles:
    """Smooths (T, k) `values` with (T,) `weights`.

    It minimises the weighted squared error plus `rigidity` times the squared acceleration. A small cost on
    speed makes the curve come to rest where the weights are near 0.
    """
    drag = 1e-3 * rigidity
    bands = np.zeros((3, len(values)))
    bands[0] = weights
    bands[0, :-1] += drag
    bands[0, 1:] += drag
    bands[1, :-1] -= drag
    bands[0, :-2] += rigidity
    bands[0, 1:-1] += 4 * rigidity
    bands[0, 2:] += rigidity
    bands[1, :-2] -= 2 * rigidity
    bands[1, 1:-1] -= 2 * rigidity
    bands[2, :-2] += rigidity
    return np.asarray(solveh_banded(bands, values * weights[:, None], lower=True, check_finite=False))
