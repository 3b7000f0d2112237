"""The default method's template resolutions and search ranges."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles

MIN_BOX_SIDE = 32  # Pictures are halved while a box keeps as many pixels as a square of this side.
_WIDEST = 40  # cells: about six boxes


class TemplateConfig(NamedTuple):
    cells: float  # across a square box
    squareness: float  # 0 keeps cells square, 1 gives any box as many rows as columns
    focus: float  # the template fades over so many half boxes from its centre
    blur: float = 0.8  # of the wanted response, in cells
    reach: int = 14  # negatives come from so many cells around

    def cells_of(self, size: Doubles) -> Doubles:
        """The (columns, rows) of cells that cover a box of this (width, height) in pixels."""
        stretch = (size / size[::-1]) ** ((1 - self.squareness) / 2)
        return np.clip(np.minimum(self.cells * stretch, size), 3, 2 * self.cells)


POSITION_TEMPLATE = TemplateConfig(cells=7, squareness=0.4, focus=0.6)
FOLLOWING_TEMPLATE = TemplateConfig(cells=7, squareness=0.25, focus=0.5, blur=0.7)
REGRESSION_TEMPLATE = TemplateConfig(cells=9, squareness=0.1, focus=1.1)
SIZE_TEMPLATE = TemplateConfig(cells=9, squareness=0.1, focus=0.9, blur=0.8, reach=6)


def search_radius(frames: int) -> float:
    """How far from the straight line a chunk of so many frames is searched, in cells."""
    return min(7 + frames / 2, _WIDEST)


def search_margin(size: Doubles, frames: int, closed: bool) -> Doubles | float:
    """The `read_margin` for searching a chunk of so many frames. An open end may lead anywhere."""
    return read_margin(size, search_radius(frames)) if closed else np.inf


def read_margin(size: Doubles, radius: float = 0) -> Doubles:
    """How far from a box's centre pixels are read, in boxes (x, y), to train and to search `radius` cells."""
    return np.asarray(0.5 + (max(radius, POSITION_TEMPLATE.reach) + 4) / POSITION_TEMPLATE.cells_of(size))
