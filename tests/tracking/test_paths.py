import numpy as np
import pytest

from keytrack.domain.paths import straight_path
from keytrack.errors import BadInput
from keytrack_tracker.tracking.engine import frames as frame_reading
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.reader import open_source
from tests.support.paths import assert_same_path, rows_of
from tests.tracking.scenes import boxes_at, film, follow, keyed, overlaps, weave

TRUTH = weave(150)
T = np.arange(60)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("paths") / "weave.mp4", (1, TRUTH))


@pytest.mark.parametrize("method", ["auto", "paper", "paper-hog4", "paper-hog8", "paper-colour"])
def test_a_path_follows_a_curve_and_passes_through_its_key_frames(video, method):
    geometry = keyed(TRUTH, 0, 30, 60, outside=[61])
    path = follow(video, geometry, method=method).path[:61]

    assert np.median(overlaps(straight_path(geometry, 61), TRUTH[:61])) < 0.1
    assert np.mean(overlaps(path, TRUTH[:61]) > 0.5) > (0.99 if method == "auto" else 0.8)
    np.testing.assert_array_equal(path.boxes[::30], TRUTH[:61:30].astype(np.float32))
    assert np.flatnonzero(path.placed).tolist() == [0, 30, 60]
    assert path.confidence.min() >= 0


def test_one_key_frame_is_followed_both_ways_through_its_visible_span(video):
    path = follow(video, keyed(TRUTH, 70, outside=[0, 5, 140])).path
    assert np.flatnonzero(path.visible).tolist() == list(range(5, 140))
    assert overlaps(path[5:140], TRUTH[5:140]).min() > 0.6


def test_a_span_without_a_key_frame_holds_still_and_asks_for_one(video):
    path, suggestions, _ = follow(video, keyed(TRUTH, 0, 20, outside=[21, 100, 130]))
    assert (path.boxes[100:130] == TRUTH[20].astype(np.float32)).all()
    assert (suggestions[0].frame, suggestions[0].expected_change) == (100, 30)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_path_depends_neither_on_threads_nor_on_other_tracks(video, method):
    geometry = keyed(TRUTH, 0, 20, 45, outside=[60])
    alone = follow(video, geometry, method=method, threads=1)
    others = [TrackRequest(keyed(TRUTH + 30, 0, 12, 40), 7, 50), TrackRequest(geometry, 0, 150)]
    together = track_video(open_source(video), others, method, threads=4).tracks[1]
    assert_same_path(alone.path, together.path)
    assert alone.suggestions == together.suggestions


def test_size_and_shape_are_followed(tmp_path):
    swell = np.sin(np.pi * T / 59)
    truth = boxes_at(100 + 2 * T, 120, 40 + 36 * swell, 40 + 20 * swell)
    assert overlaps(follow(film(tmp_path / "v.mp4", (1, truth)), keyed(truth, 0, 59)).path, truth).min() > 0.7


def test_an_object_is_carried_behind_one_that_crosses_it(tmp_path):
    truth, crossing = boxes_at(140 + T / 2, 120, 30, 60), boxes_at(260 - 3.5 * T, 120, 60, 90)
    video = film(tmp_path / "v.mp4", (1, truth), (2, crossing))
    assert overlaps(follow(video, keyed(truth, 0, 59)).path, truth).min() > 0.7


def test_key_frames_in_a_row_hold_a_hidden_object_to_their_line(tmp_path):
    t = np.arange(121)
    truth, gone = boxes_at(100 + t / 2, 120), ((t > 41) & (t < 79))[:, None]
    walls = np.where(gone, boxes_at(130 + 0 * t, 120, 200, 160), np.nan)
    video = film(tmp_path / "v.mp4", (1, truth), (2, walls))
    assert overlaps(follow(video, keyed(truth, 0, 40, 80, 120)).path, truth).min() > 0.7


def test_frames_marked_occluded_are_not_believed(tmp_path):
    truth = boxes_at(100 + 2 * T, 120)
    twin = boxes_at(100 + 2 * T, 120 + 30 * np.sin(np.pi * np.clip(T - 15, 0, 30) / 30))
    video = film(tmp_path / "v.mp4", (1, twin))
    assert overlaps(follow(video, keyed(truth, 0, 59)).path, truth)[30] < 0.2
    assert overlaps(follow(video, keyed(truth, 0, 59, occluded=[15, 45])).path, truth).min() > 0.8


@pytest.mark.parametrize(
    ("truth", "grey"),
    [
        (boxes_at(100 + T, 120 + 12 * np.sin(T / 9), 6, 6), False),
        (boxes_at(160 + 20 * np.sin(T / 9), 120, 330, 250), False),
        (boxes_at(5, 120 + 60 * np.sin(T / 9), 60, 50), False),
        (boxes_at(160, 120 + 30 * np.sin(T / 9), 200, 8), False),
        (weave(60), True),
    ],
    ids=["6 pixels", "fills the frame", "over the edge", "thin", "grey"],
)
def test_awkward_objects(tmp_path, truth, grey):
    path = follow(film(tmp_path / "v.mp4", (1, truth), grey=grey), keyed(truth, 0, 30, 59)).path
    assert np.mean(overlaps(path, truth) > 0.5) > 0.9


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(
    "box", [(5, 5, 5.01, 5.01), (-1e6, -1e6, 1e6, 1e6), (9e5, 9e5, 9e5 + 9, 9e5 + 9), (-90, -9, -50, 900)]
)
def test_absurd_boxes_give_boxes(video, box, method):
    boxes = np.array([TRUTH[0], *[box] * 12])
    for keys in ((0, 8), (4,)):
        path, suggestions, _ = follow(video, keyed(boxes, *keys, outside=[0, 1, 13]), method=method)
        assert np.isfinite(rows_of(path[1:13])).all() and (path.boxes[1:13, 2:] > path.boxes[1:13, :2]).all()
        assert all(np.isfinite(suggestion.expected_change) for suggestion in suggestions)


def test_adjacent_key_frames_and_the_shortest_gaps(video):
    path, suggestions, _ = follow(video, keyed(TRUTH, 0, 1, 2, 4, 7, outside=[9]))
    assert overlaps(path[:9], TRUTH[:9]).min() > 0.7
    assert sorted(suggestion.frame for suggestion in suggestions) in ([3, 5, 8], [3, 6, 8])


def test_a_gap_too_long_to_hold_is_tracked_in_chunks_with_one_decode(video, monkeypatch):
    monkeypatch.setattr(frame_reading, "PICTURE_BYTES", 50 * 320 * 240 * 3 // 2)
    source, starts = open_source(video), []
    frames = source.frames
    monkeypatch.setattr(source, "frames", lambda start, *rest: starts.append(start) or frames(start, *rest))
    wanted = [
        TrackRequest(keyed(TRUTH, 0, 149), 0, 150),
        TrackRequest(keyed(TRUTH[10:], 0, 40, 80, 120), 10, 140),
    ]

    long, short = track_video(source, wanted).tracks
    assert min(overlaps(long.path, TRUTH).min(), overlaps(short.path, TRUTH[10:]).min()) > 0.6
    assert len(long.suggestions) == 1
    assert starts == [0]


def test_going_backward_further_than_memory_holds(video, monkeypatch):
    monkeypatch.setattr(frame_reading, "PICTURE_BYTES", 50 * 320 * 240 * 3 // 2)
    [tracked] = track_video(
        open_source(video), [TrackRequest(keyed(TRUTH, 149, outside=[0, 1]), 0, 150)]
    ).tracks
    assert overlaps(tracked.path[1:], TRUTH[1:]).min() > 0.6


def test_pictures_too_large_are_shrunk_and_boxes_stay_in_source_pixels(video, monkeypatch):
    monkeypatch.setattr(frame_reading, "_LARGEST_AREA", 200 * 150)
    assert overlaps(follow(video, keyed(TRUTH, 0, 50, 100, 149)).path, TRUTH).min() > 0.6


@pytest.mark.parametrize("method", ["auto", "linear"])
@pytest.mark.parametrize("frames", [151, 2 * 10**9])
def test_a_frame_beyond_the_video_is_refused(video, method, frames):
    with pytest.raises(BadInput, match=f"frame {frames - 1}, but the video's frames are 0 to 149"):
        track_video(Proxy(video), [TrackRequest(keyed(TRUTH, 0), 0, frames)], method)
