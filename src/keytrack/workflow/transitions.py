"""A job's changes of state. Each is a compare-and-set, so two parties never both win."""

from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import col, select, update

from keytrack.domain.jobs import GOLD_KINDS, MUST_PASS_KINDS, JobKind, JobState
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import IS_LIVE, CurrentSubmission, Job
from keytrack.workflow.gold_jobs import forget_tracks
from keytrack.workflow.new_jobs import pool_job
from keytrack.workflow.reputation import update_reputation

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
    transaction: Transaction,
    job: Job,
    reason: str,
    *conditions: ColumnElement[bool],
    handed_back: bool = False,
) -> None:
    """Ends a lease, and reopens a pool job's segment. The tracks stay with it, unless it was a test.

    For a worker's job, the caller holds the project's lock.
    """
    returned = await move_job(
        transaction,
        job.id,
        "leased",
        "returned",
        *conditions,
        reason=reason,
        reserved_cents=0,
        handed_back=handed_back,
    )
    if not returned:
        return
    if job.kind == JobKind.POOL:
        await reopen(transaction, job)
    elif job.kind in MUST_PASS_KINDS:
        await forget_tracks(transaction, job)
    if handed_back and job.kind in GOLD_KINDS:
        await update_reputation(transaction, str(job.holder_id))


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
    """Opens a job in place of this one, unless its segment has another, or a result that it was not to mend.

    The caller holds the project's lock, or two who end jobs at once would each count on the other's.
    """
    live = select(Job.id).where(Job.segment_id == job.segment_id, IS_LIVE)
    finished = select(CurrentSubmission.segment_id).where(CurrentSubmission.segment_id == job.segment_id)
    if job.kind == JobKind.POOL and job.based_on:
        finished = finished.where(CurrentSubmission.submission_id != job.based_on)
    if not (await transaction.exec(select(live.exists() | finished.exists()))).one():
        transaction.add(pool_job(job.project_id, job.segment_id))


async def withdraw_open_job(transaction: Transaction, segment_id: str) -> None:
    unclaimed = select(Job.id).where(Job.segment_id == segment_id, Job.state == "open")
    for job_id in (await transaction.exec(unclaimed)).all():
        await move_job(transaction, job_id, "open", "withdrawn")
