import cv2
import numpy as np
import pytest

from keytrack import formats
from keytrack.domain.timelines import is_set
from keytrack_tracker.demo.sample import write_sample
from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.video.reader import open_source


@pytest.fixture(scope="module")
def scene():
    return Scene(480, 360, frames=100)


def test_the_story(scene):
    truths = scene.truth()
    assert {truth.label for truth in truths} == set(scene.labels)
    visible = ~np.isnan([truth.boxes[:, 0] for truth in truths])
    assert not (visible[:, : scene.cut].any(axis=1) & visible[:, scene.cut :].any(axis=1)).any()
    entrances = (np.diff(visible.astype(int), prepend=0) == 1).sum(axis=1)
    assert sorted(entrances)[-2:] == [1, 2]
    assert any(truth.occluded.any() for truth in truths)


def test_the_bus_is_drawn_in_its_box(scene):
    [bus] = [truth for truth in scene.truth() if truth.label == "bus"]
    pictures = list(scene.pictures())
    assert (len(pictures), pictures[0].shape) == (100, (360, 480, 3))
    for frame in range(10, 50, 5):
        yellow = cv2.inRange(pictures[frame], (20, 130, 175), (60, 200, 255))
        left, top, right, bottom = np.rint(bus.boxes[frame]).astype(int)
        x, y, width, height = cv2.boundingRect(yellow[top - 3 : bottom + 3, left - 3 : right + 3])
        margins = (x - 3, y - 3, right - left - (x + width - 3), bottom - top - (y + height - 3))
        assert min(margins) >= -1 and max(margins) <= 7  # Its windscreen is not yellow.


def test_the_sample_files_hold_the_video_and_its_truth(scene, tmp_path):
    assert sum(1 for _ in open_source(write_sample(scene, tmp_path / "new")).frames()) == scene.frames
    annotations, _ = formats.read(tmp_path / "new/truth.json", None)
    for track, truth in zip(annotations.tracks, scene.truth(), strict=True):
        frames = np.flatnonzero(~np.isnan(truth.boxes[:, 0]))
        assert (track.id, track.label, list(track.path.frames)) == (truth.id, truth.label, list(frames))
        assert track.path.xyxy == pytest.approx(truth.boxes[frames], abs=0.01)
        assert list(is_set(track.occluded, frames)) == list(truth.occluded[frames])


def test_a_seed_gives_one_scene():
    first, again, other = (next(Scene(96, 54, frames=4, seed=seed).pictures()) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
