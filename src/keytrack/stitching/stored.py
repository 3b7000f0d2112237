"""Reading what has been submitted and stitched."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Executable, Text, and_, bindparam, func, select, type_coerce
from sqlalchemy.orm import aliased
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import CurrentSubmission
from keytrack.db.tables.projects import SegmentMark
from keytrack.db.tables.review import Restitch
from keytrack.db.tables.stitcher import LinkEnd, StitchedSegment, TrackNumber
from keytrack.db.tables.work import Submission, SubmittedTrack
from keytrack.editable import as_file_track
from keytrack.formats.model import FileTrack
from keytrack.paths import path_from_bytes
from keytrack.tracks import Track

# Submissions are loaded for about this many frames at a time: 10 MB of paths at 50 objects.
FRAMES_AT_ONCE = 10_000

HOLDS_TRACK = and_(
    col(TrackNumber.video_id) == LinkEnd.video_id,
    col(TrackNumber.segment_number) == LinkEnd.segment_number,
    col(TrackNumber.track_id) == LinkEnd.track_id,
)


class SegmentState(NamedTuple):
    id: str
    number: int
    shot: int
    frames: range
    current: str | None  # submission ids
    stitched: str | None
    continues: bool  # the cut before it is false
    revision: int  # of its Restitch
    stitched_revision: int
    excluded: bool
    known: range  # the frames that the current submission speaks for: all, unless it is a partial import
    stitched_known: range

    @property
    def exported(self) -> range:
        """The frames on which its stitched work counts. An excluded segment stays stitched, but is a gap."""
        return self.stitched_known if self.stitched and not self.excluded else range(0)

    @property
    def is_behind(self) -> bool:
        return self.current != self.stitched or bool(self.current and self.revision != self.stitched_revision)


class FrozenTrack(NamedTuple):
    """As stored, so that it can be parsed off the event loop."""

    id: str
    track: str
    path: bytes

    def in_video(self, first: int, video_track: int = 0) -> FileTrack:
        """With frames counted in the whole video. Its label and attributes still go by their ids."""
        return as_file_track(
            Track.model_validate_json(self.track), path_from_bytes(self.path), first, video_track
        )


_CURRENT, _STITCHED = aliased(Submission), aliased(Submission)
_STATES = (
    select(
        col(Segment.id),
        col(Segment.number),
        col(Segment.shot),
        col(Segment.first_frame),
        col(Segment.frames),
        col(CurrentSubmission.submission_id),
        col(StitchedSegment.submission_id),
        func.coalesce(SegmentMark.continues, False),
        func.coalesce(Restitch.revision, 0),
        func.coalesce(StitchedSegment.revision, 0),
        func.coalesce(SegmentMark.excluded, False),
        *(col(end) for each in (_CURRENT, _STITCHED) for end in (each.known_first, each.known_last)),
    )
    .outerjoin_from(Segment, CurrentSubmission)
    .outerjoin_from(Segment, StitchedSegment)
    .outerjoin_from(Segment, SegmentMark)
    .outerjoin_from(Segment, Restitch)
    .outerjoin(_CURRENT, col(_CURRENT.id) == CurrentSubmission.submission_id)
    .outerjoin(_STITCHED, col(_STITCHED.id) == StitchedSegment.submission_id)
    .order_by(col(Segment.number))
)
# Built once, because every event asks this.
_ONE_STATE = _STATES.where(col(Segment.id) == bindparam("id"))


async def segment_state(session: AsyncSession, segment_id: str) -> SegmentState | None:
    return next(iter(await _states(session, _ONE_STATE, id=segment_id)), None)


async def behind_among(session: AsyncSession, segment_ids: Collection[str]) -> set[str]:
    states = await _states(session, _STATES.where(col(Segment.id).in_(list(segment_ids))))
    return {state.id for state in states if state.is_behind}


async def segment_states(
    session: AsyncSession, video_id: str, *where: ColumnElement[bool]
) -> list[SegmentState]:
    """In order of time."""
    return await _states(session, _STATES.where(col(Segment.video_id) == video_id, *where))


async def _states(session: AsyncSession, query: Executable, **values: str) -> list[SegmentState]:
    rows = await (await session.connection()).execute(query, values)
    return [_state(*row) for row in rows]


def _state(segment: str, number: int, shot: int, first: int, length: int, *rest: Any) -> SegmentState:
    frames = range(first, first + length)
    known = known_frames(frames, *rest[-4:-2]), known_frames(frames, *rest[-2:])
    return SegmentState._make((segment, number, shot, frames, *rest[:-4], *known))


def known_frames(frames: range, first: int | None, last: int | None) -> range:
    """Those of a segment's frames that a submission speaks for."""
    return frames if first is None or last is None else range(first, last + 1)


async def frozen_tracks(session: AsyncSession, submissions: Collection[str]) -> dict[str, list[FrozenTrack]]:
    found: dict[str, list[FrozenTrack]] = {submission: [] for submission in submissions}
    rows = await (await session.connection()).execute(
        select(
            col(SubmittedTrack.submission_id),
            col(SubmittedTrack.id),
            type_coerce(SubmittedTrack.track, Text),
            col(SubmittedTrack.path),
        )
        .where(col(SubmittedTrack.submission_id).in_(submissions))
        .order_by(col(SubmittedTrack.position))
    )
    for submission, track_id, track, path in rows:
        found[submission].append(FrozenTrack(track_id, track, path))
    return found


async def track_numbers(session: AsyncSession, video_id: str, segments: range) -> dict[int, dict[str, int]]:
    """The video track of each track, by segment number and track id."""
    found: dict[int, dict[str, int]] = {number: {} for number in segments}
    rows = await (await session.connection()).execute(
        select(
            col(TrackNumber.segment_number), col(TrackNumber.track_id), col(TrackNumber.video_track)
        ).where(
            col(TrackNumber.video_id) == video_id,
            col(TrackNumber.segment_number).between(segments.start, segments.stop - 1),
        )
    )
    for number, track_id, video_track in rows:
        found[number][track_id] = video_track
    return found
