"""A job's changes of state. Each is a compare-and-set, so two parties never both win."""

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
LEASE_EXPIRED = "Its lease ran out, and another worker needed it."


async def move_job(
    transaction: Transaction,
    job_id: str,
    before: JobState,
    after: JobState,
    *conditions: ColumnElement[bool],
    **changes: object,
) -> bool:
    """Moves the job from `before` to `after` if it meets the conditions. Returns whether it did."""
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
    """Ends a lease, and reopens a pool job's segment. The tracks stay with the returned job."""
    returned = await move_job(
        transaction, job.id, "leased", "returned", *conditions, reason=reason, reserved_cents=0
    )
    if returned and job.kind == JobKind.POOL:
        await reopen(transaction, job)


async def renew_lease(transaction: Transaction, job_id: str) -> None:
    """For a job that its holder opens again. The time away does not count as work."""
    in_hand = update(Job).where(col(Job.id) == job_id, col(Job.state) == "leased")
    await transaction.exec(in_hand.values(active_at=now()))


async def return_expired_lease(
    transaction: Transaction, expired_before: datetime, which: ColumnElement[bool]
) -> bool:
    """Ends the lease that has been idle longest, if it has expired. False if there is none."""
    is_expired = col(Job.active_at) < expired_before
    oldest = select(Job).where(which, Job.state == "leased", is_expired).order_by(col(Job.active_at))
    if job := (await transaction.exec(oldest.limit(1))).first():
        await return_job(transaction, job, LEASE_EXPIRED, is_expired)
    return job is not None


async def reopen(transaction: Transaction, job: Job) -> None:
    """Opens a new job on this job's segment, unless that has a result or another job under way."""
    under_way = select(Job.id).where(
        Job.segment_id == job.segment_id,
        Job.kind == JobKind.POOL,
        col(Job.state).in_(("open", "leased", "checking")),
    )
    finished = select(CurrentSubmission.segment_id).where(CurrentSubmission.segment_id == job.segment_id)
    if not (await transaction.exec(select(under_way.exists() | finished.exists()))).one():
        transaction.add(pool_job(job.project_id, job.segment_id))
