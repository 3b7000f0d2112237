"""Detections, other objects' boxes and anchors."""

import numpy as np
import pytest

from keytrack.domain.detections import Detections
from keytrack.domain.tracks import KeyFrame
from keytrack_tracker.tracking.arrays import as_planes
from keytrack_tracker.tracking.engine.clues import Clues
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.tracking.methods.auto.anchors import trusted
from keytrack_tracker.tracking.methods.base import Example
from keytrack_tracker.video.proxy import Proxy
from tests.tracking.scenes import boxes_at, film, keyed, overlaps, texture

T = np.arange(60)


def overlaps_with(video, truth, keys, *clues):
    wanted = [TrackRequest(keyed(truth, *keys), 0, len(truth), each) for each in clues]
    return [overlaps(tracked.path, truth) for tracked in track_video(Proxy(video), wanted).tracks]


@pytest.mark.parametrize(("keys", "gain"), [((0,), 0.15), ((0, 59), 0.08)])
def test_boxes_take_their_shape_from_detections(tmp_path, keys, gain):
    drawn = boxes_at(80 + 2 * T, 120)
    truth = boxes_at(80 + 2 * T, 120, 32 + 22 * np.sin(np.pi * T / 59) ** 2)  # The pixels do not show this.
    video = film(tmp_path / "v.mp4", (1, drawn))
    alone, helped = overlaps_with(video, truth, keys, None, Clues(Detections.of((), T, truth, 0.9)))
    assert helped[25:35].min() > alone[25:35].max() + gain


@pytest.mark.parametrize("bounce", [False, True], ids=["cross", "bounce"])
def test_of_two_look_alikes_it_follows_the_one_that_no_other_track_is_on(tmp_path, bounce):
    apart = 2.5 * (abs(T - 25) if bounce else 25 - T)
    ours, theirs = boxes_at(160 - apart, 120), boxes_at(160 + apart, 120)
    video = film(tmp_path / "v.mp4", (1, theirs), (1, ours))
    other, double = (Clues(others=Detections.of((), T, boxes, 1, ids=0)) for boxes in (theirs, ours))
    alone, helped, doubled = overlaps_with(video, ours, (0,), None, other, double)

    assert helped[40:].min() > 0.5
    np.testing.assert_array_equal(doubled, alone)


def test_a_chunk_is_cached_by_the_clues_on_its_own_frames():
    def of_chunk(moved):
        boxes = boxes_at(100 + (moved == T), 100)
        return Clues(Detections.of((), T, boxes, 1)).of_chunk(
            10, range(20), [KeyFrame(frame=0, box=(0, 0, 9, 9))]
        )

    assert of_chunk(9) == of_chunk(30) != of_chunk(29)


def test_a_file_gives_the_detections_of_a_label_with_scores_from_0_to_1():
    found = Detections.of(("car", "dog"), T[:4], boxes_at(T[:4], 0), [-3, 50, 7, 20], [0, 1, 0, 1])
    assert Clues.from_file(found, "dog").detections.scores.tolist() == [1, 0.5]
    assert Clues.from_file(found, "object").detections.scores.tolist() == [0.25, 1, 0.5, 0.75]


def test_an_anchor_is_learned_from_only_if_it_looks_like_what_a_person_boxed():
    def example(seed, anchor):
        picture = texture(0, 160, 160, 12, 100, 150)
        picture[64:96, 64:96] = texture(seed, 32, 32, 8)
        planes = as_planes(picture[..., 0], picture[::2, ::2, 1], picture[::2, ::2, 2])
        return Example(planes, np.array([80.0, 80, 32, 32]), anchor)

    unlike, placed, alike = example(2, True), example(1, False), example(1, True)
    assert [*map(id, trusted([unlike, placed, alike]))] == [id(placed), id(alike)]
    assert len(trusted([unlike, alike])) == 2
