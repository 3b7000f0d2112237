"""Histograms of oriented gradients, in the first twelve lanes of each cell."""

import numpy as np

from keytrack_tracker.tracking.arrays import Floats
from keytrack_tracker.tracking.kernels.simd import (
    LANES,
    broadcast,
    kernel,
    load,
    maximum,
    minimum,
    reduce_sum,
    shuffle,
    store,
)

CELL = 4  # pixels
BORDER = 3  # pixels around the cells: two of their soft edges and one for the gradient
ORIENTATIONS = 12  # signed, so 30 degrees apart

_ANGLES = np.arange(LANES) * 2 * np.pi / ORIENTATIONS
_USED = np.arange(LANES) < ORIENTATIONS
_COSINES = (np.cos(_ANGLES) * _USED).astype(np.float32)
_SINES = (np.sin(_ANGLES) * _USED).astype(np.float32)
_REACH = 0.7  # A gradient votes for the orientations whose cosine with it is above this: 45 degrees.
_FAINT = 8 * (1 - _REACH)  # Gradients well under 8 grey levels stay faint, so noise is not amplified.
_CLIP = 0.6
# An edge also counts for its opposite: an outline reverses when the background turns from dark to light.
_SAME, _OPPOSITE = 0.86, 0.51
_reversed = shuffle(
    [(lane + ORIENTATIONS // 2) % ORIENTATIONS if _USED[lane] else lane for lane in range(LANES)]
)


@kernel
def orientation_sums(luma: Floats) -> Floats:
    """Unnormalised (rows, columns, 16) histograms of the result of `sample_luma`.

    Each pixel votes in all lanes at once, with no arc tangent, and into its four nearest cells.
    """
    rows, columns = (luma.shape[0] - 2 * BORDER) // CELL, (luma.shape[1] - 2 * BORDER) // CELL
    cells = np.zeros((rows + 2, columns, LANES), np.float32)
    width = CELL * (columns + 1)
    dx, dy, cut = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    cosines, sines, zero = load(_COSINES, 0), load(_SINES, 0), broadcast(0)
    for y in range(CELL * (rows + 1)):
        above, below, before, after = luma[y, 1:], luma[y + 2, 1:], luma[y + 1], luma[y + 1, 2:]
        for x in range(width):
            across, down = after[x] - before[x], below[x] - above[x]
            dx[x], dy[x], cut[x] = across, down, np.float32(_REACH) * np.sqrt(across * across + down * down)
        lower_share = (2 * (y % CELL) + 1) / 32
        carried = zero
        for j in range(columns + 1):
            a = np.uint64(CELL * j)
            b, c, d = a + np.uint64(1), a + np.uint64(2), a + np.uint64(3)
            first = maximum(cosines * dx[a] + sines * dy[a] - cut[a], zero)
            second = maximum(cosines * dx[b] + sines * dy[b] - cut[b], zero)
            third = maximum(cosines * dx[c] + sines * dy[c] - cut[c], zero)
            fourth = maximum(cosines * dx[d] + sines * dy[d] - cut[d], zero)
            if j:
                votes = carried + first * (7 / 32) + second * (5 / 32) + third * (3 / 32) + fourth * (1 / 32)
                upper = y // CELL * columns + j - 1
                store(cells, upper, load(cells, upper) + votes * (1 / 4 - lower_share))
                store(cells, upper + columns, load(cells, upper + columns) + votes * lower_share)
            carried = first * (1 / 32) + second * (3 / 32) + third * (5 / 32) + fourth * (7 / 32)
    return cells[1:-1]


@kernel
def normalise(cells: Floats) -> None:
    """Divides each cell, in place, by the gradient energy of its 3x3 neighbourhood, and clips it."""
    rows, columns, _ = cells.shape
    energy = np.empty((rows, columns), np.float32)
    for i in range(rows):
        for j in range(columns):
            cell = load(cells, i * columns + j)
            energy[i, j] = reduce_sum(cell * cell)
    line, gains = np.empty(columns + 2, np.float32), np.empty(columns, np.float32)
    for i in range(rows):
        above, here, below = energy[max(i - 1, 0)], energy[i], energy[min(i + 1, rows - 1)]
        for j in range(columns):
            line[j + 1] = above[j] + here[j] + here[j] + below[j]
        line[0], line[-1] = line[1], line[-2]
        for j in range(columns):
            around = (line[j] + line[j + 1] + line[j + 1] + line[j + 2]) * np.float32(1 / 16)
            gains[j] = np.float32(1) / np.sqrt(around + np.float32(_FAINT**2))
        for j in range(columns):
            cell = minimum(load(cells, i * columns + j) * gains[j], _CLIP)
            store(cells, i * columns + j, cell * _SAME + _reversed(cell) * _OPPOSITE)
