"""What a file is imported into, and which of its segments the file covers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keytrack.domain.annotations import Annotations, VideoMetadata
from keytrack.domain.imports import ImportOptions
from keytrack.domain.labels import Label
from keytrack.domain.stitching.gaps import uncovered
from keytrack.errors import BadInput


@dataclass(frozen=True)
class SegmentRange:
    id: str
    number: int
    frames: range


@dataclass(frozen=True)
class CoveredSegment:
    segment: SegmentRange
    known: range  # the segment's frames that the file covers


@dataclass(frozen=True)
class ImportTarget:
    video: VideoMetadata
    has_more_frames: bool  # The file that the video came from may have more frames, which were not asked for.
    labels: Sequence[Label]
    segments: Sequence[SegmentRange]


def covered(
    file: Annotations, options: ImportOptions, segments: Sequence[SegmentRange]
) -> list[CoveredSegment]:
    """The segments that the file covers, each with its longest run of annotated frames.

    Finished work claims that nothing else is there, so it ends where the file does. A file of proposals
    covers whole segments.
    """
    if not options.is_work:
        return wholly_covered(options, segments)
    runs = _annotated_runs(file, options, segments)
    found = []
    for index, segment in enumerate(segments):
        # A part that a neighbour has too would only keep this segment from being offered.
        theirs = [
            run for each in runs[max(index - 1, 0) : index] + runs[index + 1 : index + 2] for run in each
        ]
        runs[index] = [
            run
            for run in runs[index]
            if run == segment.frames or not any(run[0] in other and run[-1] in other for other in theirs)
        ]
        if runs[index]:
            runs[index] = [max(runs[index], key=len)]
            found.append(CoveredSegment(segment, runs[index][0]))
    return found


def wholly_covered(options: ImportOptions, segments: Sequence[SegmentRange]) -> list[CoveredSegment]:
    """The segments that have any of the frames which the options name; by default, all."""
    first, last = options.first_frame or 0, options.last_frame
    stop = segments[-1].frames.stop if last is None else last + 1
    return [CoveredSegment(s, s.frames) for s in segments if s.frames.start < stop and s.frames.stop > first]


def require_segments(found: list[CoveredSegment], target: ImportTarget) -> list[CoveredSegment]:
    if not found:
        raise BadInput(
            "The file speaks for none of the frames that the video was cut into, which are "
            f"{target.segments[0].frames[0]} to {target.segments[-1].frames[-1]}."
        )
    return found


def _annotated_runs(
    file: Annotations, options: ImportOptions, segments: Sequence[SegmentRange]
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

    def is_annotated(frames: range) -> bool:
        return is_stated or bool(boxes.searchsorted(frames.start) < boxes.searchsorted(frames.stop))

    def runs_in(index: int) -> list[range]:
        frames, own = segments[index].frames, _unshared_frames(segments, index)
        near = gaps[(gaps[:, 0] < frames.stop) & (gaps[:, 1] > frames.start)].tolist()
        unknown = [range(*gap) for gap in near] + ([] if is_annotated(own) else [own])
        spanned = range(max(start, frames.start), min(stop, frames.stop))
        return [run for run in uncovered(spanned, unknown) if is_annotated(run)]

    return [runs_in(index) for index in range(len(segments))]


def _unshared_frames(segments: Sequence[SegmentRange], index: int) -> range:
    """The frames that no neighbour shares."""
    frames = segments[index].frames
    start = max(frames.start, segments[index - 1].frames.stop) if index else frames.start
    stop = min(frames.stop, segments[index + 1].frames.start) if index + 1 < len(segments) else frames.stop
    return range(start, stop)
