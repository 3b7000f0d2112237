"""The life of a job. Every change of state is a compare-and-set, so two parties never both win.

open -> leased -> checking -> accepted
  |       |          '-> leased
  |       '-> returned
  '-> withdrawn
"""

from sqlalchemy import ColumnElement
from sqlmodel import col, update

from keytrack.db.columns import now
from keytrack.db.database import Transaction
from keytrack.db.tables.jobs import CurrentSubmission, Job, JobState

NEXT_STATES: dict[JobState, set[JobState]] = {
    "open": {"leased", "withdrawn"},
    "leased": {"checking", "returned"},
    "checking": {"accepted", "leased"},
}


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
    transaction.hint(job_id)
    return result.rowcount == 1


async def return_job(transaction: Transaction, job: Job, reason: str) -> None:
    """The work stays with the returned job. Whoever takes the segment next starts on a new, empty one."""
    returned = await move_job(transaction, job.id, "leased", "returned", reason=reason)
    if returned and job.pooled and await transaction.get(CurrentSubmission, job.segment_id) is None:
        transaction.add(Job(project_id=job.project_id, segment_id=job.segment_id))
