"""The best path through costs on a grid (eq. 7 and 8), and how much one more key frame would change it."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers
from keytrack_tracker.tracking.kernels.viterbi import accumulate, best_positions, forward_pass
from keytrack_tracker.tracking.methods.grid import Grid


class Uncertainty(NamedTuple):
    """Two (F,) arrays, with a value for each of the trellis's frames."""

    miss_chance: Doubles  # the chance that the true box has an IoU under 0.5 with the chosen one
    change: Doubles  # the number of frames expected to change if this one got a key frame


class Trellis:
    """Solves for the cheapest path, and leaves its (F, 2) columns and rows in `positions`.

    `costs` is (F, rows, columns), a grid for each of `frames`, which may skip some. The known boxes are at
    the (column, row) `origin`: the first, and the last too if `closed`. A move costs `stiffness` times its
    squared length in cells. Starting anywhere but at the origin costs `restart`.

    Positions are offsets from a guide, so moving with the guide is free. Between two key frames and with the
    straight line as the guide, that differs from eq. 10 by a constant.
    """

    def __init__(
        self,
        costs: Floats,
        frames: Integers,
        origin: Integers,
        closed: bool,
        stiffness: float,
        restart: float = np.inf,
    ) -> None:
        self._weights = np.gradient(frames).astype(np.float32)[:, None, None]  # the frames each stands for
        self._costs = costs * self._weights
        for known in (0, -1) if closed else (0,):
            self._costs[known] = np.inf if known else restart
            self._costs[known, origin[1], origin[0]] = 0
        self._stiffness = stiffness / np.diff(frames)
        self._totals, self._pointers = forward_pass(self._costs, self._stiffness)
        self.positions = best_positions(self._totals, self._pointers)

    def uncertainty(self, grid: Grid, chosen: Integers, temperature: float) -> Uncertainty:
        """Maximum expected label change, as in Vondrick and Ramanan's slides, in O(TK).

        Change is measured from the `chosen` positions.
        """
        backward, back_pointers = forward_pass(self._costs[::-1].copy(), self._stiffness[::-1].copy())
        # The min-marginals Ψ: the cost of the best path through each position.
        marginals = self._totals + backward[::-1] - np.where(np.isinf(self._costs), 0, self._costs)
        chances = np.exp((marginals.min(axis=(1, 2), keepdims=True) - marginals) / np.float32(temperature))
        chances /= chances.sum(axis=(1, 2), keepdims=True)

        wrong = self._wrong(grid, chosen)
        errors = wrong * self._weights
        changes = accumulate(errors, self._pointers) - errors
        changes += accumulate(errors[::-1].copy(), back_pointers)[::-1]
        return Uncertainty(
            *(np.einsum("tyx,tyx->t", chances, values).astype(float) for values in (wrong, changes))
        )

    def _wrong(self, grid: Grid, chosen: Integers) -> Floats:
        _, rows, columns = self._costs.shape
        x, y = np.arange(1.0 - columns, columns), np.arange(1.0 - rows, rows)
        by_shift = (grid.overlaps(x, y[:, None]) < 0.5).astype(np.float32)
        corners = (columns - 1, rows - 1) - chosen
        return np.array([by_shift[top : top + rows, left : left + columns] for left, top in corners])
