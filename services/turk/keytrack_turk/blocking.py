"""Having a blocked worker's jobs done again."""

from sqlmodel import col, select

from keytrack.domain.events import WorkerBlocked
from keytrack.infra.context import Context
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import discard
from keytrack.workflow.locks import lock_project
from keytrack.workflow.omissions import began_with_work_of
from keytrack.workflow.reputation import update_flagged_reputations
from keytrack.workflow.transitions import BLOCKED
from keytrack_turk.quality.omissions import redo_omissions


async def redo_blocked_work(context: Context, event: WorkerBlocked) -> None:
    """Discards the worker's settled jobs, and others' that began with their tracks.

    An unsettled one is paid first, and discarded when it settles.
    """
    their_segments = select(Job.segment_id).where(Job.holder_id == event.account_id).correlate(None)
    theirs = (col(Job.holder_id) == event.account_id) | began_with_work_of(
        col(Account.id) == event.account_id
    )
    accepted = select(Job).where(
        col(Job.segment_id).in_(their_segments), theirs, Job.state == "accepted", col(Job.settled)
    )
    while True:
        async with context.db.write() as transaction:
            account = await transaction.get(Account, event.account_id)
            if account is None:  # Their project has been deleted.
                return
            await lock_project(transaction, str(account.project_id))
            jobs = (await transaction.exec(accepted.limit(20))).all()
            if not jobs:
                await update_flagged_reputations(transaction, str(account.project_id))
                await transaction.commit()
                break
            for job in jobs:
                await discard(transaction, job, BLOCKED)
            await transaction.commit()
    await redo_omissions(context, str(account.project_id))
