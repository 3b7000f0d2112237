"""Asking a market about the assignments that workers claim to hold."""

import logging
from datetime import timedelta
from functools import partial

from sqlmodel import col, select

from keytrack.domain.events import AssignmentClaimed
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Admission
from keytrack.workflow.current import discard
from keytrack.workflow.locks import lock_project
from keytrack.workflow.transitions import return_job
from keytrack_turk.market_calls import CALLS_AT_ONCE, CallScheduler, Markets
from keytrack_turk.providers.interface import Busy, Refused
from keytrack_turk.remote_assignments import load_remote_assignment
from keytrack_turk.settling import settle

IDLE = timedelta(minutes=10)
NEVER_HANDED_IN = timedelta(days=2)  # Longer than any market lets an assignment last.

log = logging.getLogger(__name__)


async def admit(context: Context, markets: Markets, event: AssignmentClaimed) -> None:
    """Stores whether the market confirms a claim. The first answer is kept.

    The gateway deletes a refused claim, so the worker can try again.
    """
    async with context.db.read() as session:
        if await session.get(Assignment, event.entry_id) is None:
            return
        listing, assignment = await load_remote_assignment(session, event.entry_id)
    refusal = None
    try:
        await (await markets.get(listing.terms.market)).admit(assignment)
    except Busy:
        raise  # The event is tried again, and the worker's page waits.
    except Refused as error:
        refusal = str(error)
        log.info("A claim on listing %s was refused: %s", listing.id, refusal)
    async with context.db.write() as transaction:
        if await transaction.get(Assignment, event.entry_id, with_for_update={"key_share": True}):
            insert = transaction.upsert(Admission).values(entry_id=event.entry_id, refusal=refusal)
            await transaction.exec(insert.on_conflict_do_nothing())
            transaction.notify(event.entry_id)
            await transaction.commit()


async def follow_assignments(context: Context, scheduler: CallScheduler) -> None:
    """Settles accepted jobs once their market confirms them, and ends leases that were given up there.

    Until a job is settled, it is neither paid nor used.
    """
    awaited = (col(Job.state) == "accepted") & ~col(Job.settled)
    idle = (col(Job.state) == "leased") & (col(Job.active_at) < now() - IDLE)
    async with context.db.read() as session:
        jobs = (await session.exec(select(Job).where(col(Job.entry_id).is_not(None), awaited | idle))).all()
    await scheduler.run(
        {f"Following the {job.state} job {job.id}": partial(_follow, context, job) for job in jobs},
        CALLS_AT_ONCE,
    )


async def _follow(context: Context, job: Job, markets: Markets) -> None:
    async with context.db.read() as session:
        _, assignment = await load_remote_assignment(session, job.entry_id)
    status = await (await markets.get(job.terms.market)).status(assignment)
    limit = timedelta(seconds=context.settings.lease_seconds) if job.state == "leased" else NEVER_HANDED_IN
    if (
        status != "gone"
        and now() - job.active_at < limit
        and (status, job.state) != ("handed_in", "accepted")
    ):
        return
    async with context.db.write() as transaction:
        await lock_project(transaction, job.project_id)
        if job.state == "leased":
            await return_job(
                transaction,
                job,
                "The task was given up on the market.",
                col(Job.active_at) == job.active_at,
                handed_back=status == "gone",
            )
        elif status == "handed_in":
            await settle(transaction, job.id)
        elif not (await transaction.get_one(Job, job.id)).settled:
            await discard(transaction, job, "The market does not confirm that this worker handed it in.")
        await transaction.commit()
