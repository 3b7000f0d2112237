"""What a file is imported into, and which of its segments the file speaks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keytrack.domain.annotations import Annotations, VideoMetadata
from keytrack.domain.imports import ImportOptions
from keytrack.domain.labels import Label
from keytrack.domain.stitching.gaps import uncovered


@dataclass(frozen=True)
class Place:
    id: str
    number: int
    frames: range


@dataclass(frozen=True)
class Covered:
    segment: Place
    known: range  # the segment's frames that the file speaks for


@dataclass(frozen=True)
class Target:
    video: VideoMetadata
    goes_on: bool  # The file that the video came from may have more frames, which were not asked for.
    labels: Sequence[Label]
    segments: Sequence[Place]


def covered(file: Annotations, options: ImportOptions, segments: Sequence[Place]) -> list[Covered]:
    """Finished work claims that nothing else is there, so it ends where the file does. A start need not."""
    if options.use == "start":
        first, last = options.first_frame or 0, options.last_frame
        stop = segments[-1].frames.stop if last is None else last + 1
        return [Covered(s, s.frames) for s in segments if s.frames.start < stop and s.frames.stop > first]
    runs = _runs_spoken_for(file, options, segments)
    found = []
    for place, segment in enumerate(segments):
        # A part that a neighbour has too would only keep this segment from being offered.
        theirs = [
            run for each in runs[max(place - 1, 0) : place] + runs[place + 1 : place + 2] for run in each
        ]
        runs[place] = [
            run
            for run in runs[place]
            if run == segment.frames or not any(run[0] in other and run[-1] in other for other in theirs)
        ]
        if runs[place]:
            runs[place] = [max(runs[place], key=len)]
            found.append(Covered(segment, runs[place][0]))
    return found


def _runs_spoken_for(
    file: Annotations, options: ImportOptions, segments: Sequence[Place]
) -> list[list[range]]:
    """For each segment, its unbroken runs of frames on which no box means no object."""
    header, first, last = file.header, options.first_frame, options.last_frame
    boxes = np.unique(np.concatenate([np.empty(0, int), *(track.path.frames for track in file.tracks)]))
    reach = file.frame_span or (range(boxes[0], boxes[-1] + 1) if len(boxes) else range(0))
    if header.video:
        reach = range(header.video.frames + header.every - 1)
    start = (reach.start if last is None else 0) if first is None else first
    stop = reach.stop if last is None else last + 1
    is_stated = header.video is not None or last is not None
    gaps = np.array([(gap.first, gap.last + 1) for gap in header.gaps]).reshape(-1, 2)

    def is_told_of(frames: range) -> bool:
        return is_stated or bool(boxes.searchsorted(frames.start) < boxes.searchsorted(frames.stop))

    def runs_in(place: int) -> list[range]:
        frames, own = segments[place].frames, _own(segments, place)
        near = gaps[(gaps[:, 0] < frames.stop) & (gaps[:, 1] > frames.start)].tolist()
        unknown = [range(*gap) for gap in near] + ([] if is_told_of(own) else [own])
        spanned = range(max(start, frames.start), min(stop, frames.stop))
        return [run for run in uncovered(spanned, unknown) if is_told_of(run)]

    return [runs_in(place) for place in range(len(segments))]


def _own(segments: Sequence[Place], place: int) -> range:
    """The frames that no neighbour shares."""
    frames = segments[place].frames
    start = max(frames.start, segments[place - 1].frames.stop) if place else frames.start
    stop = min(frames.stop, segments[place + 1].frames.start) if place + 1 < len(segments) else frames.stop
    return range(start, stop)
