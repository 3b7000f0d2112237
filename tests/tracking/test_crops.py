import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keytrack_tracker.tracking.engine.crops import Crop, Region, halved

sizes = st.tuples(st.integers(16, 70), st.integers(16, 70))
corners = st.tuples(*[st.floats(-100, 200)] * 4)


def picture(width, height):
    colour = (height + 1) // 2, (width + 1) // 2
    random = np.random.default_rng(0)
    return Crop.whole(
        tuple(random.integers(0, 256, shape, np.uint8) for shape in ((height, width), colour, colour))
    )


def seen(crop, region):
    return [
        pixels[y : y + height, x : x + width].tolist() for pixels, x, y, width, height in crop.planes(region)
    ]


@given(sizes, st.integers(0, 2), corners, corners)
def test_a_region_looks_the_same_in_any_cut_that_covers_it(size, level, wanted, other):
    whole = picture(*size)
    for _ in range(level):
        whole = whole.smaller()
    region = Region.inside(size, level, *wanted)
    wider = region.joined(Region.inside(size, level, *other))

    assert whole.region == Region(level, 0, 0, *halved(size, level))
    assert whole.region.covers(wider) and wider.covers(region) and region.area > 0
    assert seen(whole.copy(wider), region) == seen(whole.copy(region), region) == seen(whole, region)
    assert [np.shape(part) for part in seen(whole, region)] == [(h, w) for *_, w, h in whole.planes(region)]


@given(sizes)
def test_halving_averages_blocks_from_the_top_left(size):
    whole = picture(*size)
    for large, small in zip(whole.pixels, whole.smaller().pixels, strict=True):
        rows, columns = small.shape
        blocks = large[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
        np.testing.assert_allclose(small, blocks.mean(axis=(1, 3)), atol=0.5)
