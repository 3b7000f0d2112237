"""An operator's or reviewer's own jobs."""

from sqlmodel import col, select

from keytrack.context import Context
from keytrack.db.database import Transaction
from keytrack.db.jobs import return_job
from keytrack.db.tables.access import Account
from keytrack.db.tables.crowd import Gold
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import CurrentSubmission, Job
from keytrack.db.tables.projects import Project, Video, scope_of
from keytrack.db.tables.work import FROZEN, SubmittedTrack, TrackRow
from keytrack.errors import Forbidden
from keytrack.scope import Scope
from keytrack_api.access.people import Person
from keytrack_api.common import find
from keytrack_api.imports.starts import start_of
from keytrack_api.jobs.held import track_rows
from keytrack_api.projects.labels import require_labels


async def open_segment(context: Context, operator: Person, segment_id: str) -> str:
    """The operator's own, unpaid job on a segment. It starts from the current submission, if there is one."""
    async with context.db.write() as transaction:
        await find(transaction, Account, operator.id, lock=True)
        segment = await find(transaction, Segment, segment_id)
        await guard_truth(transaction, operator, segment_id)
        video = await find(transaction, Video, segment.video_id)
        project = await find(transaction, Project, video.project_id)
        own = select(Job).where(
            Job.segment_id == segment_id,
            Job.holder_id == operator.id,
            col(Job.state).in_(("leased", "checking")),
        )
        job = (await transaction.exec(own.with_for_update())).first()
        current = await transaction.get(CurrentSubmission, segment_id)
        base = current.submission_id if current else await start_of(transaction, segment_id)
        if job and job.state == "leased" and job.revision == 0 and job.based_on != base:
            await return_job(transaction, job, "Newer work on the segment has arrived. Open it again.")
            job = None
        if job is None:
            job = Job(
                project_id=project.id,
                segment_id=segment_id,
                state="leased",
                holder_id=operator.id,
                kind="own",
                based_on=base,
            )
            await seed_job(transaction, job, segment)
        await _set_scope(transaction, job, segment, scope_of(project, video))
        await transaction.commit()
    return job.id


async def guard_truth(transaction: Transaction, person: Person, segment_id: str) -> None:
    """Who is let in to work rests on a gold segment, which is not a reviewer's business."""
    if person.role == "reviewer" and await transaction.get(Gold, segment_id) is not None:
        raise Forbidden("This segment is gold. Only an operator may correct it.")


async def seed_job(transaction: Transaction, job: Job, segment: Segment) -> None:
    """Adds the job, with a copy of the tracks that it is based on."""
    transaction.add(job)
    await transaction.flush()
    submitted = await transaction.exec(
        select(SubmittedTrack).where(SubmittedTrack.submission_id == job.based_on)
    )
    rows = submitted.all()
    await require_labels(transaction, job, (row.track for row in rows))
    for row in rows:
        copy = TrackRow(job_id=job.id, id=row.id, position=row.position, revision=FROZEN)
        copy.fill(row.track, job.scope, segment.frames)
        transaction.add(copy)


async def _set_scope(transaction: Transaction, job: Job, segment: Segment, scope: Scope) -> None:
    """No pay rests on an operator's job, so it follows the scope as it is now."""
    if job.scope != scope:
        job.scope = scope
        for row in await track_rows(transaction, job):
            row.fill(row.track, scope, segment.frames)
