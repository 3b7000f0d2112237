"""The sample as files: a video, its truth in keytrack's JSON, and a simulated detector's boxes."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Header, VideoMetadata
from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import outside_timeline, timeline_from_flags
from keytrack_tracker.demo.scene import Scene, Truth

DETECTIONS = "simulated-detections.csv"
_COLUMNS = "frame", "x_min", "y_min", "x_max", "y_max", "confidence", "class_name"
_FOUND_SHARE, _SIDE_ERROR = 0.9, 0.015


def write_sample(scene: Scene, folder: Path) -> Path:
    """Writes `video.mp4`, `truth.json` and `DETECTIONS`, and returns the first."""
    folder.mkdir(parents=True, exist_ok=True)
    video = folder / "video.mp4"
    scene.write(video)
    facts = VideoMetadata(video.name, scene.width, scene.height, scene.frames)
    header = Header(labels=tuple(map(FileLabel, scene.labels)), video=facts)
    annotations = Annotations(header, [_track(truth) for truth in scene.truth()])
    formats.write(annotations, folder / "truth.json", formats.format_named("json"))
    with (folder / DETECTIONS).open("w", newline="") as file:
        csv.writer(file).writerows([_COLUMNS, *sorted(_simulated_detections(annotations.tracks))])
    return video


def _simulated_detections(tracks: Sequence[FileTrack]) -> Iterator[tuple[object, ...]]:
    """True boxes on every other frame, a little off. Some are missed, and so is one track's end."""
    random = np.random.default_rng(0)
    for track in tracks:
        path = track.path[: len(track.path) * 2 // 3] if track is tracks[1] else track.path
        path = path[(path.frames % 2 == 0) & (random.random(len(path)) < _FOUND_SHARE)]
        sides = np.tile(path.xyxy[:, 2:] - path.xyxy[:, :2], 2)
        boxes = (path.xyxy + sides * random.normal(0, _SIDE_ERROR, sides.shape)).round(1)
        for frame, box in zip(path.frames.tolist(), boxes.tolist(), strict=True):
            yield frame, *box, round(random.uniform(0.7, 1), 2), track.label


def _track(truth: Truth) -> FileTrack:
    path = truth.visible_boxes()
    return FileTrack(
        truth.id,
        truth.label,
        path,
        outside=outside_timeline(path.frames, path.frames),
        occluded=timeline_from_flags(path.frames, truth.occluded[path.frames]),
    )
