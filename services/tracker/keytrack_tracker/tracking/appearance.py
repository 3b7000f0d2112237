"""What the object looks like, learned from its key frames."""

from collections.abc import Sequence

import numpy as np

from keytrack_tracker.tracking.detail import Detail
from keytrack_tracker.tracking.features import MIRRORED, features
from keytrack_tracker.tracking.gap import Example
from keytrack_tracker.tracking.grid import Grid
from keytrack_tracker.tracking.lanes import LANES, Doubles, Floats
from keytrack_tracker.tracking.resample import Planes
from keytrack_tracker.tracking.template import teach

_SHIFTS = np.array([[0, 0], [0.5, 0.5]])  # The object is seldom aligned with the cells.
_CAUTION = 6.0
_ROUNDS, _PASSES, _NEGATIVES = 4, 3, 30


class Appearance:
    """A template on a grid that is scaled with the box, so that any box costs the same."""

    def __init__(self, examples: Sequence[Example], own: Floats, detail: Detail) -> None:
        size = np.exp(np.mean([np.log(example.box[2:]) for example in examples[:2]], axis=0))
        self.grid = Grid(detail.cells_of(size))
        self.own, self.blur = own, detail.blur
        self.columns, self.rows = (round(count) + 2 for count in self.grid.cells)
        # Each cell's distance from the template's centre, in cells.
        self.x, self.y = (abs(np.arange(count) - (count - 1) / 2) for count in (self.columns, self.rows))
        spread = np.add.outer((2 * self.y / self.grid.cells[1]) ** 2, (2 * self.x / self.grid.cells[0]) ** 2)
        self.mask: Floats = np.exp(-spread / (2 * detail.focus**2)).astype(np.float32)
        self.mean = np.zeros(LANES, np.float32)

        windows = np.array([self._views(example, detail.reach) for example in examples])
        margin = max(detail.reach - 5, 1)
        mean = windows[:, 0, margin:-margin, margin:-margin].mean(axis=(0, 1, 2))
        self.mean = (mean + mean[MIRRORED]) / 2
        windows -= self.mean
        places = np.tile(detail.reach - _SHIFTS[[0, 1, 0]], (len(examples), 1))
        self.template = np.zeros((self.rows, self.columns, LANES), np.float32)
        views = windows.reshape(-1, *windows.shape[2:])
        teach(self.template, views, places, self.mask, _CAUTION, self.blur, _ROUNDS, _PASSES, _NEGATIVES)

    def see(self, planes: Planes, box: Doubles, reach_x: int, reach_y: int) -> Floats:
        """The features under every shift of the template by up to so many cells from the box."""
        rows, columns = self.rows + 2 * reach_y, self.columns + 2 * reach_x
        return features(planes, self.grid.window(box), rows, columns, self.own, self.mean)

    def _views(self, example: Example, reach: int) -> list[Floats]:
        """Each shift, then the first mirrored: things turn round, and most are symmetric."""
        views = [self.see(example.planes, self.grid.moved(example.box, by), reach, reach) for by in _SHIFTS]
        return [*views, views[0][:, ::-1, MIRRORED]]
