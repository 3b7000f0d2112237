"""How finely, and how far, the default method looks."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.lanes import Doubles

LEAST_SIDE = 32  # Pictures are halved while a box keeps as many pixels as a square of this side.
_SMALLEST_CELL = 2  # pixels
_WIDEST = 40  # cells: about six boxes


class Detail(NamedTuple):
    cells: float  # across a square box
    squareness: float  # 0 keeps cells square, 1 gives any box as many rows as columns
    focus: float  # the template fades over so many half boxes from its centre
    blur: float  # of the wanted response, in cells
    reach: int  # negatives come from so many cells around

    def cells_of(self, size: Doubles) -> Doubles:
        """Across a box of this width and height, and down it."""
        stretch = (size / size[::-1]) ** ((1 - self.squareness) / 2)
        return np.clip(np.minimum(self.cells * stretch, size / _SMALLEST_CELL), 3, 2 * self.cells)


FOR_PLACE = Detail(cells=7, squareness=0.4, focus=0.6, blur=0.8, reach=14)
FOR_SIZE = Detail(cells=9, squareness=0.1, focus=0.9, blur=0.8, reach=6)


def search_radius(frames: int, closed: bool) -> float:
    """In cells, around a gap's line."""
    return min(7 + frames / 2, _WIDEST) if closed else _WIDEST


def sight(size: Doubles, radius: float = 0) -> Doubles:
    """In boxes, how far from a box's centre pixels are read, to learn from and to search so many cells."""
    return np.asarray(0.5 + (max(radius, FOR_PLACE.reach) + 4) / FOR_PLACE.cells_of(size))
