"""Having a blocked worker's jobs done again."""

from sqlmodel import col, select

from keytrack.domain.events import WorkerBlocked
from keytrack.infra.context import Context
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import discard
from keytrack.workflow.locks import lock_project
from keytrack.workflow.transitions import BLOCKED
from keytrack_turk.quality.reputation import update_flagged_reputations


async def redo_blocked_work(context: Context, event: WorkerBlocked) -> None:
    """Discards the worker's settled jobs. An unsettled one is paid first, and discarded when it settles."""
    accepted = select(Job).where(Job.holder_id == event.account_id, Job.state == "accepted", col(Job.settled))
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
                return
            for job in jobs:
                await discard(transaction, job, BLOCKED)
            await transaction.commit()
