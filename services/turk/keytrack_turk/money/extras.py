"""Pay that the operator adds to a job."""

from keytrack.domain.events import ExtraGranted
from keytrack.infra.context import Context
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment, payment_id_of
from keytrack.workflow.budget import read_budget
from keytrack.workflow.locks import lock_project
from keytrack_turk.money.ledger import OVER_BUDGET, book


async def book_extra(context: Context, event: ExtraGranted) -> None:
    """Books the extra once. If the budget no longer covers it, it is held."""
    async with context.db.write() as transaction:
        job = await transaction.get_one(Job, event.job_id)
        budget = await read_budget(transaction, await lock_project(transaction, job.project_id))
        if await transaction.get(Payment, payment_id_of(job.id, "extra", event.key)):
            return
        covered = budget.unpromised >= event.cents + job.terms.fee("extra", event.cents)
        payment = await book(transaction, job, "extra", event.cents, held=not covered, key=event.key)
        payment.error = None if covered else OVER_BUDGET
        transaction.notify(payment.id)
        await transaction.commit()
