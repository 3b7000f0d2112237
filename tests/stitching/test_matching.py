from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from keytrack.domain import matching
from tests.formats.samples import walker


def test_iou():
    ours = np.array([[0, 0, 10, 10]] * 3)
    theirs = np.array([[0, 0, 10, 10], [5, 0, 15, 10], [11, 11, 20, 20]])
    assert matching.iou(ours, theirs) == pytest.approx([1, 1 / 3, 0])
    assert matching.iou(ours, theirs, slack=5)[1] == pytest.approx(300 / 500)


def test_a_hopeless_pair_does_not_displace_a_good_one():
    # Assigning first and applying the threshold afterwards would cross them (0.6 + 0.29), and lose 0.8.
    assert matching.assign(np.array([[0.8, 0.6], [0.29, 0.0]]), 0.3) == [(0, 0)]


@given(arrays(float, st.tuples(st.integers(0, 3), st.integers(0, 3)), elements=st.floats(0, 1)))
def test_the_assignment_is_the_best_there_is_with_a_dummy_for_every_track(scores):
    rows, columns = scores.shape
    best = max(
        sum(scores[i, j] if j < columns else 0.3 for i, j in enumerate(choice))
        for choice in permutations(range(columns + rows), rows)
    )
    pairs = matching.assign(scores, 0.3)
    assert sum(scores[pair] for pair in pairs) + 0.3 * (rows - len(pairs)) == pytest.approx(best)


paths = st.lists(
    st.builds(walker, st.just(1), st.sets(st.integers(0, 12)).map(sorted), st.floats(0, 60)).map(
        lambda t: t.path
    ),
    max_size=4,
)


@given(paths, paths, st.sampled_from([1, 7, 1000]))
def test_comparing_all_at_once_equals_comparing_pair_by_pair(ours, theirs, batch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "BATCH_PAIRS", batch)
        pairs = matching.compare(ours, theirs)
    for i, a in enumerate(ours):
        for j, b in enumerate(theirs):
            shared, here, there = np.intersect1d(a.frames, b.frames, return_indices=True)
            assert pairs.shared[i, j] == len(shared)
            assert pairs.lone[i, j] == len(np.setxor1d(a.frames, b.frames))
            assert pairs.credit[i, j] == pytest.approx(matching.iou(a.xyxy[here], b.xyxy[there]).sum())
