"""The array types that the engine, the methods and the kernels pass to each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]

Pixels = NDArray[np.uint8]
Plane = tuple[Pixels, int, int, int, int]  # An array, and the left, top, width and height of the part in use.
Planes = tuple[Plane, Plane, Plane]  # Y, and U and V at half its size.


def read_only(pixels: Pixels) -> Pixels:
    """Contiguous and read-only, the one type that the kernels are compiled for."""
    pixels = np.ascontiguousarray(pixels).view()
    pixels.flags.writeable = False
    return pixels


def as_planes(*whole: Pixels) -> Planes:
    y, u, v = ((read_only(pixels), 0, 0, pixels.shape[1], pixels.shape[0]) for pixels in whole)
    return y, u, v


def size_of(planes: Planes) -> Integers:
    """The picture's width and height."""
    return np.array(planes[0][3:])


def corners(boxes: Doubles) -> Doubles:
    """Turns (n, 4) centres and sizes into left, top, right and bottom."""
    return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
