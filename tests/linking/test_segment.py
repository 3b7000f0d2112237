from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from keytrack.domain.detections import Detections
from keytrack.domain.matching import iou
from keytrack.domain.paths import Origin
from keytrack_tracker.proposals.linking import clips, segment
from keytrack_tracker.proposals.linking.segment import link_segment
from keytrack_tracker.video.proxy import Proxy
from tests.linking.scenes import crossing, darting, detect, film, shares_right
from tests.tracking.scenes import boxes_at

FRAMES = 100
TRUTH = crossing(FRAMES)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Proxy(film(tmp_path_factory.mktemp("linking") / "crossing.mp4", TRUTH))


def assert_matches(proposal, truth, least=0.95):
    assert len(proposal.tracks) == len(truth)
    assert min(shares_right(proposal, truth)) >= least


@pytest.mark.parametrize("every", [1, 5])
def test_each_object_becomes_one_track_and_false_boxes_none(video, every):
    found = detect(TRUTH, every=every)
    proposal = link_segment(video, found)

    assert_matches(proposal, TRUTH)
    assert not proposal.questions
    for track in proposal.tracks:
        assert set(np.flatnonzero(track.path.origin == Origin.DETECTED)) <= set(found.frames)
        assert set(track.path.origin[track.path.visible]) == {Origin.DETECTED, Origin.TRACKED}
        assert 0.8 < np.nanmean(track.path.confidence) < 1
    rated = proposal.detections
    is_true = np.max([iou(rated.xyxy, boxes[rated.frames]) for boxes in TRUTH], axis=0) > 0.5
    assert rated.scores[is_true].mean() > 0.8 > 0.3 > rated.scores[~is_true].mean()


def test_the_scale_of_the_scores_changes_nothing(video):
    found = detect(TRUTH)
    first, *others = (
        np.array([track.path.boxes for track in link_segment(video, replace(found, scores=scores)).tracks])
        for scores in (found.scores, 100 * found.scores, logit(found.scores))
    )
    for boxes in others:
        np.testing.assert_allclose(boxes, first, atol=0.01)


@pytest.mark.parametrize("false", [0, 1, 20])
def test_it_needs_no_threshold_and_no_scores(video, false):
    found = detect(TRUTH, false=false)
    assert_matches(link_segment(video, found), TRUTH)
    if false < 20:
        assert_matches(link_segment(video, replace(found, scores=np.ones_like(found.scores))), TRUTH)


def test_boxes_are_in_the_pixels_of_the_source(video):
    found, scale = detect(TRUTH), np.array([3, 2, 3, 2], np.float32)
    proposal = link_segment(video, replace(found, xyxy=found.xyxy * scale), (960, 480))
    assert_matches(proposal, TRUTH * scale)


def test_labels_are_settled_and_ids_are_mended(video):
    found = detect(TRUTH, false=0)
    objects = np.argmax([iou(found.xyxy, boxes[found.frames]) for boxes in TRUTH], axis=0)
    flickers = np.random.default_rng(0).random(len(found)) < 0.25
    ids = np.where(found.frames < 50, objects, np.array([1, 0, 7, 3])[objects])
    proposal = link_segment(
        video, replace(found, labels=("cat", "dog"), classes=(objects + flickers) % 2, ids=ids)
    )

    assert_matches(proposal, TRUTH)
    from_the_top = sorted(proposal.tracks, key=lambda track: track.path.boxes[50, 1])
    assert [track.label for track in from_the_top] == ["cat", "dog", "cat", "dog"]


def test_objects_are_followed_over_frames_that_the_detector_passed_over(video):
    assert_matches(link_segment(video, detect(TRUTH).within(range(40, 60))), TRUTH, 0.8)


def test_darting_look_alikes_under_a_shaking_camera(tmp_path):
    shake = np.random.default_rng(0).normal(0, 3, (FRAMES, 2))
    truth = darting(FRAMES, 5) + np.tile(shake, 2)
    file = film(tmp_path / "v.mp4", truth, looks=[1] * 5, shake=shake)
    proposal = link_segment(Proxy(file), detect(truth, every=3))

    assert np.mean(shares_right(proposal, truth)) > 0.85
    assert len(proposal.tracks) - sum(question.kind == "join" for question in proposal.questions) == 5


@pytest.mark.parametrize("alike", [False, True])
def test_two_that_meet_and_turn_back_are_told_apart_by_looks_or_else_asked_about(tmp_path, alike):
    apart = 1.2 * np.maximum(abs(np.arange(FRAMES) - 50) - 8, 0)
    truth = np.array([boxes_at(160 - apart, 120), boxes_at(160 + apart, 120)])
    found = detect(np.vstack([truth, TRUTH[[0, 3]]]), false=0)
    file = film(tmp_path / "v.mp4", np.vstack([truth, TRUTH[[0, 3]]]), looks=[1] * 4 if alike else None)
    proposal = link_segment(Proxy(file), found)

    if alike:
        first, last = proposal.questions[0].frames
        assert proposal.questions[0].kind in ("swap", "split", "join") and first < 50 < last
    else:
        assert min(shares_right(proposal, truth)) > 0.8


def test_a_false_box_that_never_moves_is_dropped_for_its_low_score(video):
    frames = np.arange(FRAMES)
    still = Detections.of(["animal"], frames, np.tile([5, 205, 35, 235], (FRAMES, 1)), 0.2 + frames % 7 / 100)
    assert_matches(link_segment(video, Detections.joined([detect(TRUTH), still])), TRUTH)


def test_a_hidden_object_keeps_its_track_and_has_no_box_meanwhile(tmp_path):
    t = np.arange(FRAMES)
    truth = np.array([boxes_at(40 + 2.3 * t, 60), boxes_at(280 - 2 * t, 120), boxes_at(60 + t, 190)])
    truth[0, 30:70] = np.nan
    proposal = link_segment(Proxy(film(tmp_path / "v.mp4", truth)), detect(truth))

    assert_matches(proposal, truth)
    assert sum(track.path.visible[35:65].any() for track in proposal.tracks) == 2


def test_no_track_crosses_a_cut(tmp_path):
    file = film(tmp_path / "v.mp4", TRUTH[:2], backgrounds=[0] * 50 + [1] * 50)
    proposal = link_segment(Proxy(file), detect(TRUTH[:2]))

    spans = [np.flatnonzero(track.path.visible)[[0, -1]].tolist() for track in proposal.tracks]
    assert sorted(spans) == [[0, 49], [0, 49], [50, 99], [50, 99]]
    assert not proposal.questions


def test_tracks_go_on_from_clip_to_clip(video, monkeypatch):
    found = detect(TRUTH)
    whole = link_segment(video, found)
    monkeypatch.setattr(clips, "CLIP_FRAMES", 35)
    proposal = link_segment(video, found)

    assert_matches(proposal, TRUTH)
    np.testing.assert_array_equal(proposal.detections.xyxy, whole.detections.xyxy)


def test_false_boxes_stay_false_in_a_clip_that_has_no_true_ones(video, monkeypatch):
    monkeypatch.setattr(clips, "CLIP_FRAMES", 35)
    frames = np.arange(50, FRAMES)
    still = Detections.of(["animal"], frames, np.tile([5, 205, 35, 235], (50, 1)), 0.1 + frames % 7 / 100)
    proposal = link_segment(video, Detections.joined([detect(TRUTH).within(range(30)), still]))
    assert len(proposal.tracks) == len(TRUTH)


def test_of_too_many_tracks_the_longest_are_kept(video, monkeypatch):
    monkeypatch.setattr(segment, "MOST_TRACKS", 3)
    found = detect(TRUTH, false=0)
    proposal = link_segment(video, found[(found.xyxy[:, 1] > 50) | (found.frames < 15)])
    assert_matches(proposal, TRUTH[1:])


@pytest.mark.parametrize("seed", range(12))
def test_any_boxes_give_a_valid_proposal(video, seed):
    random = np.random.default_rng(seed)
    count = [0, 1, 2, 5, 40, 300][seed % 6]
    near = random.choice(
        [-50, 0, 100, 101, 102, 319, 1e6, np.nan], (count, 2), p=[0.05] * 2 + [0.25] * 3 + [0.05] * 3
    )
    sizes = random.choice([0, 0.02, 30, 31, 400, np.inf], (count, 2), p=[0.05, 0.05, 0.4, 0.4, 0.05, 0.05])
    frames = random.integers([3, FRAMES + 10][seed // 6], size=count)
    scores = random.choice([-np.inf, 0, 1, 2, np.nan], count)
    proposal = link_segment(
        video, Detections.of(["a", "b"], frames, np.hstack([near, near + sizes]), scores, frames % 2)
    )

    assert ((proposal.detections.scores >= 0) & (proposal.detections.scores <= 1)).all()
    for _, _, path in proposal.tracks:
        boxes = path.boxes[path.visible]
        assert len(path) == FRAMES and len(boxes) and (boxes[:, 2:] > boxes[:, :2]).all()
        assert np.isnan(path.boxes[~path.visible]).all() and ((path.origin > 0) == path.visible).all()
