"""When accepted work starts to count. Callers hold the project's lock."""

from keytrack.domain.events import JobSettled
from keytrack.domain.jobs import PAID_KINDS, RESULT_KINDS
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import choose_current, discard
from keytrack.workflow.omissions import LOSES_BOXES, began_with_blocked_work, loses_boxes
from keytrack.workflow.transitions import BLOCKED, move_job
from keytrack_turk.money.ledger import book_pay


async def settle(transaction: Transaction, job_id: str) -> None:
    """Turns the job's reserve into payments, and makes its submission current unless a better one exists."""
    job = await transaction.get_one(Job, job_id, populate_existing=True)
    if job.settled or job.state != "accepted":
        return
    job.settled, job.reserved_cents = True, 0
    await book_pay(transaction, job)
    is_blocked = (await transaction.get_one(Account, job.holder_id)).blocked
    if is_blocked or await began_with_blocked_work(transaction, job):
        await discard(transaction, job, BLOCKED)
    elif await loses_boxes(transaction, job):
        await move_job(transaction, job.id, "accepted", "discarded", reason=LOSES_BOXES)
    elif job.kind in RESULT_KINDS:
        await choose_current(transaction, job)
    if job.kind in PAID_KINDS:
        transaction.emit(JobSettled(job_id=job.id))
