"""Finding a job for its holder, and checking what they may do with it."""

from collections.abc import Sequence

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobState
from keytrack.errors import Conflict, Forbidden, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.work import TrackRow
from keytrack.workflow.locks import lock_project_of
from keytrack.workflow.people import SHUT_OUT, Person
from keytrack.workflow.transitions import return_job

MAX_PAUSE_SECONDS = 180  # The rest of a longer pause is a break, and does not count as work.


async def held_job(session: AsyncSession, account: Person, job_id: str, *, lock: bool = False) -> Job:
    """The job, if this person holds it.

    Someone else's raises the same `NotFound` as one that does not exist.
    """
    job = await session.get(Job, job_id, with_for_update={"key_share": True} if lock else None)
    if job is None or (job.holder_id, job.entry_id) != (account.id, account.entry_id):
        raise NotFound("You hold no job with this id.")
    return job


def require_editable(job: Job, revision: int) -> None:
    if job.state == "returned":
        raise Conflict(f"This job is no longer yours. {job.reason}")
    if job.state != "leased":
        raise Conflict("This job has been submitted, and can no longer be changed.")
    if revision != job.revision:
        raise Conflict(f"Revision {revision} is stale: the job is at revision {job.revision}.")


def record_activity(job: Job) -> None:
    """Adds the time since the last activity to the job's working time, and renews the lease."""
    moment = now()
    job.seconds += min((moment - job.active_at).total_seconds(), MAX_PAUSE_SECONDS)
    job.active_at = moment


async def track_rows(session: AsyncSession, job: Job) -> Sequence[TrackRow]:
    query = select(TrackRow).where(TrackRow.job_id == job.id).order_by(col(TrackRow.position))
    return (await session.exec(query)).all()


async def give_up_job(context: Context, account: Person, job_id: str, reason: str) -> None:
    """Ends the lease at its holder's request. Safe to repeat."""
    async with context.db.write() as transaction:
        await lock_project_of(transaction, job_id)
        job = await held_job(transaction, account, job_id, lock=True)
        if job.state != "returned":
            require_editable(job, job.revision)
            record_activity(job)
            await return_job(transaction, job, reason, handed_back=True)
            await transaction.commit()


def check_may_see(account: Person, state: JobState) -> None:
    """Raises `Forbidden` for someone who is shut out, unless they submitted this job on a market.

    Such work is paid only if its worker can still hand it in to the market.
    """
    if account.shut_out and not (account.entry_id and state in ("checking", "accepted")):
        raise Forbidden(SHUT_OUT)
