"""An operator's or reviewer's own jobs."""

from sqlmodel import col, select

from keytrack.domain.scope import Scope
from keytrack.errors import Forbidden
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.work import FROZEN, SubmittedTrack, TrackRow
from keytrack.workflow.transitions import return_job
from keytrack_api.access.people import Person
from keytrack_api.common import find
from keytrack_api.imports.starts import start_of
from keytrack_api.jobs.corrections import (
    Exported,
    apply_merge,
    is_based_on,
    plan_merge,
    read_exported,
    store_base,
)
from keytrack_api.jobs.held import held_job, require_editable, track_rows
from keytrack_api.jobs.paths import current_paths, require_paths
from keytrack_api.jobs.schemas import Merge
from keytrack_api.projects.labels import require_labels


async def open_segment(context: Context, operator: Person, segment_id: str) -> str:
    """The operator's own, unpaid job on a segment. On a finished one it starts from what is exported."""
    async with context.db.write() as transaction:
        await find(transaction, Account, operator.id, lock=True)
        segment = await find(transaction, Segment, segment_id)
        await check_may_correct(transaction, operator, segment_id)
        video = await find(transaction, Video, segment.video_id)
        project = await find(transaction, Project, video.project_id)
        own = select(Job).where(
            Job.segment_id == segment_id,
            Job.holder_id == operator.id,
            col(Job.state).in_(("leased", "checking")),
        )
        job = (await transaction.exec(own.with_for_update())).first()
        if not job or job.state == "leased":
            exported = await read_exported(transaction, segment)
            start = None if exported else await start_of(transaction, segment_id)
            job = job and await _brought_up_to_date(transaction, job, segment, exported, start)
            if job is None:
                job = Job(
                    project_id=project.id,
                    segment_id=segment_id,
                    state="leased",
                    holder_id=operator.id,
                    kind="own",
                    based_on=start,
                )
                if exported:
                    transaction.add(job)
                    await store_base(transaction, job, exported)
                await seed_job(transaction, job, segment)
        await _set_scope(transaction, job, segment, scope_of(project, video))
        await transaction.commit()
    return job.id


async def _brought_up_to_date(
    transaction: Transaction, job: Job, segment: Segment, exported: Exported | None, start: str | None
) -> Job | None:
    """None if it is untouched and out of date. Otherwise newer work is merged in, unless that conflicts."""
    if job.revision == 0:
        if await is_based_on(transaction, job, exported) if exported else job.based_on == start:
            return job
        await return_job(transaction, job, "Newer work on the segment has arrived. Open it again.")
        return None
    if exported and (merged := await plan_merge(transaction, job, exported)) and not merged.conflicts:
        await apply_merge(transaction, job, segment.frames, exported, merged)
    return job


async def merge_job(context: Context, member: Person, job_id: str, wanted: Merge) -> None:
    async with context.db.write() as transaction:
        job = await held_job(transaction, member, job_id, lock=True)
        require_editable(job, wanted.revision)
        require_paths(await current_paths(transaction, job))
        segment = await find(transaction, Segment, job.segment_id)
        exported = await read_exported(transaction, segment)
        if exported and (merged := await plan_merge(transaction, job, exported, wanted.keep)):
            await apply_merge(transaction, job, segment.frames, exported, merged)
            await transaction.commit()


async def check_may_correct(transaction: Transaction, person: Person, segment_id: str) -> None:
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
