"""Reading the submissions on and beside a segment, without waiting for the other services."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.stitching.borders import SubmittedSegment, has_border
from keytrack.domain.stitching.composing import Surroundings, Work
from keytrack.domain.stitching.segments import SegmentState
from keytrack.infra.db.borders import authorships, linked_submissions, links_ending_in
from keytrack.infra.db.stitching import frozen_tracks, segment_states
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import Submission, SubmittedTrack


class Bordering(NamedTuple):
    """A segment, and its neighbours unless a cut lies between."""

    before: SegmentState | None
    own: SegmentState
    after: SegmentState | None


async def bordering(session: AsyncSession, segment: Segment) -> Bordering:
    near = col(Segment.number).between(segment.number - 1, segment.number + 1)
    states = {state.number: state for state in await segment_states(session, segment.video_id, near)}
    before, own, after = (
        states.get(segment.number - 1),
        states[segment.number],
        states.get(segment.number + 1),
    )
    return Bordering(
        before if before and has_border(before, own) else None,
        own,
        after if after and has_border(own, after) else None,
    )


async def effective_submission(session: AsyncSession, segment_id: str) -> Submission | None:
    """The segment's current submission, or the one that will be once it has been checked."""
    checking = (
        select(Submission, Job.kind)
        .join(Job, col(Job.submission_id) == Submission.id)
        .where(Job.segment_id == segment_id, Job.state == "checking", col(Job.kind).in_(RESULT_KINDS))
        .order_by(col(Job.kind) == JobKind.POOL, col(Submission.created_at).desc())
    )
    # In this order, so that one which is accepted between the two queries is not missed.
    pending, kind = (await session.exec(checking.limit(1))).first() or (None, None)
    current = select(Submission).join(CurrentSubmission).where(CurrentSubmission.segment_id == segment_id)
    return pending if kind == JobKind.OWN else (await session.exec(current)).first() or pending


async def submitted_tracks(session: AsyncSession, submission_id: str | None) -> dict[str, TrackAndPath]:
    query = select(SubmittedTrack).where(SubmittedTrack.submission_id == submission_id)
    rows = await session.exec(query.order_by(col(SubmittedTrack.position)))
    return {row.id: TrackAndPath(row.track, path_from_bytes(row.path)) for row in rows}


async def surroundings(session: AsyncSession, segment: Segment, own: Submission) -> Surroundings:
    """The work on the segment and on its neighbours, with their links. An excluded neighbour has none."""
    states = await bordering(session, segment)
    before, after = [
        await effective_submission(session, state.id) if state and not state.excluded else None
        for state in (states.before, states.after)
    ]
    submissions: Sequence[Submission | None] = before, own, after
    ids = {submission.id for submission in submissions if submission}
    first, last = segment.number - bool(before), segment.number + bool(after)
    links = await links_ending_in(session, segment.video_id, first, last) if before or after else []
    frozen = await frozen_tracks(session, ids | linked_submissions(links, first, last))
    made = await authorships(session, ids)

    def work(state: SegmentState, submission: Submission) -> Work:
        return Work(SubmittedSegment.of(state, submission.id, frozen[submission.id]), made[submission.id])

    return Surroundings(
        work(states.before, before) if states.before and before else None,
        work(states.own, own),
        work(states.after, after) if states.after and after else None,
        links,
        frozen,
    )
