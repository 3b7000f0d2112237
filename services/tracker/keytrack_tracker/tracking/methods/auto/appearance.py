"""The appearance model: a linear template fitted to the key frames."""

from collections.abc import Sequence

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Planes
from keytrack_tracker.tracking.kernels.features import FOREGROUND, MIRRORED, features
from keytrack_tracker.tracking.kernels.simd import LANES
from keytrack_tracker.tracking.kernels.template import fit
from keytrack_tracker.tracking.methods.auto.config import TemplateConfig
from keytrack_tracker.tracking.methods.base import Example
from keytrack_tracker.tracking.methods.grid import Grid, from_centre

_SHIFTS = np.array([[0, 0], [0.5, 0.5]])  # The object is seldom aligned with the cells.
_RIDGE = 6.0
_ROUNDS, _PASSES, _NEGATIVES = 4, 3, 30


class Appearance:
    """A (rows, columns, 16) template on a grid that scales with the box, so that any box costs the same.

    `foreground` is the result of `Colours.chances`.
    """

    def __init__(self, examples: Sequence[Example], foreground: Floats, config: TemplateConfig) -> None:
        size = np.exp(np.mean([np.log(example.box[2:]) for example in examples[:2]], axis=0))
        self.grid = Grid(config.cells_of(size))
        self.foreground, self.blur = foreground, config.blur
        self.columns, self.rows = (round(count) + 2 for count in self.grid.cells)
        self.mask = self.grid.bell(self.rows, self.columns, config.focus)
        across, down = (
            np.clip(0.4 * cells + 0.5 - from_centre(count), 0, 1)
            for cells, count in zip(self.grid.cells, (self.columns, self.rows), strict=True)
        )
        core = np.outer(down, across)
        self.centre_surround: Floats = (core / core.sum() - 1 / core.size).astype(np.float32)
        self.mean = np.zeros(LANES, np.float32)

        windows = np.array([self._views(example, config.reach) for example in examples])
        margin = max(config.reach - 5, 1)
        mean = windows[:, 0, margin:-margin, margin:-margin].mean(axis=(0, 1, 2))
        self.mean = (mean + mean[MIRRORED]) / 2
        windows -= self.mean
        positions = np.tile(config.reach - _SHIFTS[[0, 1, 0]], (len(examples), 1))
        self.template = np.zeros((self.rows, self.columns, LANES), np.float32)
        views = windows.reshape(-1, *windows.shape[2:])
        fit(self.template, views, positions, self.mask, _RIDGE, self.blur, _ROUNDS, _PASSES, _NEGATIVES)

    def colour_template(self, weight: float) -> Floats:
        """A centre-surround template on the foreground channel, which does not depend on the pose."""
        template = np.zeros_like(self.template)
        template[..., FOREGROUND] = weight * self.centre_surround
        return template

    def features_around(self, planes: Planes, box: Doubles, reach_x: int, reach_y: int) -> Floats:
        """Feature cells for shifts of up to `reach_x` and `reach_y` cells from `box`.

        The shape is (rows + 2 reach_y, columns + 2 reach_x, 16).
        """
        rows, columns = self.rows + 2 * reach_y, self.columns + 2 * reach_x
        return features(planes, self.grid.window(box), rows, columns, self.foreground, self.mean)

    def _views(self, example: Example, reach: int) -> list[Floats]:
        """Training windows: one for each sub-cell shift, and a mirrored one, since objects turn round."""
        views = [
            self.features_around(example.planes, self.grid.moved(example.box, by), reach, reach)
            for by in _SHIFTS
        ]
        return [*views, views[0][:, ::-1, MIRRORED]]
