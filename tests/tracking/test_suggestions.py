"""The cases of the active learning slides."""

import numpy as np
import pytest

from tests.tracking.scenes import boxes_at, film, follow, keyed, overlaps, weave

T = np.arange(80)
WORTH_ASKING = 2  # frames


@pytest.mark.parametrize("bounce", [False, True], ids=["cross", "bounce"])
def test_after_two_identical_objects_meet_it_asks_which_is_which(tmp_path, bounce):
    apart = 2.5 * (abs(T - 35) if bounce else 35 - T)
    ours, theirs = boxes_at(160 - apart, 120), boxes_at(160 + apart, 120)
    video = film(tmp_path / "v.mp4", (1, theirs), (1, ours))

    [best] = follow(video, keyed(ours, 0)).suggestions
    assert best.frame > 40 and best.expected_change > WORTH_ASKING

    path, suggestions, _ = follow(video, keyed(ours, 0, best.frame))
    assert overlaps(path, ours).min() > 0.5
    assert suggestions[0].expected_change < best.expected_change / 2


@pytest.mark.parametrize("keys", [(0,), (0, 109)])
@pytest.mark.parametrize("marked", [False, True])
def test_it_does_not_ask_while_the_object_is_hidden(tmp_path, keys, marked):
    t = np.arange(110)
    truth, wall = boxes_at(30 + 2.4 * t, 120 + 15 * np.sin(t / 20)), boxes_at(130 + 0 * t, 120, 80, 200)
    hidden = np.flatnonzero((truth[:, 0] >= wall[0, 0]) & (truth[:, 2] <= wall[0, 2]))
    video = film(tmp_path / "v.mp4", (1, truth), (2, wall))

    path, [best], _ = follow(
        video, keyed(truth, *keys, occluded=[hidden[0], hidden[-1] + 1] if marked else [])
    )
    assert best.frame not in hidden
    assert overlaps(path[75:], truth[75:]).min() > 0.5
    assert path.confidence[hidden].mean() < path.confidence[1:15].min()


@pytest.mark.parametrize("keys", [(0,), (0, 299)])
def test_a_still_object_needs_nothing(tmp_path, keys):
    truth = boxes_at(np.full(300, 150), 100)
    path, [best], _ = follow(film(tmp_path / "v.mp4", (1, truth)), keyed(truth, *keys))
    assert best.expected_change < 1
    assert overlaps(path, truth).min() > 0.9


def test_the_gap_in_which_the_object_changes_its_looks_comes_first(tmp_path):
    truth = weave(121)
    changed = (np.arange(121) > 50) & (np.arange(121) < 72)
    usual, other = (np.where(mask[:, None], truth, np.nan) for mask in (~changed, changed))
    first, *rest = follow(
        film(tmp_path / "v.mp4", (1, usual), (5, other)), keyed(truth, 0, 40, 80, 120)
    ).suggestions
    assert 40 < first.frame < 80 and first.expected_change > WORTH_ASKING
    assert [suggestion.expected_change < 1 for suggestion in rest] == [True, True]
