"""A grid of positions around a box. Its unit is a cell, a fixed share of the box, so it scales with it."""

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers
from keytrack_tracker.tracking.methods.base import Problem


def from_centre(count: int) -> Doubles:
    """The distance of each of so many cells in a row from their centre."""
    return np.asarray(abs(np.arange(count) - (count - 1) / 2))


class Grid:
    def __init__(self, cells: Doubles) -> None:
        self.cells = cells  # across a box, and down it
        self._per_cell: Doubles = np.array([1, 1, *(1 / cells)])

    def window(self, box: Doubles) -> Doubles:
        """Returns (centre x, centre y, cell width, cell height) in pixels, as the feature kernels take it."""
        return box * self._per_cell

    def bell(self, rows: int, columns: int, focus: float) -> Floats:
        """(rows, columns) weights that fade over `focus` half boxes from the centre."""
        x, y = (
            2 * from_centre(count) / cells for count, cells in zip((columns, rows), self.cells, strict=True)
        )
        return np.asarray(np.exp(-np.add.outer(y**2, x**2) / (2 * focus**2)), np.float32)

    def moved(self, boxes: Doubles, offsets: Doubles | Integers) -> Doubles:
        """The boxes, shifted by so many cells in x and y."""
        moved = boxes.copy()
        moved[..., :2] += offsets * boxes[..., 2:] / self.cells
        return moved

    def around_line(self, problem: Problem, radius: float) -> tuple[Doubles, Integers, Integers]:
        """The search window: `radius` cells around the straight line, but not needlessly past the picture.

        Returns the (T, 4) boxes at the window's centre, its (x, y) half size in cells, and the (column, row)
        of the line within it.
        """
        centres, cell = problem.line[:, :2], problem.line[:, 2:] / self.cells
        # An open end's line is a guess, so the window also covers an object that stops or turns back.
        guessed = np.clip((centres[-1] - centres[0]) / cell[0], -radius, radius) * (not problem.closed)
        before = np.clip((centres / cell).max(0), 2, radius + np.maximum(guessed, 0)).astype(np.int64)
        after = np.clip(((problem.size - centres) / cell).max(0), 2, radius - np.minimum(guessed, 0)).astype(
            np.int64
        )
        reach = (before + after + 1) // 2
        return self.moved(problem.line, reach - before), reach, before

    def overlaps(self, x: Doubles, y: Doubles) -> Doubles:
        """The IoU of a box with itself shifted by these cells."""
        shared = np.maximum(1 - abs(x) / self.cells[0], 0) * np.maximum(1 - abs(y) / self.cells[1], 0)
        return np.asarray(shared / (2 - shared))
