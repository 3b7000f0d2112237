"""Payments, added up."""

from collections import defaultdict

from pydantic import Field
from sqlalchemy import ColumnElement, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack_api.common import View

# For a query that has Job.
EARNED_BY_JOB = (
    select(func.coalesce(func.sum(Payment.cents), 0))
    .where(Payment.job_id == Job.id, Payment.state != "declined")
    .scalar_subquery()
)


class Totals(View):
    owed_cents: int = Field(default=0, description="To workers.")
    paid_cents: int = Field(default=0, description="To workers.")
    held_cents: int = Field(default=0, description="Over the cap, and waiting for review.")
    donated_cents: int = 0
    charity_owed_cents: int = Field(default=0, description="The part of the donations that is not yet paid.")
    fee_cents: int = Field(default=0, description="The market's cut of what is owed and paid.")

    @property
    def earned_cents(self) -> int:
        return self.owed_cents + self.paid_cents + self.donated_cents


async def totals_by_worker(session: AsyncSession, which: ColumnElement[bool]) -> dict[str, Totals]:
    totals: defaultdict[str, Totals] = defaultdict(Totals)
    sums = (func.sum(Payment.cents), func.sum(Payment.fee_cents))
    for donation in (False, True):
        query = select(Payment.account_id, col(Payment.state), *sums).where(
            which, Payment.state != "declined", (col(Payment.share) == "donation") == donation
        )
        for account_id, state, cents, fee in await session.exec(
            query.group_by(Payment.account_id, col(Payment.state))
        ):
            total = totals[account_id]
            if state == "held":
                total.held_cents += int(cents)
                continue
            total.fee_cents += int(fee)
            if donation:
                total.donated_cents += int(cents)
                total.charity_owed_cents += int(cents) if state != "paid" else 0
            elif state == "paid":
                total.paid_cents += int(cents)
            else:
                total.owed_cents += int(cents)
    return totals


async def totals_of(session: AsyncSession, which: ColumnElement[bool]) -> Totals:
    parts = (await totals_by_worker(session, which)).values()
    return Totals(**{name: sum(getattr(part, name) for part in parts) for name in Totals.model_fields})
