"""The 16 features of a cell: 12 gradient orientations, mean Y, U and V, and the foreground chance."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.hog import BORDER, CELL, ORIENTATIONS, normalise, orientation_sums
from keytrack_tracker.tracking.kernels.resample import resample
from keytrack_tracker.tracking.kernels.simd import LANES, kernel, load, store

LUMA, BLUE, RED, FOREGROUND = range(ORIENTATIONS, LANES)
COLOUR_BINS = (16, 32, 32)  # Y, U, V
# What each lane becomes when the picture is mirrored.
MIRRORED = [*((ORIENTATIONS // 2 - lane) % ORIENTATIONS for lane in range(ORIENTATIONS)), *range(LUMA, LANES)]

_LUMA_GAIN, _CHROMA_GAIN = 0.7 / 255, 5 / 255  # Lighting changes brightness far more than hue.
_FOREGROUND_GAIN = 1.2


@kernel
def sample_luma(planes: Planes, window: Doubles, rows: int, columns: int) -> Floats:
    """Resamples Y for `rows` x `columns` cells, at CELL pixels a cell and with a BORDER.

    `window` is (centre x, centre y, cell width, cell height), in pixels of the picture.
    """
    x, y, step_x, step_y = window[0], window[1], window[2] / CELL, window[3] / CELL
    height, width = CELL * rows + 2 * BORDER, CELL * columns + 2 * BORDER
    return resample(planes[0], x - step_x * width / 2, y - step_y * height / 2, step_x, step_y, height, width)


@kernel
def sample_colours(planes: Planes, window: Doubles, luma: Floats) -> tuple[Floats, Floats, Floats]:
    """Y, U and V of the same window as `luma`, each (2 rows, 2 columns)."""
    height, width = luma.shape[0] // 2 - BORDER, luma.shape[1] // 2 - BORDER
    step_x, step_y = window[2] / CELL, window[3] / CELL
    left, top = (window[0] - step_x * width) / 2, (window[1] - step_y * height) / 2
    halved = np.empty((height, width), np.float32)
    for i in range(height):
        upper, lower, row = luma[2 * i + BORDER, BORDER:], luma[2 * i + BORDER + 1, BORDER:], halved[i]
        for j in range(width):
            row[j] = (upper[2 * j] + upper[2 * j + 1] + lower[2 * j] + lower[2 * j + 1]) * np.float32(0.25)
    blue = resample(planes[1], left, top, step_x, step_y, height, width)
    red = resample(planes[2], left, top, step_x, step_y, height, width)
    return halved, blue, red


@kernel
def colour_bins(y: Floats, u: Floats, v: Floats) -> NDArray[np.uint16]:
    """Flat indices into COLOUR_BINS. Real chroma seldom leaves the middle half of its range."""
    bins = np.empty(y.shape, np.uint16)
    for i in range(len(y)):
        for j in range(y.shape[1]):
            blue = min(max(int(u[i, j]) - 64, 0), 127) >> 2
            red = min(max(int(v[i, j]) - 64, 0), 127) >> 2
            bins[i, j] = min(int(y[i, j]) >> 4, 15) << 10 | blue << 5 | red
    return bins


@kernel
def features(
    planes: Planes, window: Doubles, rows: int, columns: int, foreground: Floats, mean: Floats
) -> Floats:
    """Returns (rows, columns, 16) features minus the (16,) `mean`. `foreground` is indexed by colour bin."""
    luma = sample_luma(planes, window, rows, columns)
    cells = orientation_sums(luma)
    normalise(cells)
    y, u, v = sample_colours(planes, window, luma)
    bins = colour_bins(y, u, v)
    for i in range(rows):
        a, b = 2 * i, 2 * i + 1
        for j in range(columns):
            c, d = 2 * j, 2 * j + 1
            cells[i, j, LUMA] = (y[a, c] + y[a, d] + y[b, c] + y[b, d]) * np.float32(_LUMA_GAIN / 4)
            cells[i, j, BLUE] = (u[a, c] + u[a, d] + u[b, c] + u[b, d]) * np.float32(_CHROMA_GAIN / 4)
            cells[i, j, RED] = (v[a, c] + v[a, d] + v[b, c] + v[b, d]) * np.float32(_CHROMA_GAIN / 4)
            chance = (
                foreground[bins[a, c]]
                + foreground[bins[a, d]]
                + foreground[bins[b, c]]
                + foreground[bins[b, d]]
            )
            cells[i, j, FOREGROUND] = chance * np.float32(_FOREGROUND_GAIN / 4)
    for cell in range(rows * columns):
        store(cells, cell, load(cells, cell) - load(mean, 0))
    return cells
