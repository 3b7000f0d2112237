"""An operator's or reviewer's own jobs."""

from sqlmodel import col, select

from keytrack.domain.merging import Keep
from keytrack.domain.scope import Scope
from keytrack.errors import Forbidden, NotSignedIn
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.workflow.editing.corrections import (
    Exported,
    apply_merge,
    is_based_on,
    plan_merge,
    read_exported,
    store_base,
)
from keytrack.workflow.editing.held_jobs import held_job, require_editable, track_rows
from keytrack.workflow.editing.paths import current_paths, require_paths
from keytrack.workflow.new_jobs import member_job, seed_job
from keytrack.workflow.people import REMOVED, Person
from keytrack.workflow.proposals.beginning import begin_with_proposal, original_proposal, proposal_of
from keytrack.workflow.transitions import renew_lease, return_job


async def open_segment(context: Context, member: Person, segment_id: str) -> str:
    """The id of the member's unpaid job on a segment. On a finished one it starts from what is exported."""
    async with context.db.write() as transaction:
        if (await get_or_404(transaction, Account, member.id, lock=True)).blocked:
            raise NotSignedIn(REMOVED)
        segment = await get_or_404(transaction, Segment, segment_id)
        await check_may_correct(transaction, member, segment_id)
        video = await get_or_404(transaction, Video, segment.video_id)
        project = await get_or_404(transaction, Project, video.project_id)
        own = select(Job).where(
            Job.segment_id == segment_id,
            Job.holder_id == member.id,
            col(Job.state).in_(("leased", "checking")),
        )
        job = (await transaction.exec(own.with_for_update())).first()
        if not job or job.state == "leased":
            exported = await read_exported(transaction, segment)
            proposal = None if exported else await proposal_of(transaction, segment_id)
            job = job and await _bring_up_to_date(transaction, job, segment, exported, proposal)
            if job is None:
                job = member_job(project.id, segment_id, member.id, scope_of(project, video))
                await _begin(transaction, job, segment, exported, proposal)
        await _set_scope(transaction, job, segment, scope_of(project, video))
        await renew_lease(transaction, job.id)
        await transaction.commit()
    return job.id


async def _begin(
    transaction: Transaction, job: Job, segment: Segment, exported: Exported | None, proposal: str | None
) -> None:
    job.proposal_id = proposal
    transaction.add(job)
    await transaction.flush()
    if exported:
        await store_base(transaction, job, exported)
        await seed_job(transaction, job, segment)
    elif proposal:
        await begin_with_proposal(transaction, job, segment)


async def _bring_up_to_date(
    transaction: Transaction, job: Job, segment: Segment, exported: Exported | None, proposal: str | None
) -> Job | None:
    """Merges newer work into the job, unless that conflicts.

    An untouched job that is out of date is ended instead, and the result is None.
    """
    if job.revision == 0:
        begins_alike = not job.based_on and await original_proposal(transaction, job) == proposal
        if await is_based_on(transaction, job, exported) if exported else begins_alike:
            return job
        await return_job(transaction, job, "Newer work on the segment has arrived. Open it again.")
        return None
    if exported and (merged := await plan_merge(transaction, job, exported)) and not merged.conflicts:
        await apply_merge(transaction, job, segment.frames, exported, merged)
    return job


async def merge_job(context: Context, member: Person, job_id: str, revision: int, keep: Keep) -> None:
    """Merges newer work into the job. `keep` says whose version counts where both changed an object."""
    async with context.db.write() as transaction:
        job = await held_job(transaction, member, job_id, lock=True)
        require_editable(job, revision)
        require_paths(await current_paths(transaction, job))
        segment = await get_or_404(transaction, Segment, job.segment_id)
        exported = await read_exported(transaction, segment)
        if exported and (merged := await plan_merge(transaction, job, exported, keep)):
            await apply_merge(transaction, job, segment.frames, exported, merged)
            await transaction.commit()


async def check_may_correct(transaction: Transaction, person: Person, segment_id: str) -> None:
    """Raises `Forbidden` for a reviewer on a gold segment, since its truth decides who qualifies."""
    if person.role == "reviewer" and await transaction.get(Gold, segment_id) is not None:
        raise Forbidden("This segment is gold. Only an operator may correct it.")


async def _set_scope(transaction: Transaction, job: Job, segment: Segment, scope: Scope) -> None:
    """Applies the present scope to the job. A member's job is unpaid, so its scope need not stay fixed."""
    if job.scope != scope:
        job.scope = scope
        for row in await track_rows(transaction, job):
            row.fill(row.track, scope, segment.frames)
