from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from keytrack.domain.timelines import is_set, state_at
from keytrack.errors import BadInput
from keytrack.formats.common.stitching import SegmentFile, stitch
from keytrack_cli.main import app
from tests.formats.samples import annotations, keys, walker

A, B = range(40), range(30, 70)


def stitched(*segments):
    return stitch([SegmentFile("file", frames, annotations(*tracks)) for frames, tracks in segments])


def spans(result):
    return [(track.first_frame, track.last_frame) for track in result.tracks]


def joined(earlier, later):
    (track,) = stitched((A, [earlier]), (B, [later])).tracks
    return track


def test_the_overlap_fades_from_one_to_the_other():
    left = joined(walker(5, A, x=100), walker(1, B, x=111)).path.xyxy[:, 0]
    assert left == pytest.approx([100] * 30 + list(range(101, 111)) + [111] * 30)


def test_objects_that_cross_in_the_overlap_keep_their_identities():
    def pair(frames, ids):
        return [walker(ids[0], frames, x=30, speed=2), walker(ids[1], frames, x=170, speed=-2)]

    assert stitched((A, pair(A, (1, 2))), (B, pair(B, (2, 1)))).tracks == [
        replace(track, outside=((0, False), (70, True))) for track in pair(range(70), (1, 2))
    ]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        pytest.param(walker(1, A), walker(1, B, label="car"), id="another label"),
        pytest.param(walker(1, A), walker(1, B, x=130), id="a neighbour"),
        pytest.param(walker(1, range(30)), walker(1, range(40, 70)), id="both hidden"),
        pytest.param(walker(1, range(34)), walker(1, range(36, 70)), id="one leaves where the other comes"),
        pytest.param(walker(1, A, size=(6, 6)), walker(1, B, x=106, size=(6, 6)), id="small neighbours"),
    ],
)
def test_these_stay_apart(earlier, later):
    assert len(stitched((A, [earlier]), (B, [later])).tracks) == 2


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        pytest.param(walker(1, [39]), walker(2, range(39, 70)), id="it comes on the last frame"),
        pytest.param(walker(1, range(37, 40)), walker(2, range(32, 70)), id="one saw it sooner"),
        pytest.param(walker(1, A, size=(6, 6)), walker(2, B, x=102, y=52, size=(6, 6)), id="small and shaky"),
    ],
)
def test_these_are_joined(earlier, later):
    assert joined(earlier, later).path.frames.tolist() == sorted({*earlier.path.frames, *later.path.frames})


def test_segments_that_share_no_frame_meet_at_a_cut():
    result = stitched((A, [walker(1, A)]), (range(40, 70), [walker(1, range(40, 70))]))
    assert (spans(result), result.header.gaps) == ([(0, 39), (40, 69)], ())


def test_a_missing_segment_is_a_stated_gap():
    result = stitched((A, [walker(1, A)]), (range(60, 100), [walker(1, range(60, 100))]))
    assert spans(result) == [(0, 39), (60, 99)]
    assert [(gap.first, gap.last) for gap in result.header.gaps] == [(40, 59)]


def test_an_attribute_ends_with_the_segment_that_set_it():
    track = joined(walker(1, A, attributes={"walking": ((5, True),)}, occluded=((20, True),)), walker(1, B))
    assert track.attributes == {"walking": ((5, True), (40, None))}
    assert track.occluded == ((20, True), (40, None))


def test_an_attribute_does_not_reach_back():
    track = joined(walker(1, A), walker(1, B, attributes={"walking": ((30, True),)}))
    assert track.attributes == {"walking": ((30, True),)}


def test_where_two_disagree_each_has_the_half_that_is_nearer():
    earlier = walker(
        1, A, attributes={"walking": ((0, True),)}, keys=keys(dict.fromkeys([31, 38], (0, 0, 1, 1)))
    )
    later = walker(
        1, B, attributes={"walking": ((30, False),)}, keys=keys(dict.fromkeys([31, 33, 38], (0, 0, 2, 2)))
    )
    track = joined(earlier, later)
    assert track.attributes == {"walking": ((0, True), (35, False))}
    assert track.keys == keys({31: (0, 0, 1, 1), 33: (0, 0, 2, 2), 38: (0, 0, 2, 2)})


def test_a_key_frame_while_outside_does_not_make_a_track_visible():
    placed = keys(dict.fromkeys([2, 10], (0, 0, 1, 1)))
    track = joined(walker(1, [*range(10, 20), *range(25, 40)], keys=placed), walker(1, range(30, 50)))
    assert track.geometry().visible_spans(70) == [range(10, 20), range(25, 50)]


def test_frames_outside_the_named_range_are_refused():
    with pytest.raises(BadInput, match="track 1 has a box on frame 0, outside 30-69"):
        stitched((B, [walker(1, A)]))


@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 30))
def test_any_cutting_with_shuffled_ids_and_jitter_comes_back_whole(seed, step, shared):
    """Overlaps may be three deep, and the last segments may lie inside the one before."""
    random = np.random.default_rng(seed)
    lives = np.sort(random.integers(0, 90, (6, 2)))
    truth = [
        walker(1, range(first, last + 1), y=100 * row, speed=3, attributes={"on": ((first + 7, True),)})
        for row, (first, last) in enumerate(lives.tolist())
    ]
    segments = []
    for start in random.permutation(range(0, 90, step)).tolist():
        frames = range(start, min(start + step + shared, 90))
        tracks = [
            replace(t, id=i, path=t.path.within(frames))
            for i, t in zip(random.permutation(6), truth, strict=True)
        ]
        for place, track in enumerate(tracks):
            rows = track.path.xyxy + random.uniform(-3, 3, (len(track.path), 4))
            tracks[place] = replace(track, path=replace(track.path, xyxy=rows.astype(np.float32)))
        segments.append((frames, [track for track in tracks if len(track.path)]))

    result = sorted(stitched(*segments).tracks, key=lambda track: track.path.xyxy[0, 1])
    assert sorted(track.id for track in result) == [1, 2, 3, 4, 5, 6]
    for track, true in zip(result, truth, strict=True):
        assert track.path.frames.tolist() == true.path.frames.tolist()
        assert np.abs(track.path.xyxy - true.path.xyxy).max() <= 3.001
        assert track.outside == ((true.first_frame, False), (true.last_frame + 1, True))
        said = [state_at(track.attributes.get("on", ()), frame) for frame in true.path.frames]
        assert said == [on or None for on in is_set(true.attributes["on"], true.path.frames)]


def test_the_command(tmp_path):
    (tmp_path / "a:b.txt").write_text("1,4,0,0,20,20\n2,4,0,0,20,20\n")
    (tmp_path / "b.txt").write_text("2,9,2,0,20,20\n3,9,2,0,20,20\n")
    (tmp_path / "empty.txt").touch()
    files = [f"{tmp_path}/{name}" for name in ("b.txt:1-2", "empty.txt:6-9", "a:b.txt:0-1")]
    result = CliRunner().invoke(app, ["stitch", *files, "-o", str(tmp_path / "out.txt")])
    assert (tmp_path / "out.txt").read_text().splitlines() == [
        f"{frame + 1},1,{frame}.00,0.00,20.00,20.00,1,1,1" for frame in range(3)
    ]
    assert result.stderr.splitlines() == [
        f"keytrack: {tmp_path}/empty.txt: it has no boxes",
        "keytrack: frames 3 to 5 are not annotated: no file covers them",
    ]


@pytest.mark.parametrize(("argument", "cause"), [("a.txt", "expected FILE:FIRST-LAST"), ("a:9-3", "before")])
def test_the_command_refuses_a_bad_range(argument, cause):
    with pytest.raises(BadInput, match=cause):
        CliRunner().invoke(app, ["stitch", argument, "-o", "out.txt"], catch_exceptions=False)
