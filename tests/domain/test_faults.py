import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.faults import Footage, find_faults

FRAMES, FOOTAGE = range(1000, 1100), Footage(640, 480, 25)
ALL = np.arange(100)


def walker(x, y=200, rows=ALL, label="person"):
    """`x` is the left edge on each of the segment's frames, or on all."""
    corners = np.column_stack(np.broadcast_arrays(x, y, ALL)[:2])[rows]
    return FileTrack(
        0,
        label,
        Boxes.certain(FRAMES.start + ALL[rows], np.c_[corners, np.add(corners, (30, 80))].astype("f4")),
    )


def found(*tracks):
    faults = find_faults(tracks, FRAMES, FOOTAGE)
    return [(each.kind, each.tracks, tuple(frame - FRAMES.start for frame in each.frames)) for each in faults]


RIGHT, LEFT, SHAKE = 100 + 3 * ALL, 400 - 3 * ALL, 40 * (ALL >= 50)


@pytest.mark.parametrize(
    "tracks",
    [
        [],
        [walker(100, rows=ALL[:0])],
        [walker(RIGHT), walker(LEFT, 205)],
        [walker(100 + 25 * abs(ALL % 20 - 10))],
        [walker(x + SHAKE) for x in (100, 200, 300)],
        [walker(RIGHT, rows=np.r_[:30, 60:100])],
        [walker(100, rows=ALL[:5]), walker(300, rows=ALL[-5:]), walker(0, rows=ALL[40:45])],
        [walker(100), walker(100, label="bicycle")],
        [walker(100, rows=ALL[:40]), walker(100, rows=ALL[45:], label="bicycle")],
    ],
    ids=["none", "unseen", "crossing", "darting", "shake", "hidden", "at edges", "rider", "two labels"],
)
def test_sound_work_has_no_fault(tracks):
    assert found(*tracks) == []


def test_each_kind_is_found_and_named_once():
    late = ALL >= 48
    assert found(walker(RIGHT + SHAKE), walker(500)) == [("jump", (0,), (49, 50))]
    assert found(walker(100 + 5 * SHAKE, rows=np.r_[:45, 55:100])) == [("jump", (0,), (44, 55))]
    assert found(walker(np.where(late, LEFT, RIGHT)), walker(np.where(late, RIGHT, LEFT))) == [
        ("swap", (0, 1), (47, 48))
    ]
    assert found(walker(RIGHT + 2, rows=ALL[20:31]), walker(RIGHT)) == [("duplicate", (1, 0), (25,))]
    assert found(walker(RIGHT, rows=ALL[60:]), walker(RIGHT, rows=ALL[:35])) == [("break", (1, 0), (34, 60))]
    assert found(walker(300, rows=ALL[40:45])) == [("stray", (0,), (42,))]


@given(st.lists(st.tuples(st.sets(st.integers(0, 99), max_size=12), st.integers(0, 9)), max_size=6))
def test_a_fault_names_only_frames_on_which_its_tracks_have_boxes(shapes):
    tracks = [walker(100 + ALL**seed % 50, rows=np.array(sorted(rows), int)) for rows, seed in shapes]
    for fault in find_faults(tracks, FRAMES, FOOTAGE):
        assert 0 < fault.weight <= 1 and len(set(fault.tracks)) == len(fault.tracks)
        assert fault.frames[0] in tracks[fault.tracks[0]].path.frames
        assert fault.frames[-1] in tracks[fault.tracks[-1]].path.frames
