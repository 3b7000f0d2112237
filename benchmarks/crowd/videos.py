"""The videos and their ground truth."""

from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.report import shared_folder
from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Header
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.metrics import identity_matches
from keytrack.domain.timelines import is_set, timeline_from_flags
from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.video.encoder import write_video

LABELS = ("person", *Scene.labels)
SCENES = 4  # In a drawn video.
DETECTOR_JITTER = 0.02  # Each edge's standard deviation, as a share of the box's side.
MISSED, MISSED_FRAMES = 0.1, 25  # The share of an object's stretches of this length that have no box.


@dataclass(frozen=True)
class LabelledVideo:
    name: str
    path: Path
    truth: list[FileTrack]

    def part(self, first: int, frames: int) -> list[FileTrack]:
        """A segment's truth, with frames counted from its start."""
        tracks = []
        for track in self.truth:
            if len(path := track.path.within(range(first, first + frames))):
                occluded = timeline_from_flags(path.frames - first, is_set(track.occluded, path.frames))
                tracks.append(
                    replace(track, path=replace(path, frames=path.frames - first), occluded=occluded)
                )
        return tracks


def proposed(video: LabelledVideo, random: np.random.Generator) -> Annotations:
    """A simulated detector's tracks: the truth with unsteady boxes, and with some stretches missed."""
    tracks = []
    for track in video.truth:
        stretches = track.path.frames // MISSED_FRAMES
        path = track.path[(random.random(stretches.max(initial=0) + 1) >= MISSED)[stretches]]
        sides = np.tile(path.xyxy[:, 2:] - path.xyxy[:, :2], 2)
        boxes = (path.xyxy + sides * random.normal(0, DETECTOR_JITTER, sides.shape)).astype(np.float32)
        if len(path):
            tracks.append(FileTrack(track.id, track.label, replace(path, xyxy=boxes)))
    return Annotations(Header(tuple(FileLabel(label) for label in LABELS)), tracks)


def clips() -> list[LabelledVideo]:
    """The real clips that have several objects."""
    videos = []
    for file in sorted((shared_folder() / "clips").glob("*/gt.txt")):
        tracks = [replace(track, label="person") for track in formats.read(file)[0].tracks]
        if len(tracks) > 1:
            videos.append(LabelledVideo(file.parent.name, file.with_name("video.mp4"), tracks))
    return videos


def drawn(folder: Path, seed: int) -> LabelledVideo:
    """Several scenes in a row, two to three times as fast as the sample, since segments are short."""
    random = np.random.default_rng(seed)
    scenes = [
        Scene(480, 270, int(random.integers(250, 375)), int(random.integers(2**31))) for _ in range(SCENES)
    ]
    if not (path := folder / f"scenes-{seed}.mp4").exists():
        write_video(path, chain.from_iterable(scene.pictures() for scene in scenes))
    tracks, first = [], 0
    for scene in scenes:
        for each in scene.truth():
            occluded = timeline_from_flags(first + np.arange(scene.frames), each.occluded)
            tracks.append(FileTrack(len(tracks), each.label, each.visible_boxes(first), occluded=occluded))
        first += scene.frames
    return LabelledVideo(path.stem, path, tracks)


def _runs(paths: list[Boxes]) -> list[Boxes]:
    return [run for path in paths for run in path.runs()]


def idf1(pairs: list[tuple[LabelledVideo, list[FileTrack]]], by_run: bool = False) -> float:
    """Ristani et al. 2016, at an IoU of 0.5, over all the videos together."""
    right = boxes = 0.0
    for video, result in pairs:
        ours, theirs = [track.path for track in video.truth], [track.path for track in result]
        if by_run:
            ours, theirs = _runs(ours), _runs(theirs)
        right += identity_matches(ours, theirs)
        boxes += sum(map(len, ours + theirs))
    return 2 * right / boxes
