"""Anchors, planted faults, scores and the choice of a detector."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keytrack.domain.detections import Detections
from keytrack.domain.editable import as_file_track
from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.matching import iou
from keytrack.domain.metrics import idf1
from keytrack.domain.paths import Origin, empty_path, straight_path
from keytrack.domain.planting import with_planted_faults
from keytrack.domain.proposals import Proposal, ProposedTrack, Question
from keytrack.domain.proposing import Candidate, best, is_time_to_learn
from keytrack.domain.scope import Scope
from tests.formats.samples import walker

FRAMES = 100


def proposal_of(*tracks, questions=()):
    """With a detection for each box."""
    paths = [track.path.as_path(range(FRAMES), track.keys.frames) for track in tracks]
    detections = Detections.joined(
        [Detections.of(["person"], t.path.frames, t.path.xyxy, 0.9) for t in tracks]
    )
    proposed = [ProposedTrack(str(t.id), t.label, path) for t, path in zip(tracks, paths, strict=True)]
    return Proposal(proposed, questions, detections).editable(rate=25)


@given(st.sets(st.integers(0, FRAMES - 1), min_size=1), st.booleans(), st.integers(0, 2**32))
@settings(max_examples=60)
def test_anchors_are_few_lie_on_the_path_and_make_just_its_frames_visible(frames, inverted, seed):
    frames = sorted(set(range(FRAMES)) - frames if inverted and len(frames) < FRAMES else frames)
    path, random = empty_path(FRAMES), np.random.default_rng(seed)
    path.boxes[frames] = random.uniform(0, 9, (len(frames), 4)) + np.array([0, 0, 20, 20])
    path.confidence[frames], path.origin[frames] = random.random(len(frames)), Origin.DETECTED
    ((track, kept),) = (
        Proposal([ProposedTrack("a", "person", path)], (), Detections.none()).editable(25).tracks.values()
    )

    assert np.array_equal(kept.boxes, path.boxes, equal_nan=True)
    assert np.array_equal(straight_path(track, FRAMES).visible, path.visible)
    assert all(
        key.anchor and np.array_equal(np.float32(key.box), path.boxes[key.frame]) for key in track.keys
    )
    spans = track.visible_spans(FRAMES)
    assert len(track.keys) <= sum(2 + len(span) // 25 for span in spans)
    for span in spans:
        inside = [key.frame for key in track.keys if key.frame in span]
        assert (inside[0], inside[-1]) == (span[0], span[-1]) and max(np.diff(inside), default=0) < 50
    assert not len(as_file_track(track, kept).keys) and not straight_path(track, FRAMES).placed.any()


@given(st.integers(1, 25), st.floats(0.05, 1), st.floats(0, 0.9), st.integers(0, 2**32))
@settings(max_examples=40)
def test_a_perfect_proposal_with_planted_faults_fails_and_nothing_points_to_them(count, right, wrong, seed):
    truth = [walker(n, range(n, FRAMES), x=100 * n) for n in range(count)]
    asked = [Question(kind="real", tracks=(str(n),), frames=(n,), chance=0.4, boxes=9) for n in range(count)]
    rules = GradeRules(right_frames=right, wrong_tracks=wrong)
    planted = with_planted_faults(
        proposal_of(*truth, questions=asked), truth, rules, Scope(), 25, Random(seed)
    )

    tracks = [as_file_track(*each, id=n) for n, each in enumerate(planted.tracks.values())]
    assert not grade(truth, tracks, rules, Scope()).passed
    assert len(planted.detections) == sum(len(track.path) for track in tracks)
    for question in planted.questions:
        assert planted.tracks[question.tracks[0]].path.visible[question.frames[0]]
    for track, path in planted.tracks.values():
        assert all(iou(np.array([key.box]), path.boxes[[key.frame]]) > 0.999 for key in track.keys)


def test_detections_are_stored_whole():
    found = Detections.of(
        ["person", "vélo"], [7, 2], [[1, 2, 3, 4], [5, 6, 7, 8]], [-0.5, 3], [1, 0], [4, -1]
    )
    read = Detections.from_bytes(found.to_bytes())
    assert read.labels == ("person", "vélo")
    rows = zip(read.frames, read.xyxy[:, 0], read.scores, read.classes, read.ids, strict=True)
    assert list(rows) == [(2, 5, 3, 0, -1), (7, 1, -0.5, 1, 4)]


@pytest.mark.parametrize(
    ("proposed", "score"),
    [
        ([walker(1, range(100), x=105)], 1),
        ([walker(1, range(60)), walker(2, range(60, 100))], 0.6),
        ([walker(1, range(100)), walker(2, range(100), x=400)], 2 / 3),
        ([walker(1, range(100), label="car")], 0),
        ([], 0),
    ],
    ids=["loose", "broken", "extra", "mislabelled", "nothing"],
)
def test_idf1(proposed, score):
    assert idf1([walker(1, range(100))], proposed) == pytest.approx(score)


@pytest.mark.parametrize(
    ("learned", "pretrained", "chosen"),
    [
        (None, None, "learned"),
        (None, 0.7, "pretrained"),
        (0.8, 0.7, "learned"),
        (0.1, None, "pretrained"),
        (0.1, 0.19, None),
    ],
)
def test_the_better_detector_is_used_if_it_helps(learned, pretrained, chosen):
    found = best([Candidate("a", "pretrained", pretrained), Candidate("b", "learned", learned)])
    assert (found and found.kind) == chosen


def test_learning_gets_rarer():
    times = [0]
    for finished in range(30):
        times += [finished] * is_time_to_learn(finished, times[-1])
    assert times[1:] == [1, 2, 3, 5, 8, 12, 18, 27]
