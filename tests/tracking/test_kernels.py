"""Each kernel against a slow, obvious twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import correlate as filtered
from scipy.ndimage import map_coordinates
from scipy.optimize import minimize

from keytrack_tracker.tracking.arrays import as_planes
from keytrack_tracker.tracking.kernels.features import COLOUR_BINS, MIRRORED, features
from keytrack_tracker.tracking.kernels.hog import normalise, orientation_sums
from keytrack_tracker.tracking.kernels.resample import resample
from keytrack_tracker.tracking.kernels.template import correlate, fit, subcell_peak
from keytrack_tracker.tracking.methods.auto.smoothing import smooth

generators = st.integers(0, 10**6).map(np.random.default_rng)


def noise(random, height, width):
    halves = (-(-height // 2), -(-width // 2))
    return as_planes(
        *(random.integers(0, 256, shape, np.uint8) for shape in ((height, width), halves, halves))
    )


@given(generators, st.floats(-40, 40), st.floats(-40, 40), st.floats(0.05, 1.4), st.integers(1, 30))
def test_resampling_without_shrinking_is_bilinear_and_repeats_the_edge(random, left, top, step, side):
    plane = noise(random, side, side + 3)[0]
    y, x = np.mgrid[:9, :21] + 0.5
    expected = map_coordinates(
        plane[0] / 1, [top + y * step - 0.5, left + x * step - 0.5], order=1, mode="nearest"
    )
    np.testing.assert_allclose(resample(plane, left, top, step, step, 9, 21), expected, atol=0.01)


@given(generators, st.floats(-40, 40), st.floats(-40, 40), st.floats(0.05, 6), st.integers(1, 20))
def test_resampling_a_part_reads_nothing_around_it(random, left, top, step, side):
    pixels = noise(random, 40, 40)[0][0]
    alone = as_planes(*[pixels[7 : 7 + side, 5 : 8 + side]] * 3)[0]
    np.testing.assert_array_equal(
        resample((pixels, 5, 7, side + 3, side), left, top, step, step, 9, 21),
        resample(alone, left, top, step, step, 9, 21),
    )


@pytest.mark.parametrize(("across", "down"), [(2, 2), (3, 3), (4, 2)])
def test_shrinking_averages_blocks(across, down):
    plane = noise(np.random.default_rng(0), 36, 36)[0]
    expected = plane[0].reshape(36 // down, down, 36 // across, across).mean(axis=(1, 3))
    np.testing.assert_allclose(
        resample(plane, 0.0, 0.0, across / 1, down / 1, *expected.shape), expected, atol=0.01
    )


@given(st.floats(1.5, 20), st.floats(-3, 3))
def test_shrinking_by_any_amount_does_not_shift_the_picture(step, start):
    ramp = np.add.outer(np.arange(128), np.arange(128)).astype(np.uint8)
    centres = 30 + start + (np.arange(4) + 0.5) * step - 0.5
    found = resample(as_planes(ramp, ramp, ramp)[0], 30 + start, 30 + start, step, step, 4, 4)
    np.testing.assert_allclose(found, np.add.outer(centres, centres), atol=0.02)


@given(generators, st.integers(1, 5), st.integers(1, 5))
def test_hog(random, rows, columns):
    luma = random.uniform(0, 255, (4 * rows + 6, 4 * columns + 6)).astype(np.float32)
    gradient = (luma[1:-1, 2:] - luma[1:-1, :-2]) + 1j * (luma[2:, 1:-1] - luma[:-2, 1:-1])
    turns = np.angle(gradient)[..., None] - np.arange(12) * np.pi / 6
    votes = abs(gradient)[..., None] * np.maximum(np.cos(turns) - 0.7, 0)
    tent = np.array([1, 3, 5, 7, 7, 5, 3, 1]) / 32
    sums = np.einsum("yxkij,i,j->yxk", sliding_window_view(votes, (8, 8), (0, 1))[::4, ::4], tent, tent)
    energy = filtered((sums**2).sum(-1), np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    clipped = np.minimum(sums / np.sqrt(energy + 2.4**2)[..., None], 0.6)

    cells = orientation_sums(luma)
    np.testing.assert_allclose(cells[..., :12], sums, atol=1e-3)
    normalise(cells)
    np.testing.assert_allclose(cells[..., :12], 0.86 * clipped + 0.51 * np.roll(clipped, 6, -1), atol=1e-4)
    assert not cells[..., 12:].any()


def test_mirrored_features_are_those_of_the_mirrored_picture():
    random = np.random.default_rng(1)
    planes, own = noise(random, 64, 64), random.random(np.prod(COLOUR_BINS), np.float32)
    mirror = as_planes(*(plane[0][:, ::-1] for plane in planes))
    seen, mirrored = (
        features(p, np.array([32.0, 32, 4, 4]), 6, 8, own, own[:16] * 0) for p in (planes, mirror)
    )
    np.testing.assert_allclose(seen[:, ::-1, MIRRORED], mirrored, atol=1e-4)


@given(generators, st.integers(1, 6), st.integers(1, 6), st.integers(0, 4), st.integers(0, 17))
def test_correlation(random, height, width, more_rows, more_columns):
    cells = random.normal(size=(height + more_rows, width + more_columns, 16)).astype(np.float32)
    template = random.normal(size=(height, width, 16)).astype(np.float32)
    expected = np.einsum("yxcij,ijc->yx", sliding_window_view(cells, (height, width), (0, 1)), template)
    np.testing.assert_allclose(correlate(cells, template), expected, atol=1e-3)


def test_fitting_reaches_the_minimum_of_its_loss():
    random = np.random.default_rng(2)
    cells = random.normal(0, 0.3, (1, 10, 11, 16)).astype(np.float32)
    start = random.normal(0, 0.1, (2, 2, 16)).astype(np.float32)
    mask = np.array([[1, 0.5], [0.25, 1]], np.float32)
    examples = np.moveaxis(sliding_window_view(cells[0], (2, 2), (0, 1)), 2, -1).reshape(90, -1).astype(float)
    y, x = np.divmod(np.arange(90), 10)
    labels = np.exp(-((x - 4.3) ** 2 + (y - 3.8) ** 2) / (2 * 0.8**2))

    def loss(weights):
        misses = examples @ weights - labels
        misses = np.where(labels < 0.05, np.maximum(misses, 0), misses)
        return misses @ misses + 3 * ((weights.reshape(start.shape) - start) ** 2 / mask[..., None]).sum()

    template = start.copy()
    fit(template, cells, np.array([[4.3, 3.8]]), mask, 3.0, 0.8, 8, 20, 30)
    np.testing.assert_allclose(template.ravel(), minimize(loss, start.ravel().astype(float)).x, atol=1e-3)


def test_a_peak_is_found_between_cells():
    y, x = np.mgrid[:5, :5]
    assert subcell_peak((-((x - 2.3) ** 2) - (y - 0.6) ** 2).astype(np.float32), 1, 2) == pytest.approx(
        (2.3, 0.6)
    )


@given(generators, st.integers(2, 12))
def test_smoothing(random, frames):
    values, weights = random.normal(size=(frames, 2)), random.uniform(0.1, 2, frames)
    speed, acceleration = (np.diff(np.eye(frames), order, axis=0) for order in (1, 2))
    normal = np.diag(weights) + 5 * acceleration.T @ acceleration + 0.005 * speed.T @ speed
    np.testing.assert_allclose(smooth(values, weights, 5), np.linalg.solve(normal, values * weights[:, None]))
