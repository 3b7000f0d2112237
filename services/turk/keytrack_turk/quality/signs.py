"""Signs of poor work that can be measured without a truth."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple, Self

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.editable import as_file_track
from keytrack.domain.matching import iou
from keytrack.domain.stitching.matches import match_tracks, overlap
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job

MIN_FRAMES = 5  # An object that is in an overlap for less may fairly have been left to the neighbour.
BREAK_FRAMES = 3
BREAK_IOU = 0.3


class Work(NamedTuple):
    """A job's submitted tracks, with frames counted in the whole video."""

    job: Job
    frames: range
    tracks: list[FileTrack]

    @classmethod
    def of(cls, job: Job, segment: Segment, frozen: Mapping[str, Sequence[FrozenTrack]]) -> Self:
        """Anchors count as key frames here, or accepting a good proposal would look like haste."""
        first, parsed = segment.first_frame, (each.parsed() for each in frozen[str(job.submission_id)])
        tracks = [
            replace(as_file_track(track, path, first), keys=Boxes.of_keys(track.keys, first))
            for track, path in parsed
        ]
        return cls(job, range(first, first + segment.frames), tracks)


def middle_keys(tracks: Sequence[FileTrack], frames: range) -> int:
    """The number of key frames outside the first and the last fifth of `frames`."""
    fifth = len(frames) // 5
    return sum(len(track.keys.within(frames[fifth : len(frames) - fifth])) for track in tracks)


def breaks(tracks: Sequence[FileTrack]) -> int:
    """The number of tracks that end where and when another of their label begins: one object, paid twice."""
    seen = [track for track in tracks if len(track.path)]
    return sum(
        any(
            other is not track
            and other.label == track.label
            and other.path.frames[0] > track.path.frames[0]
            and abs(other.path.frames[0] - track.path.frames[-1]) <= BREAK_FRAMES
            and iou(track.path.xyxy[-1:], other.path.xyxy[:1])[0] >= BREAK_IOU
            for other in seen
        )
        for track in seen
    )


def agreement(ours: Work, theirs: Work, min_frames: float = MIN_FRAMES) -> tuple[int, int]:
    """How many objects `theirs` has on `min_frames` of the overlap, and how many of them `ours` has."""
    frames = overlap(ours.frames, theirs.frames)
    asked = [track for track in theirs.tracks if ours.job.scope.includes(track.path.xyxy).any()]
    expected = {
        index
        for index, track in enumerate(asked)
        if len(track.path.within(frames)) >= min(min_frames, len(frames))
    }
    return len(expected), sum(pair.later in expected for pair in match_tracks(ours.tracks, asked, frames))


def omits(ours: Work, theirs: Work) -> bool:
    """Whether we lack an object that they have throughout the overlap."""
    expected, found = agreement(ours, theirs, min_frames=inf)
    return found < expected
