"""With the backbone's real weights."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from keytrack import formats
from keytrack.domain.annotations import IGNORED, Annotations, FileLabel, Header
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.detections import Detections
from keytrack.domain.matching import iou
from keytrack.errors import BadInput
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.reader import open_source

pytestmark = pytest.mark.usefixtures("pytorch")
SIZE, FRAMES, TAUGHT = (480, 272), 48, 24


def moving(number, label, left, top, side, speed):
    frames = np.arange(FRAMES)
    boxes = np.array([left, top, left + side, top + side]) + frames[:, None] * [speed, 0, speed, 0]
    return FileTrack(number, label, Boxes.certain(frames, boxes.astype(np.float32)))


TRACKS = [
    moving(1, "wheel", 20, 110, 150, 4),
    moving(2, "ball", 420, 20, 24, -3),
    moving(3, "ball", 40, 66, 28, 3),
]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    ground = cv2.resize(np.random.default_rng(0).integers(60, 160, (17, 30, 3), np.uint8), SIZE)
    pictures = np.repeat(ground[None], FRAMES, 0)
    for track in TRACKS:
        for picture, (left, top, right, _) in zip(
            pictures, track.path.xyxy.astype(int).tolist(), strict=True
        ):
            radius = (right - left) // 2
            colours = [(20, 20, 20), (230, 230, 230)] if track.label == "wheel" else [(30, 60, 240)]
            for ring, colour in enumerate(colours, 1):
                cv2.circle(picture, (left + radius, top + radius), radius // ring, colour, -1)
    path = tmp_path_factory.mktemp("discs") / "video.mp4"
    write_video(path, pictures)
    return path


@pytest.fixture
def example(video):
    from keytrack_tracker.proposals.models.learned import Example

    return Example(lambda: open_source(video), SIZE, TRACKS, range(TAUGHT))


def test_the_command_learns_two_labels_of_very_different_sizes(video, propose, tmp_path, monkeypatch):
    monkeypatch.setattr("keytrack_tracker.proposals.models.learned.training._STEPS", 100)
    taught, out = tmp_path / "taught.txt", tmp_path / "out.txt"
    tracks = [replace(track, path=track.path[:TAUGHT]) for track in TRACKS]
    header = Header((FileLabel("wheel"), FileLabel("ball")))
    formats.write(Annotations(header, tracks), taught, formats.format_named("mot"))
    assert propose(video, "--learn-from", taught, "-o", out)[0] == 0
    found = sorted(formats.read(out)[0].tracks, key=lambda track: track.path.xyxy[0, 1])
    assert [(track.label, len(track.path)) for track in found] == [(label, FRAMES) for label in "221"]
    for track, truth in zip(found, [*TRACKS[1:], TRACKS[0]], strict=True):
        assert iou(track.path.xyxy, truth.path.xyxy)[TAUGHT:].mean() > 0.7


def test_learning_is_seeded_and_a_stored_detector_finds_the_same(example, monkeypatch):
    from keytrack_tracker.proposals.models.learned import LearnedDetector, learn

    done = []
    detector, again = (learn([example], ["ball"], done.append, 0.02) for _ in range(2))
    blob = detector.to_bytes()
    assert blob == again.to_bytes()
    assert len(blob) < 7e6
    assert done[-1] == pytest.approx(1)
    monkeypatch.setattr("keytrack_tracker.proposals.models.learned.detector._LEAST_SCORE", 0)
    ours = Detections.joined(list(detector.detect(example.open())))
    stored = Detections.joined(list(LearnedDetector.from_bytes(blob).detect(example.open(), (960, 544))))
    assert (stored.labels, stored.frames[0], stored.frames[-1]) == (("ball",), 0, FRAMES - 1)
    assert np.array_equal(stored.xyxy, 2 * ours.xyxy)
    for damaged in (blob[:-1], blob.replace(b'"version":1', b'"version":9')):
        with pytest.raises(BadInput, match="damaged, or is from a newer"):
            LearnedDetector.from_bytes(damaged)


def test_the_sample_is_bounded_and_begins_with_every_label(example):
    from keytrack_tracker.proposals.models.learned.examples import MOST_EXAMPLES, MOST_FRAMES, choose_frames

    examples = [replace(example, tracks=TRACKS[1:], frames=range(FRAMES))] * 500
    examples[137] = replace(example, tracks=[replace(TRACKS[0], path=TRACKS[0].path[7:8])])
    chosen = choose_frames(examples, ["ball", "wheel"])
    assert len(chosen) == MOST_FRAMES
    assert len({choice.example for choice in chosen}) == MOST_EXAMPLES
    assert (137, 7) in [choice[:2] for choice in chosen[:2]]


def test_ignored_boxes_and_regions_are_neither_objects_nor_background(example):
    from keytrack_tracker.proposals.models.learned.examples import choose_frames
    from keytrack_tracker.proposals.models.learned.mosaics import TILES, Tile
    from keytrack_tracker.proposals.models.learned.targets import assemble

    ignored = replace(moving(2, "ball", 96, 0, 48, 0), attributes={IGNORED: ((0, True),)})
    tracks = [moving(1, "ball", 0, 0, 48, 0), ignored, moving(3, "ball", 0, 96, 48, 0)]
    example = replace(example, tracks=tracks, ignore_regions=[(0, 96, 80, 160)])
    truth = choose_frames([example], ["ball"])[0].truth
    boxes = truth.xyxy * (SIZE * 2)
    mosaic = assemble([Tile(np.uint8(0), boxes, boxes, truth.classes)] * TILES**2, 1)
    left_out = np.zeros((20, 20), bool)
    left_out[:6, 12:18] = left_out[12:, :10] = True
    assert np.array_equal(mosaic.counted[:20, :20], ~left_out)
    assert mosaic.peaks[:20, :20].sum() == pytest.approx(mosaic.peaks[:6, :6].sum())
    assert mosaic.peaks.max() == pytest.approx(1)
    with pytest.raises(BadInput, match="no boxes"):
        choose_frames([replace(example, tracks=tracks[1:])], ["ball"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,1,10,10,40,40,0,1,1", "no boxes to learn from"),
        ("1,1,10,10,40,40,1,1,1\n99,1,10,10,40,40,1,1,1", "the video ends before"),
        ("1,1,900,10,40,40,1,1,1", "outside the 480x272 picture"),
    ],
)
def test_the_command_refuses_a_file_that_cannot_teach(video, propose, tmp_path, rows, cause):
    (tmp_path / "taught.txt").write_text(rows)
    status, notes = propose(video, "--learn-from", tmp_path / "taught.txt", "-o", tmp_path / "out.txt")
    assert status != 0
    assert cause in notes
