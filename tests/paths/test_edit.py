import numpy as np
import pytest

from keytrack_tracker.paths.cache import Cache
from keytrack_tracker.paths.edit import Caches, EditedTrack, EditTracker, SegmentVideo
from keytrack_tracker.paths.previous import PreviousPath
from keytrack_tracker.tracking import methods
from keytrack_tracker.video.proxy import Proxy
from tests.support.paths import assert_same_path
from tests.tracking.scenes import film, follow, keyed, overlaps, weave

TRUTH = weave(200)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("edit") / "proxy.mp4", (1, TRUTH))


@pytest.fixture
def tracked(monkeypatch):
    """The length of each gap that the method is given."""
    fill, lengths = methods.load(methods.DEFAULT), []
    monkeypatch.setattr(methods, "load", lambda _: lambda gap: lengths.append(len(gap)) or fill(gap))
    return lengths


@pytest.fixture
def decoded(monkeypatch):
    """The number of each frame that is decoded."""
    frames, numbers = Proxy.frames, []

    def counted(*arguments):
        for picture in frames(*arguments):
            numbers.append(picture.index)
            yield picture

    monkeypatch.setattr(Proxy, "frames", counted)
    return numbers


def edit(caches, video, geometry, old=None, cancelled=lambda: False):
    edited = EditedTrack(geometry, True, [PreviousPath(old.path, old.advice, True)] if old else [])
    proxy = Proxy(video)
    work = EditTracker(
        caches,
        SegmentVideo("segment", proxy, (proxy.info.width, proxy.info.height)),
        [edited],
        methods.DEFAULT,
    )
    return work.first(cancelled) + work.further(cancelled) + work.rest(cancelled)


def test_the_frames_after_a_first_key_frame_come_in_steps_and_do_not_move_later(video):
    first, further, whole = edit(Caches(100), video, keyed(TRUTH, 10))

    assert (first.complete, further.complete, whole.complete) == (False, False, True)
    for partial, end in ((first, 41), (further, 101)):
        assert np.flatnonzero(partial.path.visible).tolist() == list(range(10, end))
        assert_same_path(partial.path[:end], whole.path[:end])
    assert overlaps(whole.path[10:], TRUTH[10:]).min() > 0.6


def test_moving_a_key_frame_tracks_its_two_gaps_and_moves_no_other_box(video, tracked):
    caches, keys, moved = Caches(100), (0, 20, 41, 63, 86, 110, 135, 199), TRUTH.copy()
    moved[63] += 3
    before = edit(caches, video, keyed(TRUTH, *keys))[-1]
    tracked.clear()
    (after,) = edit(caches, video, keyed(moved, *keys), before)

    assert sorted(tracked) == [23, 24]
    assert_same_path(after.path[41:87], follow(video, keyed(moved, *keys)).path[41:87])
    assert_same_path(after.path[:42], before.path[:42])
    assert_same_path(after.path[86:], before.path[86:])
    assert len(after.advice) == 7


def test_occlusion_and_an_earlier_end_move_no_box(video, tracked):
    caches = Caches(100)
    before = edit(caches, video, keyed(TRUTH, 50, 80, 150, outside=[0, 5]))[-1]
    tracked.clear()
    shorter = keyed(TRUTH, 50, 80, 150, outside=[0, 10, 100, 120, 170], occluded=[20, 30, 75, 90])
    (after,) = edit(caches, video, shorter, before)

    visible = after.path.visible
    assert np.flatnonzero(visible).tolist() == [*range(10, 100), *range(120, 170)]
    assert_same_path(after.path[visible], before.path[visible])
    assert (tracked, after.complete) == ([], True)


def test_what_is_cached_changes_no_path(video):
    caches = Caches(100)
    for geometry in (
        keyed(TRUTH, 50),
        keyed(TRUTH, 50, 80),
        keyed(TRUTH, 50, 80, 150, outside=[0, 5, 170]),
        keyed(TRUTH, 50, 80, 150, outside=[0, 5, 170], occluded=[20, 30, 75, 90]),
        keyed(TRUTH, 50, 150, outside=[100, 120]),
        keyed(TRUTH, 50, 80),
    ):
        answer, scratch = edit(caches, video, geometry)[-1], follow(video, geometry)
        assert answer.complete
        assert_same_path(answer.path, scratch.path)
        assert answer.advice == [*scratch.suggestions, *scratch.absences]


@pytest.mark.parametrize("side", [20, 90, 170])
def test_a_correction_decodes_nothing_and_tracks_its_gaps_as_the_command_does(tmp_path, decoded, side):
    truth = np.add(weave(60, side), (300, 200, 300, 200))
    video, caches = film(tmp_path / "wide.mp4", (1, truth), size=(1000, 700)), Caches(100)
    before = edit(caches, video, keyed(truth, 0, 20, 40, 59))[-1]
    decoded.clear()
    moved = truth.copy()
    moved[20] += 2
    after = edit(caches, video, keyed(moved, 0, 20, 40, 59), before)[-1]

    assert decoded == []
    assert caches.crops.bytes < 60 * 1000 * 700 * 1.5 / 3
    assert overlaps(after.path, truth).min() > 0.6
    assert_same_path(after.path[:41], follow(video, keyed(moved, 0, 20, 40, 59)).path[:41])


def test_a_cancelled_edit_stops_and_its_work_is_kept(video, tracked):
    caches, geometry = Caches(100), keyed(TRUTH, 0)
    answers = edit(caches, video, geometry, cancelled=lambda: len(tracked) >= 2)
    assert [answer.complete for answer in answers] == [False, False]
    assert len(tracked) == 2

    assert edit(caches, video, geometry)[-1].complete
    assert len(tracked) == 7


def test_a_cache_forgets_the_least_recently_used_beyond_its_bytes():
    cache = Cache(10, len)
    cache["a"], cache["b"], cache["a"] = b"12", b"1234", b"1234"
    cache.get("b")
    cache["c"] = b"1234"
    assert [cache.get(key) for key in "abc"] == [None, b"1234", b"1234"]
    assert cache.bytes == 8
