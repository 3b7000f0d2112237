"""Makes a machine's path editable: a few of its boxes become anchors, and none becomes a person's."""

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.editable import TrackAndPath, editable
from keytrack.domain.paths import BoxPath, Origin

ANCHOR_SECONDS = 1.0
MIN_ANCHOR_FRAMES = 8  # Even at a very low rate, an edit tracks more than its own frame.


def anchored(track: FileTrack, id: str, path: BoxPath, rate: float, first: int = 0) -> TrackAndPath:
    """A track for `path`, which begins on frame `first`. `track` gives its label, flags and attributes."""
    origin = np.where(path.placed, np.uint8(Origin.DETECTED), path.origin)
    machines = BoxPath(path.boxes, path.confidence, origin)
    boxes = Boxes.of_path(machines, first)
    bare = FileTrack(track.id, track.label, boxes, occluded=track.occluded, attributes=track.attributes)
    spacing = max(round(ANCHOR_SECONDS * rate), MIN_ANCHOR_FRAMES)
    merit = machines.confidence + (origin == Origin.DETECTED)
    anchors = [frame for run in boxes.runs() for frame in _anchor_frames(run.frames - first, merit, spacing)]
    return TrackAndPath(editable(bare, id, range(first, first + len(path)), anchors).track, machines)


def _anchor_frames(run: NDArray[np.int64], merit: NDArray[np.float32], spacing: int) -> list[int]:
    """The run's ends, and about every `spacing` frames the best box nearby."""
    first, last = int(run[0]), int(run[-1])
    even = np.linspace(first, last, max(round((last - first) / spacing), 1) + 1).round().astype(int)
    offsets = np.array(sorted(range(-(spacing // 4), spacing // 4 + 1), key=abs))
    inner = (frame + offsets[merit[frame + offsets].argmax()] for frame in even[1:-1])
    return sorted({first, last, *map(int, inner)})
