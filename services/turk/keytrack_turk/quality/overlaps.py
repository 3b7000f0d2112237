"""Comparing a job with its neighbour on the frames that they share."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple, Self

from keytrack.domain.boxes import FileTrack
from keytrack.domain.stitching.matches import match_tracks, overlap
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job

MIN_FRAMES = 5  # An object that is in an overlap for less may fairly have been left to the neighbour.


class Work(NamedTuple):
    """A job's submitted tracks, with frames counted in the whole video."""

    job: Job
    frames: range
    tracks: list[FileTrack]

    @classmethod
    def of(cls, job: Job, segment: Segment, frozen: Mapping[str, Sequence[FrozenTrack]]) -> Self:
        first = segment.first_frame
        tracks = [track.in_video(first) for track in frozen[str(job.submission_id)]]
        return cls(job, range(first, first + segment.frames), tracks)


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
