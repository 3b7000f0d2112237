"""Parts of pictures, at the size at which an object is tracked. They are small enough to keep."""

import mmap
from typing import NamedTuple, Self

import cv2
import numpy as np

from keytrack_tracker.tracking.resample import Pixels, Planes, frozen

cv2.setNumThreads(1)  # The tracker's own threads use the cores.

Size = tuple[int, int]  # width and height


def halved(size: Size, times: int) -> Size:
    """Up to three columns and rows fall away each time, so that U and V halve exactly too."""
    for _ in range(times):
        size = size[0] // 4 * 2, size[1] // 4 * 2
    return size


class Region(NamedTuple):
    """In pixels of the picture halved `level` times. Left and top are even."""

    level: int
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def inside(cls, picture: Size, level: int, left: float, top: float, right: float, bottom: float) -> Self:
        """What the picture has of this rectangle, or else the pixels nearest to it."""
        width, height = halved(picture, level)
        x, y = (int(min(max(near, 0), side - 1)) // 2 * 2 for near, side in ((left, width), (top, height)))
        return cls(level, x, y, int(min(max(right, x + 2), width)), int(min(max(bottom, y + 2), height)))

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def joined(self, other: "Region") -> "Region":
        near = min(self.left, other.left), min(self.top, other.top)
        return Region(self.level, *near, max(self.right, other.right), max(self.bottom, other.bottom))

    def covers(self, other: "Region") -> bool:
        return self.joined(other) == self


class Cut(NamedTuple):
    region: Region
    pixels: tuple[Pixels, ...]  # Y, U and V

    @classmethod
    def whole(cls, pixels: tuple[Pixels, ...], level: int = 0) -> Self:
        height, width = pixels[0].shape
        return cls(Region(level, 0, 0, width, height), tuple(map(frozen, pixels)))

    @property
    def nbytes(self) -> int:
        return sum(plane.nbytes for plane in self.pixels)

    def planes(self, part: Region) -> Planes:
        """Without copying. The tracker sees the part alone, whatever else this cut holds."""
        y, u, v = self.pixels
        left, top = part.left - self.region.left, part.top - self.region.top
        width, height = part.right - part.left, part.bottom - part.top
        colour = left // 2, top // 2, (width + 1) // 2, (height + 1) // 2
        return (y, left, top, width, height), (u, *colour), (v, *colour)

    def smaller(self) -> "Cut":
        """A whole picture, halved."""
        width, height = halved((self.region.right, self.region.bottom), 1)
        sizes = [(width, height), *[(width // 2, height // 2)] * 2]
        pixels = tuple(
            np.asarray(cv2.resize(plane[: 2 * y, : 2 * x], (x, y), interpolation=cv2.INTER_AREA), np.uint8)
            for plane, (x, y) in zip(self.pixels, sizes, strict=True)
        )
        return Cut.whole(pixels, self.region.level + 1)

    def copy(self, part: Region) -> "Cut":
        """Its memory goes back to the system with it.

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
        return Cut(part, tuple(map(frozen, copies)))
