"""What a file is imported into, and which of its segments the file speaks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keytrack.formats import Annotations, VideoFacts
from keytrack.imports import ImportOptions
from keytrack.labels import Label


@dataclass(frozen=True)
class Place:
    id: str
    number: int
    frames: range


@dataclass(frozen=True)
class Target:
    video: VideoFacts
    goes_on: bool  # The file that the video came from may have more frames, which were not asked for.
    labels: Sequence[Label]
    segments: Sequence[Place]


def covered(file: Annotations, options: ImportOptions, segments: Sequence[Place]) -> list[Place]:
    """Finished work claims that nothing else is there, so it must span its segment. A start need not."""
    header, first, last = file.header, options.first_frame, options.last_frame
    boxes = np.unique(np.concatenate([np.empty(0, int), *(track.path.frames for track in file.tracks)]))
    reach = file.reach or (range(boxes[0], boxes[-1] + 1) if len(boxes) else range(0))
    if options.use == "start":
        stop = segments[-1].frames.stop if last is None else last + 1
        return [s for s in segments if s.frames.start < stop and s.frames.stop > (first or 0)]
    if header.video:
        reach = range(header.video.frames + header.every - 1)
    elif reach:  # Objects seldom are there from a video's very first frame to its very last.
        begins_it, ends_it = reach.start < _own(segments, 0).stop, reach.stop > _own(segments, -1).start
        reach = range(0 if begins_it else reach.start, segments[-1].frames.stop if ends_it else reach.stop)
    start = (reach.start if last is None else 0) if first is None else first
    stop = reach.stop if last is None else last + 1
    is_stated = header.video is not None or last is not None
    gaps = np.array([(gap.first, gap.last) for gap in header.gaps]).reshape(-1, 2)

    def is_covered(place: int) -> bool:
        frames, own = segments[place].frames, _own(segments, place)
        has_boxes = boxes.searchsorted(own.start) < boxes.searchsorted(own.stop)
        has_gap = ((gaps[:, 0] < frames.stop) & (gaps[:, 1] >= frames.start)).any()
        return start <= frames.start and frames.stop <= stop and not has_gap and bool(is_stated or has_boxes)

    return [segment for place, segment in enumerate(segments) if is_covered(place)]


def _own(segments: Sequence[Place], place: int) -> range:
    """The frames that no neighbour shares."""
    place %= len(segments)
    frames = segments[place].frames
    start = max(frames.start, segments[place - 1].frames.stop) if place else frames.start
    stop = min(frames.stop, segments[place + 1].frames.start) if place + 1 < len(segments) else frames.stop
    return range(start, stop)
