"""The life of a job. Every change of state is a compare-and-set, so two parties never both win."""

from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import col, select, update

from keytrack.domain.jobs import JobKind, JobState
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.workflow.new_jobs import pool_job

NEXT_STATES: dict[JobState, set[JobState]] = {
    "open": {"leased", "withdrawn"},
    "leased": {"checking", "returned"},
    "checking": {"accepted", "leased", "discarded"},
    "accepted": {"discarded"},
}

BLOCKED = "The worker was blocked."
LAPSED = "Its lease ran out, and another worker needed it."


async def move_job(
    transaction: Transaction,
    job_id: str,
    before: JobState,
    after: JobState,
    *conditions: ColumnElement[bool],
    **changes: object,
) -> bool:
    """Whether the job was in state `before` and met the conditions, and so has moved."""
    if after not in NEXT_STATES[before]:
        raise ValueError(f"a job cannot go from {before} to {after}")
    result = await transaction.exec(
        update(Job)
        .where(col(Job.id) == job_id, col(Job.state) == before, *conditions)
        .values(state=after, active_at=now(), **changes)
    )
    transaction.notify(job_id)
    return result.rowcount == 1


async def return_job(
    transaction: Transaction, job: Job, reason: str, *conditions: ColumnElement[bool]
) -> None:
    """The work stays with the returned job. Whoever takes the segment next starts on a new, empty one."""
    returned = await move_job(
        transaction, job.id, "leased", "returned", *conditions, reason=reason, reserved_cents=0
    )
    if returned and job.kind == JobKind.POOL:
        await reopen(transaction, job)


async def return_lapsed(
    transaction: Transaction, lapsed_before: datetime, which: ColumnElement[bool]
) -> bool:
    """Take back the lease that has been silent longest. Whether there was one."""
    is_lapsed = col(Job.active_at) < lapsed_before
    oldest = select(Job).where(which, Job.state == "leased", is_lapsed).order_by(col(Job.active_at))
    if job := (await transaction.exec(oldest.limit(1))).first():
        await return_job(transaction, job, LAPSED, is_lapsed)
    return job is not None


async def reopen(transaction: Transaction, job: Job) -> None:
    """Offer this job's segment again, unless it has a result or someone is on the way to one."""
    under_way = select(Job.id).where(
        Job.segment_id == job.segment_id,
        Job.kind == JobKind.POOL,
        col(Job.state).in_(("open", "leased", "checking")),
    )
    finished = select(CurrentSubmission.segment_id).where(CurrentSubmission.segment_id == job.segment_id)
    if not (await transaction.exec(select(under_way.exists() | finished.exists()))).one():
        transaction.add(pool_job(job.project_id, job.segment_id))
