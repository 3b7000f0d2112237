"""When accepted work starts to count. Callers hold the project's lock."""

from keytrack.domain.events import JobSettled
from keytrack.domain.jobs import PAID_KINDS, RESULT_KINDS
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import choose_current, discard
from keytrack.workflow.transitions import BLOCKED
from keytrack_turk.money.ledger import book_pay


async def settle(transaction: Transaction, job_id: str) -> None:
    """Turns the job's reserve into payments, and makes its submission current unless a better one exists."""
    job = await transaction.get_one(Job, job_id, populate_existing=True)
    if job.settled or job.state != "accepted":
        return
    job.settled, job.reserved_cents = True, 0
    await book_pay(transaction, job)
    if (await transaction.get_one(Account, job.holder_id)).blocked:
        await discard(transaction, job, BLOCKED)
    elif job.kind in RESULT_KINDS:
        await choose_current(transaction, job)
    if job.kind in PAID_KINDS:
        transaction.emit(JobSettled(job_id=job.id))
