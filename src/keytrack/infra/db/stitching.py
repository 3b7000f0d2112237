"""Reading what has been submitted and stitched."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Executable, Text, and_, bindparam, func, select, type_coerce
from sqlalchemy.orm import aliased
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.stitching.segments import FrozenTrack, SegmentState, known_frames
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import SegmentMark
from keytrack.infra.db.tables.review import Restitch
from keytrack.infra.db.tables.stitcher import LinkEndRow, StitchedSegment, TrackNumber
from keytrack.infra.db.tables.work import Submission, SubmittedTrack

# Submissions are loaded for about this many frames at a time: 3 MB of paths at 50 objects. More would stitch
# a backlog faster, but the thread of each SQLite connection keeps the memory of its largest read.
FRAMES_AT_ONCE = 3_000

LINK_END_HAS_TRACK = and_(
    col(TrackNumber.video_id) == LinkEndRow.video_id,
    col(TrackNumber.segment_number) == LinkEndRow.segment_number,
    col(TrackNumber.track_id) == LinkEndRow.track_id,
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


async def unstitched_among(session: AsyncSession, segment_ids: Collection[str]) -> set[str]:
    """The ids of those segments that the stitcher has yet to catch up on."""
    states = await _states(session, _STATES.where(col(Segment.id).in_(list(segment_ids))))
    return {state.id for state in states if state.is_behind}


async def segment_states(
    session: AsyncSession, video_id: str, *where: ColumnElement[bool]
) -> list[SegmentState]:
    """The video's segments that meet the conditions, in order of time."""
    return await _states(session, _STATES.where(col(Segment.video_id) == video_id, *where))


async def _states(session: AsyncSession, query: Executable, **values: str) -> list[SegmentState]:
    rows = await (await session.connection()).execute(query, values)
    return [_state(*row) for row in rows]


def _state(segment: str, number: int, shot: int, first: int, length: int, *rest: Any) -> SegmentState:
    frames = range(first, first + length)
    known = known_frames(frames, *rest[-4:-2]), known_frames(frames, *rest[-2:])
    return SegmentState._make((segment, number, shot, frames, *rest[:-4], *known))


async def frozen_tracks(session: AsyncSession, submissions: Collection[str]) -> dict[str, list[FrozenTrack]]:
    """Each submission's tracks, by its id, still in their stored form."""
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
