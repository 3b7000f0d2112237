"""Densely labelled videos, and where to find them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from keytrack.domain.annotations import IGNORED, Annotations
from keytrack.domain.boxes import Boxes
from keytrack.domain.timelines import is_set
from keytrack.errors import BadInput

_TRUTHS = ("gt.txt", "truth.json", "gt/gt.txt")
_VIDEOS = ("video.*", "img1")


@dataclass(frozen=True)
class Clip:
    video: Path
    runs: Sequence[Boxes]  # each has a true box on every frame from its first to its last


def find_clips(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Videos and their truths, from such pairs, from clips' folders, and from folders of those."""
    found, rest = [], iter(paths)
    for path in rest:
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        if inside := list(_in_folder(path)) or [c for sub in sorted(path.glob("*")) for c in _in_folder(sub)]:
            found += inside
        elif truth := next(rest, None):
            found.append((path, truth))
        else:
            raise BadInput(f"{path}: give a video and then its truth, or a folder with video.* and gt.txt")
    return found


def _in_folder(folder: Path) -> Iterator[tuple[Path, Path]]:
    for truth in [folder / name for name in _TRUTHS if (folder / name).is_file()][:1]:
        videos = [video for pattern in _VIDEOS for video in sorted(folder.glob(pattern))]
        if not videos:
            raise BadInput(f"{folder}: there is a {truth.name}, but no {' or '.join(_VIDEOS)}")
        yield videos[0], truth


def clip_of(video: Path, truth: Annotations, frames: int | None = None) -> Clip:
    """Within the first `frames`. An object that comes back is placed anew, so it makes two runs."""
    runs = []
    for track in truth.tracks:
        path = track.path[~is_set(track.attributes.get(IGNORED, ()), track.path.frames)]
        runs += (path.within(range(frames)) if frames else path).runs()
    if all(len(run) < 3 for run in runs):
        raise BadInput(f"{video}: its truth must have a box on every frame, and no track has three in a row")
    return Clip(video, runs)
