"""Tracking with no key frame ahead, and what is said when the object cannot be seen."""

import numpy as np
import pytest

from tests.tracking.scenes import boxes_at, film, follow, keyed, overlaps

T = np.arange(100)


def test_an_object_that_doubles_in_size_is_followed_onto_smaller_pictures(tmp_path):
    truth = boxes_at(80 + 1.5 * T, 120, 40 * 1.01**T, 40 * 1.008**T)
    path, _, absences = follow(film(tmp_path / "v.mp4", (1, truth)), keyed(truth, 0))
    assert overlaps(path, truth).min() > 0.7
    assert absences == []


@pytest.mark.parametrize("backward", [False, True])
def test_an_object_that_leaves_is_said_to_and_its_box_goes_with_it(tmp_path, backward):
    order = -1 if backward else 1
    truth = boxes_at(220 + 3 * T, 120)[::order]  # Half of it is out on step 33, and all on step 39.
    geometry = keyed(truth, 99, outside=[0, 1]) if backward else keyed(truth, 0)
    path, suggestions, [absence] = follow(film(tmp_path / "v.mp4", (1, truth)), geometry)

    assert absence.cause == "left"
    if backward:
        assert absence.first == 1 and 33 <= 99 - absence.last <= 39
    else:
        assert 33 <= absence.first <= 39 and absence.last is None
    gone = path[::order][40:99]
    assert gone.boxes[:, 0].min() >= 319.99 and gone.confidence.max() == 0
    assert suggestions[0].expected_change < 3


def test_an_object_that_leaves_and_comes_back_is_followed_again(tmp_path):
    truth = boxes_at(380 - 3 * abs(T - 45), 120)  # Half of it is out from frame 25 to 65.
    path, _, [absence] = follow(film(tmp_path / "v.mp4", (1, truth)), keyed(truth, 0))
    assert absence.cause == "left" and abs(absence.first - 25) <= 5 and abs(absence.last - 65) <= 5
    assert overlaps(path[72:], truth[72:]).min() > 0.6


def test_an_object_that_stays_half_in_the_picture_has_not_left(tmp_path):
    truth = boxes_at(np.minimum(250 + 2 * T, 316), 120, 48, 48)
    assert follow(film(tmp_path / "v.mp4", (1, truth)), keyed(truth, 0)).absences == []


def test_a_box_at_the_edge_grows_as_its_object_comes_in(tmp_path):
    truth = boxes_at(2 * T[:50], 120, 80, 40)
    shown = truth.clip(0)
    path = follow(film(tmp_path / "v.mp4", (1, truth)), keyed(shown, 0)).path
    assert overlaps(path, shown).min() > 0.6


@pytest.mark.parametrize("marked", [False, True])
def test_a_hidden_object_is_said_to_be_unless_a_person_has_marked_it(tmp_path, marked):
    truth, wall = (
        boxes_at(30 + 2.4 * T, 120),
        boxes_at(130 + 0 * T, 120, 70, 200),
    )  # wholly hidden on 34 to 49
    video = film(tmp_path / "v.mp4", (1, truth), (2, wall))
    path, _, absences = follow(video, keyed(truth, 0, occluded=[25, 59] if marked else []))

    assert overlaps(path, truth).min() > 0.4 and overlaps(path[64:], truth[64:]).min() > 0.7
    assert [each.cause for each in absences] == ([] if marked else ["hidden"])
    assert all(abs(each.first - 34) <= 5 and abs(each.last - 49) <= 5 for each in absences)
