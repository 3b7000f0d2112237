"""Crops of YUV 4:2:0 pictures, on a pyramid in which each level is half the size of the one before."""

import mmap
from typing import NamedTuple, Self

import cv2
import numpy as np

from keytrack_tracker.tracking.arrays import Pixels, Planes, read_only

cv2.setNumThreads(1)  # The tracker's own threads use the cores.

Size = tuple[int, int]  # width and height


def halved(size: Size, times: int) -> Size:
    """The size at pyramid level `times`.

    Up to three columns and rows are dropped at each level, so that U and V halve exactly too.
    """
    for _ in range(times):
        size = size[0] // 4 * 2, size[1] // 4 * 2
    return size


class Region(NamedTuple):
    """A rectangle in pixels of pyramid level `level`. Left and top are even."""

    level: int
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def inside(cls, picture: Size, level: int, left: float, top: float, right: float, bottom: float) -> Self:
        """Clips a rectangle to the picture. One that lies outside becomes the nearest 2x2 pixels."""
        width, height = halved(picture, level)
        x, y = (int(min(max(near, 0), side - 1)) // 2 * 2 for near, side in ((left, width), (top, height)))
        return cls(level, x, y, int(min(max(right, x + 2), width)), int(min(max(bottom, y + 2), height)))

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def joined(self, other: "Region") -> "Region":
        """The bounding rectangle of both."""
        near = min(self.left, other.left), min(self.top, other.top)
        return Region(self.level, *near, max(self.right, other.right), max(self.bottom, other.bottom))

    def covers(self, other: "Region") -> bool:
        return self.joined(other) == self


class Crop(NamedTuple):
    """The pixels of one region of one frame."""

    region: Region
    pixels: tuple[Pixels, ...]  # Y, U and V

    @classmethod
    def whole(cls, pixels: tuple[Pixels, ...], level: int = 0) -> Self:
        height, width = pixels[0].shape
        return cls(Region(level, 0, 0, width, height), tuple(map(read_only, pixels)))

    @property
    def nbytes(self) -> int:
        return sum(plane.nbytes for plane in self.pixels)

    def planes(self, part: Region) -> Planes:
        """A view of `part`, without copying. Kernels read nothing outside it, whatever the crop holds."""
        y, u, v = self.pixels
        left, top = part.left - self.region.left, part.top - self.region.top
        width, height = part.right - part.left, part.bottom - part.top
        colour = left // 2, top // 2, (width + 1) // 2, (height + 1) // 2
        return (y, left, top, width, height), (u, *colour), (v, *colour)

    def smaller(self) -> "Crop":
        """The next pyramid level of a whole picture."""
        width, height = halved((self.region.right, self.region.bottom), 1)
        sizes = [(width, height), *[(width // 2, height // 2)] * 2]
        pixels = tuple(
            np.asarray(cv2.resize(plane[: 2 * y, : 2 * x], (x, y), interpolation=cv2.INTER_AREA), np.uint8)
            for plane, (x, y) in zip(self.pixels, sizes, strict=True)
        )
        return Crop.whole(pixels, self.region.level + 1)

    def copy(self, part: Region) -> "Crop":
        """Copies `part` into a memory map of its own, which is returned to the system when it is dropped.

        A decoder frees none of its pictures while one is held, and malloc keeps a heap for each thread, so
        either would let a long-lived cache take twice its limit.
        """
        parts = [plane[y : y + height, x : x + width] for plane, x, y, width, height in self.planes(part)]
        ends = np.cumsum([plane.size for plane in parts])
        memory = np.frombuffer(mmap.mmap(-1, ends[-1], access=mmap.ACCESS_COPY), np.uint8)
        copies = [
            flat.reshape(plane.shape) for flat, plane in zip(np.split(memory, ends[:-1]), parts, strict=True)
        ]
        for copy, plane in zip(copies, parts, strict=True):
            copy[:] = plane
        return Crop(part, tuple(map(read_only, copies)))
