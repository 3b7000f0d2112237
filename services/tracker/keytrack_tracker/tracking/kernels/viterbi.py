"""The Viterbi algorithm of eq. 13 and 14, with a distance transform, so linear in the number of positions."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers
from keytrack_tracker.tracking.kernels.simd import kernel

Pointers = NDArray[np.int32]  # A position is row * columns + column.


@kernel
def forward_pass(costs: Floats, stiffness: Doubles) -> tuple[Floats, Pointers]:
    """Returns the least cost of reaching each position, its own included, and back pointers.

    `costs` and both results are (T, rows, columns). A step from frame t to t + 1 costs `stiffness[t]` times
    its squared length (eq. 10). Infinite costs forbid a position (eq. 11 and 12); each frame needs one that
    is allowed.
    """
    frames, rows, columns = costs.shape
    totals, pointers = np.empty_like(costs), np.zeros(costs.shape, np.int32)
    along, from_column = np.empty((columns, rows), np.float32), np.empty((columns, rows), np.int32)
    longer = max(rows, columns)
    least, source = np.empty(longer, np.float32), np.empty(longer, np.int32)
    scratch = np.empty(longer, np.int32), np.empty(longer), np.empty(longer + 1)
    for y in range(rows):
        for x in range(columns):
            totals[0, y, x] = costs[0, y, x]
    for t in range(1, frames):
        for y in range(rows):
            _distance_transform(totals[t - 1, y], stiffness[t - 1], least, source, *scratch)
            for x in range(columns):
                along[x, y], from_column[x, y] = least[x], source[x]
        for x in range(columns):
            _distance_transform(along[x], stiffness[t - 1], least, source, *scratch)
            for y in range(rows):
                totals[t, y, x] = least[y] + costs[t, y, x]
                pointers[t, y, x] = source[y] * columns + from_column[x, source[y]]
    return totals, pointers


@kernel
def _distance_transform(
    costs: Floats,
    stiffness: float,
    least: Floats,
    source: Pointers,
    roots: Pointers,
    heights: Doubles,
    starts: Doubles,
) -> None:
    """The lower envelope of the parabolas costs[p] + stiffness (q - p)² (Felzenszwalb and Huttenlocher)."""
    top = -1
    for q in range(len(costs)):
        if costs[q] == np.inf:
            continue
        height = costs[q] / (2 * stiffness) + q * q / 2
        while top >= 0 and height - heights[top] <= starts[top] * (q - roots[top]):
            top -= 1
        starts[top + 1] = (height - heights[top]) / (q - roots[top]) if top >= 0 else -np.inf
        top += 1
        roots[top], heights[top] = q, height
    if top < 0:
        roots[0], top = 0, 0
    starts[top + 1] = np.inf
    k = 0
    for q in range(len(costs)):
        while starts[k + 1] < q:
            k += 1
        least[q], source[q] = costs[roots[k]] + stiffness * (q - roots[k]) ** 2, roots[k]


@kernel
def _trace(pointers: Pointers, position: int) -> Integers:
    positions = np.empty((len(pointers), 2), np.int64)
    for t in range(len(pointers) - 1, -1, -1):
        y, x = divmod(position, pointers.shape[2])
        positions[t, 0], positions[t, 1] = x, y
        position = pointers[t, y, x]
    return positions


def best_positions(totals: Floats, pointers: Pointers) -> Integers:
    """Backtracks the result of `forward_pass`: the (T, 2) column and row of the cheapest path."""
    return _trace(pointers, int(totals[-1].argmin()))


@kernel
def accumulate(errors: Floats, pointers: Pointers) -> Floats:
    """Sums (T, rows, columns) `errors` along the cheapest path to each position: Vondrick and Ramanan's Θ."""
    sums = errors.copy()
    frames, rows, columns = errors.shape
    for t in range(1, frames):
        before = sums[t - 1].reshape(-1)
        for y in range(rows):
            for x in range(columns):
                sums[t, y, x] += before[pointers[t, y, x]]
    return sums
