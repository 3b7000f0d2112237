"""The sample as files: a video, and its truth in keytrack's JSON."""

from pathlib import Path

from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Header, VideoMetadata
from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import outside_timeline, timeline_from_flags
from keytrack_tracker.demo.scene import Scene, Truth


def write_sample(scene: Scene, folder: Path) -> Path:
    """Writes `video.mp4` and `truth.json`, and returns the first."""
    folder.mkdir(parents=True, exist_ok=True)
    video = folder / "video.mp4"
    scene.write(video)
    facts = VideoMetadata(video.name, scene.width, scene.height, scene.frames)
    header = Header(labels=tuple(map(FileLabel, scene.labels)), video=facts)
    annotations = Annotations(header, [_track(truth) for truth in scene.truth()])
    formats.write(annotations, folder / "truth.json", formats.format_named("json"))
    return video


def _track(truth: Truth) -> FileTrack:
    path = truth.visible_boxes()
    return FileTrack(
        truth.id,
        truth.label,
        path,
        outside=outside_timeline(path.frames, path.frames),
        occluded=timeline_from_flags(path.frames, truth.occluded[path.frames]),
    )
