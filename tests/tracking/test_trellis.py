"""The dynamic program and the expected label change, against trying everything."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack_tracker.tracking.kernels.viterbi import forward_pass
from keytrack_tracker.tracking.methods.grid import Grid
from keytrack_tracker.tracking.methods.trellis import Trellis

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators, st.integers(1, 9), st.integers(1, 9), st.floats(0, 0.9))
def test_the_distance_transform_equals_the_quadratic_recursion(random, rows, columns, forbidden):
    costs = random.normal(size=(5, rows * columns)).astype(np.float32)
    costs[(random.random(costs.shape) < forbidden) & (costs > costs.min(axis=1, keepdims=True))] = np.inf
    stiffness = 10 ** random.uniform(-4, 1, 4)
    positions = np.array([*np.ndindex(rows, columns)])
    distances = ((positions[:, None] - positions) ** 2).sum(-1)

    totals, pointers = (
        found.reshape(5, -1) for found in forward_pass(costs.reshape(5, rows, columns), stiffness)
    )
    expected = costs[0]
    for t in range(1, 5):
        ways = expected + stiffness[t - 1] * distances
        expected = costs[t] + ways.min(axis=1)
        np.testing.assert_allclose(totals[t], expected, atol=1e-3)
        np.testing.assert_allclose(ways[np.arange(len(ways)), pointers[t]], ways.min(axis=1), atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("closed", [True, False])
def test_path_and_expected_change_equal_those_of_listing_every_path(seed, closed):
    costs = np.random.default_rng(seed).normal(size=(5, 2, 3)).astype(np.float32)
    frames, origin, grid = np.array([0, 2, 3, 6, 8]), (1, 0), Grid(np.array([4.0, 4.0]))
    weights, positions = np.gradient(frames), list(product(range(3), range(2)))
    paths = np.array([*product([origin], positions, positions, positions, [origin] if closed else positions)])
    energies = (costs[np.arange(5), paths[..., 1], paths[..., 0]] * weights).sum(1)
    energies += (0.7 * (np.diff(paths, axis=1) ** 2).sum(-1) / np.diff(frames)).sum(1)
    best = paths[energies.argmin()]
    wrong = grid.overlaps(*np.moveaxis(paths - best, -1, 0)) < 0.5

    trellis = Trellis(costs, frames, np.array(origin), closed, 0.7)
    uncertainty = trellis.uncertainty(grid, trellis.positions, temperature=2)

    np.testing.assert_array_equal(trellis.positions, best)
    for t in range(5):
        throughs = [np.flatnonzero((paths[:, t] == place).all(1)) for place in positions]
        answers = [through[energies[through].argmin()] for through in throughs if len(through)]
        chances = np.exp(-energies[answers] / 2) / np.exp(-energies[answers] / 2).sum()
        assert uncertainty.miss_chance[t] == pytest.approx(chances @ wrong[answers, t], abs=1e-4)
        assert uncertainty.change[t] == pytest.approx(chances @ wrong[answers] @ weights, abs=1e-4)
