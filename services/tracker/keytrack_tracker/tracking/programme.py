"""The dynamic programme of eq. 13 and 14: the cheapest way through a grid of places on each frame."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.lanes import Doubles, Floats, Integers, kernel

Pointers = NDArray[np.int32]  # A place is row * columns + column.


@kernel
def sweep(costs: Floats, stiffness: Doubles) -> tuple[Floats, Pointers]:
    """For each frame and place, the least cost of getting there, its own included, and from where.

    A step from frame t to t + 1 costs `stiffness[t]` times its squared length (eq. 10). Infinite costs
    forbid a place (eq. 11 and 12); each frame needs one that is allowed.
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
def _trace(pointers: Pointers, place: int) -> Integers:
    places = np.empty((len(pointers), 2), np.int64)
    for t in range(len(pointers) - 1, -1, -1):
        y, x = divmod(place, pointers.shape[2])
        places[t, 0], places[t, 1] = x, y
        place = pointers[t, y, x]
    return places


def best_places(totals: Floats, pointers: Pointers) -> Integers:
    """The column and row on each frame of the cheapest path."""
    return _trace(pointers, int(totals[-1].argmin()))


@kernel
def accumulate(errors: Floats, pointers: Pointers) -> Floats:
    """The slides' Θ: for each frame and place, the errors summed along the cheapest way there."""
    sums = errors.copy()
    frames, rows, columns = errors.shape
    for t in range(1, frames):
        before = sums[t - 1].reshape(-1)
        for y in range(rows):
            for x in range(columns):
                sums[t, y, x] += before[pointers[t, y, x]]
    return sums
