"""A smooth curve through measurements that deserve more or less trust."""

import numpy as np
from scipy.linalg import solveh_banded

from keytrack_tracker.tracking.lanes import Doubles

CERTAIN = 1e6


def smooth(values: Doubles, weights: Doubles, rigidity: float) -> Doubles:
    """Minimises weighted squared error plus `rigidity` times squared acceleration, for each column.

    A trace of a cost on speed makes the curve come to rest where nothing is known.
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
