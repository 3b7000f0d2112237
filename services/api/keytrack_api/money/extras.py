"""Paying more for a job than its rates gave."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.currencies import check_payable
from keytrack.domain.events import ExtraGranted
from keytrack.domain.pay import Cents
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict, Unavailable
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment, payment_id_of
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.budget import read_budget
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, example
from keytrack_api.long_polling import wait_for
from keytrack_api.money.payments import DECISION_SECONDS, PAYMENT_EXAMPLE, PaymentView, payment_views

router = APIRouter(tags=["money"], dependencies=OPERATORS_ONLY)


class Extra(Value):
    model_config = example(cents=50)

    cents: Cents = Field(gt=0)
    key: str = Field(
        default="",
        pattern=r"^[A-Za-z0-9]{0,32}$",
        description="Names this payment. A job gets one extra for each key, so a repeat is safe.",
    )


class ExtraView(PaymentView):
    model_config = example(**PAYMENT_EXAMPLE, repeated=False)

    repeated: bool = Field(description="It was booked before, and nothing has been added now.")


@router.put("/jobs/{job_id}/extra")
async def pay_extra(context: Ctx, job_id: Id, body: Extra) -> ExtraView:
    """Add to the pay for an accepted job, within the budget. Safe to repeat."""
    payment_id = payment_id_of(job_id, "extra", body.key)
    async with context.db.write() as transaction:
        job = await get_or_404(transaction, Job, job_id)
        if not (job.settled and job.terms.rates.pays):
            raise Conflict("Extra pay goes with a paid job that has been accepted, and this is none.")
        check_payable(job.terms.rates.currency, body.cents)
        repeated = await transaction.get(Payment, payment_id) is not None
        if not repeated:
            budget = await read_budget(transaction, await get_or_404(transaction, Project, job.project_id))
            if budget.unpromised < body.cents + job.terms.fee("extra", body.cents):
                raise Conflict("The budget does not cover this payment. Raise it first.")
            transaction.emit(ExtraGranted(job_id=job_id, cents=body.cents, key=body.key))
            await transaction.commit()

    async def read(session: AsyncSession) -> list[PaymentView]:
        return await payment_views(session, col(Payment.id) == payment_id)

    booked = await wait_for(context, payment_id, DECISION_SECONDS, read, bool)
    if not booked:
        raise Unavailable("The payment is noted, and will be booked once the turk service runs.")
    if booked[0].cents != body.cents:
        raise Conflict(
            f"This job has had its extra, of {booked[0].cents} cents. Name another one with `key`."
        )
    return ExtraView(**dict(booked[0]), repeated=repeated)
