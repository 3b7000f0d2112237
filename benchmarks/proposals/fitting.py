"""Fits the linker's confidence on the scenes, and checks it on each scene with that scene left out.

    python -m benchmarks.proposals.fitting

It takes half a minute, and needs trackeval, as the scorer does.
"""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.report import shared_folder
from keytrack.domain.annotations import VideoMetadata
from keytrack.formats.detections import read_detections
from keytrack_tracker.proposals.linking import confidence, pipeline
from keytrack_tracker.proposals.linking.clips import picture_size, read_clips
from keytrack_tracker.proposals.linking.duplicates import without_duplicates
from keytrack_tracker.proposals.linking.geometry import corners
from keytrack_tracker.proposals.linking.observations import observe
from keytrack_tracker.proposals.linking.scores import Calibration
from keytrack_tracker.proposals.linking.selection import real_chances
from keytrack_tracker.video.reader import open_source

SCORER = runpy.run_path(str(shared_folder() / "score_scenes.py"))
BANDS = 0.4, 0.6, 0.8, 0.9


def examples(folder: Path) -> np.ndarray:
    """A row for each scored box that was not followed: its features, whether it is right, and its weight."""
    source = open_source(folder / "video.mp4")
    size = source.info.width, source.info.height
    clip = next(read_clips(source, picture_size(source, np.inf)))
    scale = np.tile(size / clip.size, 2).astype(np.float32)
    given = read_detections(folder / "det.txt", VideoMetadata("", *size, 0)).detections
    given = without_duplicates(replace(given, xyxy=given.xyxy / scale).within(range(len(clip.pictures))))
    rows = []
    for found in (given, given[given.frames % 5 == 0]):
        scene, seen = observe(clip, found)
        tracklets = pipeline.rated_tracklets(scene, seen, found.scores, Calibration())
        tracks, paths = pipeline.fill_frames(scene, pipeline.real_tracks(scene, tracklets))
        features = confidence.features(scene, tracks, paths, real_chances(scene, tracks))
        boxes = corners(paths.boxes[paths.visible]) * scale
        boxes[:, 2:] -= boxes[:, :2]
        scored, right = _judged(
            folder, np.column_stack([paths.visible.nonzero()[1] + 1, np.arange(len(boxes)), boxes])
        )
        judged = np.column_stack([features[scored], right, np.full(len(right), 100 / len(right))])
        rows.append(judged[paths.likeness[paths.visible][scored] == 1])
    return np.vstack(rows)


def _judged(folder: Path, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of MOT rows whose ids are their positions, those that are scored, and whether each is right."""
    truth, regions = (SCORER["read"](folder / name) for name in ("gt.txt", "ignore.txt"))
    scored, right = [], []
    for frame in np.unique(found[:, 0]):
        true, here, boxes = (rows[rows[:, 0] == frame] for rows in (truth, regions, found))
        boxes = SCORER["counted"](true, here, boxes)
        matches = SCORER["iou"](true[true[:, 6] != 0], boxes) >= 0.5
        rows, columns = linear_sum_assignment(matches, maximize=True)
        scored += boxes[:, 1].tolist()
        right += np.isin(range(len(boxes)), columns[matches[rows, columns]]).tolist()
    return np.array(scored, int), np.array(right)


def fit(parts: list[np.ndarray]) -> np.ndarray:
    rows = np.vstack(parts)
    return LogisticRegression(fit_intercept=False).fit(rows[:, :-2], rows[:, -2], rows[:, -1]).coef_[0]


scenes = [
    examples(det.parent) for det in sorted(shared_folder().glob("scenes/*/det.txt")) if det.stat().st_size
]
print("WEIGHTS =", tuple(fit(scenes).round(2).tolist()))
chances = np.concatenate(
    [expit(own[:, :-2] @ fit([each for each in scenes if each is not own])) for own in scenes]
)
*_, right, weights = np.vstack(scenes).T
for band in np.unique(bands := np.digitize(chances, BANDS)):
    said, were = (
        np.average(each[bands == band], weights=weights[bands == band]) for each in (chances, right)
    )
    share = weights[bands == band].sum() / weights.sum()
    print(f"{share:4.0%} of boxes: {said:.0%} confidence, {were:.0%} right")
