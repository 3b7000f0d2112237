import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.path_codec import path_from_bytes, path_to_bytes
from keytrack.domain.paths import straight_path
from keytrack.domain.scope import Scope
from keytrack.domain.tracks import Track
from keytrack.workflow.editing.carry_over import carried
from tests.support.gateway import steps, track
from tests.support.paths import rows_of

FRAMES = 30

frames = st.integers(0, FRAMES - 1)
flips = st.dictionaries(frames, st.booleans(), max_size=5).map(lambda changes: steps(*changes.items()))
boxes = st.tuples(*[st.integers(-20, 99)] * 2, *[st.integers(1, 50)] * 2).map(
    lambda b: (*b[:2], b[0] + b[2], b[1] + b[3])
)
tracks = st.builds(
    lambda keys, outside, occluded: Track(**track(keys=keys.items(), outside=outside, occluded=occluded)),
    st.dictionaries(frames, boxes, min_size=1, max_size=4),
    flips,
    flips,
)


def held(timeline, frame, otherwise):
    return next((step.value for step in reversed(timeline) if step.frame <= frame), otherwise)


def visible(one, frame):
    return not held(one.outside, frame, frame < one.keys[0].frame)


@given(tracks)
def test_a_straight_path_has_a_box_on_just_the_visible_frames_and_meets_their_keys(one):
    path = path_from_bytes(path_to_bytes(straight_path(one, FRAMES)))
    assert np.isfinite(rows_of(path)).all(axis=1).tolist() == [visible(one, frame) for frame in range(FRAMES)]
    for key in one.keys:
        assert not visible(one, key.frame) or rows_of(path)[key.frame].tolist() == [*key.box, 1]


@given(tracks, frames)
def test_a_carried_track_shows_the_same_in_the_overlap(one, start):
    path = straight_path(one, FRAMES)
    offer = carried(one, path, start)
    seen = [frame for frame in range(start, FRAMES) if visible(one, frame)]
    assert seen == ([start + n for n in range(FRAMES - start) if visible(offer, n)] if offer else [])
    for frame in seen:
        assert held(offer.occluded, frame - start, None) == held(one.occluded, frame, None)
    assert not seen or offer.keys[0].box == pytest.approx(path.boxes[seen[0]])


@given(boxes, st.lists(boxes, max_size=3), st.integers(0, 60))
def test_scope_agrees_with_counting_pixels(box, regions, least):
    def pixels(b):
        return {(x, y) for x in range(b[0], b[2]) for y in range(b[1], b[3])}

    own = pixels(box)
    expected = max(box[2] - box[0], box[3] - box[1]) >= least and all(
        2 * len(own & pixels(r)) <= len(own) for r in regions
    )
    rows = np.array([box, [np.nan] * 4], np.float32)
    assert Scope(ignore_regions=regions, least_box=least).includes(rows).tolist() == [expected, False]
