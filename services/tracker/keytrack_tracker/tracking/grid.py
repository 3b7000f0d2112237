"""Places near a box, measured in cells so that they scale with it."""

import numpy as np

from keytrack_tracker.tracking.gap import Gap
from keytrack_tracker.tracking.lanes import Doubles, Integers


class Grid:
    def __init__(self, cells: Doubles) -> None:
        self.cells = cells  # across a box, and down it
        self._per_cell: Doubles = np.array([1, 1, *(1 / cells)])

    def window(self, box: Doubles) -> Doubles:
        """The box's centre, and one cell's size."""
        return box * self._per_cell

    def moved(self, boxes: Doubles, offsets: Doubles | Integers) -> Doubles:
        """The boxes, shifted by so many cells in x and y."""
        moved = boxes.copy()
        moved[..., :2] += offsets * boxes[..., 2:] / self.cells
        return moved

    def around_line(self, gap: Gap, radius: float) -> tuple[Doubles, Integers, Integers]:
        """A window that reaches `radius` cells from the gap's line, but not needlessly beyond the picture.

        Returns the box at its centre on each frame, its reach from there, and the line's place in it.
        """
        centres, cell = gap.line[:, :2], gap.line[:, 2:] / self.cells
        # An open end's line is a guess, so the window also covers an object that stops or turns back.
        guessed = np.clip((centres[-1] - centres[0]) / cell[0], -radius, radius) * (not gap.closed)
        before = np.clip((centres / cell).max(0), 2, radius + np.maximum(guessed, 0)).astype(np.int64)
        after = np.clip(((gap.size - centres) / cell).max(0), 2, radius - np.minimum(guessed, 0)).astype(
            np.int64
        )
        reach = (before + after + 1) // 2
        return self.moved(gap.line, reach - before), reach, before

    def overlaps(self, x: Doubles, y: Doubles) -> Doubles:
        """The IoU of a box with itself shifted by these cells."""
        shared = np.maximum(1 - abs(x) / self.cells[0], 0) * np.maximum(1 - abs(y) / self.cells[1], 0)
        return np.asarray(shared / (2 - shared))
