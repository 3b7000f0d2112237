from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.boxes import Boxes
from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.scope import Scope
from tests.formats.samples import walker

ALL = range(100)
A, B = walker(1, ALL, x=0, speed=2), walker(2, ALL, x=200, speed=-2)


def graded(truth, candidate, scope=None, **rules):
    return grade(truth, candidate, GradeRules(**rules), scope or Scope())


def spliced(id, first, second, at):
    return replace(first, id=id, path=Boxes.joined([first.path[:at], second.path[at:]]))


def crowd(count):
    return [walker(n, ALL, x=100 * n) for n in range(count)]


@pytest.mark.parametrize(
    ("candidate", "failed", "said"),
    [
        pytest.param([A], (2,), "Track 2 (person, frames 0 to 99) is missing.", id="missing"),
        pytest.param([], (1, 2), "is missing", id="nothing"),
        pytest.param(
            [A, B, walker(9, range(2), y=400)], (), "track 9 (person, frames 0 to 1) is extra", id="extra"
        ),
        pytest.param([A, B, replace(A, id=9)], (), "is extra", id="twice"),
        pytest.param([spliced(7, A, B, 50), spliced(8, B, A, 50)], (1, 2), "follows it", id="swapped"),
        pytest.param(
            [replace(A, path=A.path[:60]), replace(A, id=9, path=A.path[60:]), B],
            (1,),
            "Track 9 follows it on 37",
            id="broken",
        ),
        pytest.param(
            [walker(1, ALL, x=0, speed=2, size=(60, 120)), B], (1,), "IoU under 0.5 on 94", id="loose"
        ),
        pytest.param([replace(A, label="car"), B], (1,), "labelled car", id="label"),
        pytest.param([walker(1, range(130), x=0, speed=2), B], (1,), "not there on 27", id="left behind"),
    ],
)
def test_each_kind_of_fault_fails_and_is_named_once(candidate, failed, said):
    result = graded([A, B], candidate)
    assert (result.passed, result.failed) == (False, failed)
    assert len(result.reasons) == max(len(failed), 1)
    assert said in result.reasons[0]
    assert result.score < 1


@pytest.mark.parametrize(("wrong", "passed"), [(10, True), (11, False)])
def test_nine_tenths_of_the_frames_must_be_right(wrong, passed):
    drawn = spliced(1, walker(1, ALL, y=500), A, wrong)
    assert graded([A], [drawn], grace_frames=0).passed == passed


@pytest.mark.parametrize(
    ("frames", "passed"),
    [(range(53, 62), True), (range(47, 68), True), (range(55, 65), False), (range(45, 65), False)],
)
def test_an_object_may_come_and_go_a_little_early_or_late(frames, passed):
    assert graded([walker(1, range(50, 65))], [walker(1, frames)]).passed == passed


def test_a_brief_object_is_not_forgiven_whole():
    assert graded([A, walker(2, range(4), y=300)], [A, walker(2, range(4), y=600)]).failed == (2,)


def test_a_box_must_go_while_its_object_is_hidden():
    hidden = walker(1, [*range(30), *range(70, 100)])
    assert graded([hidden], [hidden]).passed
    assert not graded([hidden], [walker(1, ALL)]).passed


@pytest.mark.parametrize(("tracks", "allowed"), [(9, 0), (10, 1), (19, 1), (30, 3)])
def test_a_tenth_of_the_tracks_rounded_down_may_be_wrong(tracks, allowed):
    truth = crowd(tracks)
    assert graded(truth, truth[allowed:]).passed
    assert not graded(truth, truth[allowed + 1 :]).passed


def test_many_pieces_are_more_than_one_fault():
    truth = crowd(10)
    pieces = [walker(20 + n, range(25 * n, 25 * n + 25), x=0) for n in range(4)]
    assert not graded(truth, truth[1:] + pieces).passed


def test_a_label_may_have_its_own_iou():
    truth, drawn = [walker(1, ALL, label="ball")], [walker(1, ALL, x=118, label="ball")]
    assert not graded(truth, drawn, label_iou={"person": 0.3}).passed
    assert graded(truth, drawn, label_iou={"ball": 0.3}).passed


def test_what_is_out_of_scope_is_neither_asked_for_nor_punished():
    scope = Scope(ignore_regions=((100, 0, 999, 999),), least_box=20)
    small = walker(3, ALL, y=300, x=0, size=(19, 19))
    flagged = walker(4, ALL, x=0, y=600, attributes={"ignored": ((0, True),)})
    truth = [A, small, flagged]
    barely_large = walker(3, ALL, y=300, x=0, size=(21, 21))
    for candidate in (truth, [replace(A, path=A.path[:41])], [A, barely_large, walker(8, ALL, x=500)]):
        assert graded(truth, candidate, scope).score == 1
    assert graded(truth, [small], scope).failed == (1,)


@given(st.lists(st.sets(st.integers(0, 60), min_size=1), max_size=6), st.randoms())
def test_the_truth_passes_in_any_order_under_any_ids(frames, random):
    truth = [walker(n, sorted(seen), x=3 * n) for n, seen in enumerate(frames)]
    candidate = [replace(track, id=50 - track.id) for track in random.sample(truth, len(truth))]
    result = graded(truth, candidate)
    assert (result.passed, result.reasons) == (True, ())
    assert np.isclose(result.score, 1)
