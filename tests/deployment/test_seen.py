"""The comparison on which the fault campaigns and the project benchmark rely."""

import numpy as np
import pytest

from tests.support.seen import count_differences

SEGMENTS = [{"first_frame": 0, "frames": 2}, {"first_frame": 1, "frames": 2}]
ONE, TWO, OUTSIDE, NONE = [0, 0, 10, 20], [30, 5, 40, 25], [100, 0, 110, 20], [np.nan] * 4
SEEN = [[[ONE, ONE], [TWO, TWO]], [[ONE, ONE], [TWO, NONE], [NONE, OUTSIDE]]]


@pytest.mark.parametrize(
    ("exported", "differences"),
    [
        pytest.param([[0, *TWO], [0, *ONE], [2, *ONE]], 0, id="the same, but for the shared frame"),
        pytest.param([[0, *ONE], [2, *ONE]], 1, id="a box is lost"),
        pytest.param([[0, *ONE], [0, *TWO], [2, *ONE], [2, *ONE]], 1, id="a box is doubled"),
        pytest.param([[0, 0, 5, 10, 25], [0, 30, 0, 40, 20], [2, *ONE]], 4, id="two boxes exchange rows"),
    ],
)
def test_differences_from_what_was_seen_are_counted(exported, differences):
    assert count_differences(SEGMENTS, SEEN, np.array(exported), (100, 50)) == differences
