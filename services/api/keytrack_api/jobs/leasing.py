"""Who gets which job."""

from datetime import timedelta

from sqlalchemy import ColumnElement, and_, exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.context import Context
from keytrack.db.columns import now
from keytrack.db.database import Transaction
from keytrack.db.jobs import move_job, return_job
from keytrack.db.tables.access import Account, Invitation
from keytrack.db.tables.ingest import Ingest, Segment
from keytrack.db.tables.jobs import CurrentSubmission, Job
from keytrack.db.tables.projects import Project, Video, scope_of
from keytrack.db.tables.work import FROZEN, SubmittedTrack, TrackRow
from keytrack.scope import Scope
from keytrack_api.common import find
from keytrack_api.jobs.held import track_rows

IN_HAND = col(Job.state).in_(("leased", "checking"))


async def take_job(context: Context, worker: Account) -> str | None:
    """The worker's job in hand, else the next free one, else one whose lease has run out."""
    lapsed_before = now() - timedelta(seconds=context.settings.lease_seconds)
    async with context.db.write() as transaction:
        await find(transaction, Account, worker.id, lock=True)  # Two tabs must not take a job each.
        leased = select(Job.id).where(Job.holder_id == worker.id, Job.state == "leased")
        if in_hand := (await transaction.exec(leased)).first():
            return in_hand
        invitation = await find(transaction, Invitation, str(worker.invitation_id))
        project = await find(transaction, Project, invitation.project_id)
        other = aliased(Job)
        # Not a segment that this worker has had before, nor one that an operator is drawing on.
        busy = and_(
            col(other.state) == "leased",
            ~col(other.pooled),
            col(other.revision) > 0,
            col(other.active_at) > lapsed_before,
        )
        offered = and_(
            col(Job.project_id) == project.id,
            col(Job.pooled),
            ~exists().where(
                col(other.segment_id) == Job.segment_id, (col(other.holder_id) == worker.id) | busy
            ),
        )
        free = offered & (col(Job.state) == "open")
        found = await _first(transaction, worker, free)
        lapsed = offered & (col(Job.state) == "leased") & (col(Job.active_at) < lapsed_before)
        while found is None and (abandoned := await _first(transaction, worker, lapsed)):
            await return_job(
                transaction, abandoned[0], "Its lease ran out, and another worker took the segment."
            )
            found = await _first(transaction, worker, free)
        if found:
            job, video = found
            terms = {"holder_id": worker.id, "rates": project.rates, "scope": scope_of(project, video)}
            await move_job(transaction, job.id, "open", "leased", **terms)
        await transaction.commit()
    return found[0].id if found else None


async def _first(
    transaction: Transaction, worker: Account, which: ColumnElement[bool]
) -> tuple[Job, Video] | None:
    """Locks the first such job that nobody else is taking: the one after the worker's last, if it is free."""
    last = (
        await transaction.exec(
            select(Segment.video_id, Segment.number)
            .join(Job)
            .where(Job.holder_id == worker.id)
            .order_by(col(Job.active_at).desc())
            .limit(1)
        )
    ).first()
    follows = (
        [and_(col(Segment.video_id) == last[0], col(Segment.number) == last[1] + 1).desc()] if last else []
    )
    query = (
        select(Job, Video)
        .join(Segment, col(Segment.id) == Job.segment_id)
        .join(Video, col(Video.id) == Segment.video_id)
        .join(Ingest)
        .where(which, Ingest.state != "failed")
        .order_by(*follows, col(Video.created_at), col(Segment.number))
        .limit(1)
        .with_for_update(of=Job, skip_locked=True, key_share=True)
    )
    return (await transaction.exec(query)).first()


async def open_segment(context: Context, operator: Account, segment_id: str) -> str:
    """The operator's own, unpaid job on a segment. It starts from the current submission, if there is one."""
    async with context.db.write() as transaction:
        await find(transaction, Account, operator.id, lock=True)
        segment = await find(transaction, Segment, segment_id)
        video = await find(transaction, Video, segment.video_id)
        project = await find(transaction, Project, video.project_id)
        own = select(Job).where(Job.segment_id == segment_id, Job.holder_id == operator.id, IN_HAND)
        job = (await transaction.exec(own.with_for_update())).first()
        current = await transaction.get(CurrentSubmission, segment_id)
        base = current.submission_id if current else None
        if job and job.state == "leased" and job.revision == 0 and job.based_on != base:
            await return_job(transaction, job, "Newer work on the segment has arrived. Open it again.")
            job = None
        if job is None:
            job = Job(
                project_id=project.id,
                segment_id=segment_id,
                state="leased",
                holder_id=operator.id,
                pooled=False,
                based_on=base,
            )
            await _seed(transaction, job, segment)
        await _set_scope(transaction, job, segment, scope_of(project, video))
        await transaction.commit()
    return job.id


async def _seed(transaction: Transaction, job: Job, segment: Segment) -> None:
    transaction.add(job)
    await transaction.flush()
    submitted = await transaction.exec(
        select(SubmittedTrack).where(SubmittedTrack.submission_id == job.based_on)
    )
    for row in submitted.all():
        copy = TrackRow(job_id=job.id, id=row.id, position=row.position, revision=FROZEN)
        copy.fill(row.track, job.scope, segment.frames)
        transaction.add(copy)


async def _set_scope(transaction: Transaction, job: Job, segment: Segment, scope: Scope) -> None:
    """No pay rests on an operator's job, so it follows the scope as it is now."""
    if job.scope != scope:
        job.scope = scope
        for row in await track_rows(transaction, job):
            row.fill(row.track, scope, segment.frames)
