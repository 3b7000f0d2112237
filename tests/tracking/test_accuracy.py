"""The default method's scores on drawn scenes, against the committed ones in accuracy.json.

After a change that improves them, write the new ones: `python -m tests.tracking.test_accuracy`.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.video.proxy import Proxy
from tests.tracking.scenes import boxes_at, film, keyed, overlaps, weave

COMMITTED = Path(__file__).with_name("accuracy.json")
# Another processor's vector instructions, or x264 on more threads, may move a score a little.
IOU_SLACK, BRIER_SLACK = 0.01, 0.005
T = np.arange(91)


def sample(file):
    """The demo video: vehicles that turn and pass under bridges and trees, with a panning camera."""
    scene = Scene(480, 270, frames=250)
    scene.write(file)
    runs = [run for truth in scene.truth() for run in truth.visible_boxes().runs()]
    return [(int(run.frames[0]), run.xyxy.astype(float)) for run in runs if len(run) > 20]


def shapes(file):
    """Objects that cross: one weaves, one changes its size and shape, and one is small."""
    swell = np.sin(np.pi * T / 45) ** 2
    truths = [
        weave(len(T)),
        boxes_at(60 + 2 * T, 70, 36 + 30 * swell, 40 + 14 * swell),
        boxes_at(280 - 2.5 * T, 190 + 20 * np.sin(T / 7), 12, 12),
    ]
    film(file, *enumerate(truths, start=1))
    return [(0, truth) for truth in truths]


SCENES = {"sample": sample, "shapes": shapes}
KEYS = {
    "a key frame every 45": lambda frames: sorted({*range(0, frames, 45), frames - 1}),
    "only the first frame": lambda frames: [0],
}


def score(scene, folder):
    """For each choice of key frames: the mean IoU, and the Brier score of the confidence, on other frames."""
    truths, scores = SCENES[scene](folder / "scene.mp4"), {}
    for name, choose in KEYS.items():
        requests = [TrackRequest(keyed(truth, *choose(len(truth))), at, len(truth)) for at, truth in truths]
        paths = [tracked.path for tracked in track_video(Proxy(folder / "scene.mp4"), requests).tracks]
        pairs = zip(paths, truths, strict=True)
        iou = np.concatenate([overlaps(path, truth)[~path.placed] for path, (_, truth) in pairs])
        confidence = np.concatenate([path.confidence[~path.placed] for path in paths])
        brier = np.mean((confidence - (iou >= 0.5)) ** 2)
        scores[name] = {"iou": round(float(iou.mean()), 4), "brier": round(float(brier), 4)}
    return scores


@pytest.mark.parametrize("scene", SCENES)
def test_the_tracker_is_no_worse_than_its_committed_score(scene, tmp_path):
    committed, measured = json.loads(COMMITTED.read_text())[scene], score(scene, tmp_path)
    for keys in KEYS:
        assert measured[keys]["iou"] >= committed[keys]["iou"] - IOU_SLACK, measured
        assert measured[keys]["brier"] <= committed[keys]["brier"] + BRIER_SLACK, measured


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        COMMITTED.write_text(
            json.dumps({name: score(name, Path(temporary)) for name in SCENES}, indent=2) + "\n"
        )
