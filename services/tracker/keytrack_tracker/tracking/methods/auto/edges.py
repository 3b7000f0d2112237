"""Boxes at the picture's edge. `size` is the picture's (width, height)."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers


class Edge(NamedTuple):
    axis: int  # 0 for x, 1 for y
    far: bool  # right or bottom

    def strip(self, box: Doubles, size: Integers) -> Doubles:
        """The box between this edge and the given one. Its side is negative if that reaches over the edge."""
        centre, side = box[self.axis :: 2]
        low, high = (centre + side / 2, size[self.axis]) if self.far else (0, centre - side / 2)
        strip = box.copy()
        strip[self.axis :: 2] = (low + high) / 2, high - low
        return strip

    def gap(self, box: Doubles, size: Integers) -> float:
        """How far the box is from this edge, in pixels."""
        return float(self.strip(box, size)[2 + self.axis])

    def reached(self, box: Doubles, size: Integers) -> Doubles:
        """The box, grown to this edge."""
        gap, grown = self.gap(box, size), box.copy()
        grown[self.axis :: 2] += gap / 2 if self.far else -gap / 2, gap
        return grown


_EDGES = [Edge(axis, far) for axis in (0, 1) for far in (False, True)]


def touched_edges(box: Doubles, size: Integers) -> list[Edge]:
    """The edges at which a box ends, so that more of the object may lie beyond them."""
    return [each for each in _EDGES if abs(each.gap(box, size)) < 1 + box[2 + each.axis] / 25]


def share_inside(box: Doubles, size: Integers) -> float:
    """How much of a box lies in the picture, from 0 to 1."""
    x, y, width, height = box.tolist()
    across = min(x + width / 2, size[0]) - max(x - width / 2, 0)
    down = min(y + height / 2, size[1]) - max(y - height / 2, 0)
    return float(max(across, 0) * max(down, 0) / (width * height))


def clear_outside(cells: Floats, window: Doubles, size: Integers) -> None:
    """Zeroes the cells beyond the picture, where its edge repeats. `window` is as for `features`."""
    x, y, width, height = window.tolist()
    for lines, centre, cell, side in ((cells, y, height, size[1]), (cells.swapaxes(0, 1), x, width, size[0])):
        lines[: max(round(len(lines) / 2 - centre / cell), 0)] = 0
        lines[max(round(len(lines) / 2 + (side - centre) / cell), 0) :] = 0


def beyond(box: Doubles, size: Integers) -> Doubles:
    """The box, moved wholly past the edge that it is most over."""
    axis, far = min(_EDGES, key=lambda edge: edge.gap(box, size) / box[2 + edge.axis])
    moved = box.copy()
    moved[axis] = size[axis] + box[2 + axis] / 2 if far else -box[2 + axis] / 2
    return moved


def within_reach(box: Doubles, size: Integers) -> Doubles:
    """The box, but no further from the picture than to touch it."""
    return np.concatenate([np.clip(box[:2], -box[2:] / 2, size + box[2:] / 2), box[2:]])
