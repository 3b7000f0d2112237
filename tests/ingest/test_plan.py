from fractions import Fraction
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack_tracker.ingest.plan import MAX_SEGMENT_FRAMES, SegmentPlan

plans = st.builds(SegmentPlan.of, st.floats(0.01, 12), st.floats(0, 12), st.fractions(Fraction(1, 10), 12))


def split(plan, shots, start=0):
    starts = set(accumulate(shots))
    return list(plan.split((frame, frame in starts) for frame in range(start, sum(shots))))


@given(plans, st.lists(st.integers(1, 400), min_size=1, max_size=4))
def test_segments_tile_each_shot_with_the_overlap_and_no_sliver(plan, shots):
    segments = [frames for frames, _ in split(plan, shots)]
    assert 1 <= plan.overlap <= plan.step
    for first, stop in pairwise([0, *accumulate(shots)]):
        inside = [frames for frames in segments if first <= frames[0] < stop]
        assert (inside[0][0], inside[-1][-1]) == (first, stop - 1)
        for frames in inside:
            assert frames == list(range(frames[0], frames[-1] + 1))
            assert (frames[0] - first) % plan.step == 0
            assert len(frames) <= 1.25 * plan.length
        for earlier, later in pairwise(inside):
            assert len(earlier) == plan.length
            assert len(set(earlier) & set(later)) == plan.overlap
            assert later[-1] - earlier[-1] >= max(plan.length // 4, 1)


@given(plans, st.lists(st.integers(1, 100), min_size=1, max_size=3))
def test_going_on_from_any_segment_gives_the_same_rest(plan, shots):
    whole = split(plan, shots)
    assert whole[-1][1] is None
    for number, (_, following) in enumerate(whole[:-1], 1):
        assert split(plan, shots, following) == whole[number:]


@given(plans, st.lists(st.integers(1, 100), min_size=1, max_size=3))
def test_a_hurried_first_segment_comes_a_frame_after_its_end_and_the_rest_is_as_ever(plan, shots):
    starts, read = set(accumulate(shots)), []
    frames = ((read.append(frame) or frame, frame in starts) for frame in range(sum(shots)))
    segments = plan.split(frames, eager=True)
    first, following = next(segments)
    assert first == list(range(min(plan.length, shots[0])))
    assert len(read) <= len(first) + 1
    assert list(segments) == ([] if following is None else split(plan, shots, following))


@pytest.mark.parametrize(
    ("rate", "plan"),
    [
        (Fraction(30000, 1001), SegmentPlan(300, 30)),
        (Fraction(7), SegmentPlan(70, 7)),
        (Fraction(1, 60), SegmentPlan(2, 1)),
        (Fraction(960), SegmentPlan(MAX_SEGMENT_FRAMES, MAX_SEGMENT_FRAMES // 10)),
    ],
)
def test_ten_seconds_and_one(rate, plan):
    assert SegmentPlan.of(10, 1, rate) == plan
