"""Payments and the ledger, for the operator."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import Decision, PaymentDecided
from keytrack.domain.pay import Share
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.money import DECISIONS, LedgerEntry, LedgerEvent, Payment, PaymentState
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.budget import read_budget
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.long_polling import wait_for

router = APIRouter(tags=["money"], dependencies=OPERATORS_ONLY)

DECISION_SECONDS = 5

Skip = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=10_000)]

_EXAMPLE = {"worker": "Worker 1", "share": "bonus", "cents": 45, "fee_cents": 9}
PAYMENT_EXAMPLE = _EXAMPLE | {
    "id": "4c9a1be07d52f368-bonus",
    "job_id": "4c9a1be07d52f368",
    "account_id": "6d0f3b82c97a41e5",
    "provider": "mturk",
    "charity": None,
    "state": "paid",
    "error": None,
    "created_at": "2027-01-01T09:00:00Z",
}


class PaymentView(View):
    model_config = example(**PAYMENT_EXAMPLE)

    id: str
    job_id: str
    account_id: str
    worker: str
    share: Share
    provider: str
    charity: str | None
    cents: int
    fee_cents: int
    state: PaymentState
    error: str | None
    created_at: datetime


class LedgerLine(View):
    model_config = example(
        **_EXAMPLE, payment_id="4c9a1be07d52f368-bonus", event="paid", at="2027-01-01T09:00:00Z"
    )

    payment_id: str
    event: LedgerEvent
    worker: str
    share: Share
    cents: int
    fee_cents: int
    at: datetime


class Verdict(Value):
    model_config = example(decision="release")

    decision: Decision = Field(
        description="Release or decline a `held` payment. Of an `unknown` one, say what the provider shows."
    )


async def payment_views(
    session: AsyncSession, *which: ColumnElement[bool], skip: int = 0, limit: int = 1
) -> list[PaymentView]:
    query = (
        select(Payment, Account.name)
        .join(Account)
        .where(*which)
        .order_by(col(Payment.created_at).desc(), Payment.id)
    )
    return [
        PaymentView(**dict(payment), worker=name)
        for payment, name in await session.exec(query.offset(skip).limit(limit))
    ]


@router.get("/projects/{project_id}/payments")
async def list_payments(
    context: Ctx,
    project_id: Id,
    troubled: Annotated[
        bool, Query(description="Only those that are held, unknown, or refused by the provider.")
    ] = False,
    share: Share | None = None,
    skip: Skip = 0,
    limit: Limit = 100,
) -> list[PaymentView]:
    """Payments as they stand now, newest first."""
    which = [col(Payment.project_id) == project_id]
    if share:
        which.append(col(Payment.share) == share)
    if troubled:
        which.append((col(Payment.state) == "held") | col(Payment.error).is_not(None))
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return await payment_views(session, *which, skip=skip, limit=limit)


@router.get("/projects/{project_id}/ledger")
async def show_ledger(context: Ctx, project_id: Id, skip: Skip = 0, limit: Limit = 100) -> list[LedgerLine]:
    """All that has happened to the project's money, newest first. No line is ever changed or removed."""
    query = (
        select(LedgerEntry, col(Payment.share), Account.name)
        .join(Payment, col(Payment.id) == LedgerEntry.payment_id)
        .join(Account, col(Account.id) == Payment.account_id)
        .where(LedgerEntry.project_id == project_id)
        .order_by(col(LedgerEntry.at).desc(), LedgerEntry.payment_id)
    )
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        lines = await session.exec(query.offset(skip).limit(limit))
        return [LedgerLine(**dict(entry), share=share, worker=name) for entry, share, name in lines]


@router.post("/payments/{payment_id}/decision", status_code=202)
async def decide_payment(context: Ctx, payment_id: Id, body: Verdict) -> PaymentView:
    """Decide on a payment that waits for you. The reply shows the result if the turk service is running."""
    before, _ = DECISIONS[body.decision]
    async with context.db.write() as transaction:
        payment = await get_or_404(transaction, Payment, payment_id)
        if payment.state != before:
            raise Conflict(
                f"That decision is for a payment that is {before}, and this one is {payment.state}."
            )
        if body.decision == "release":
            budget = await read_budget(
                transaction, await get_or_404(transaction, Project, payment.project_id)
            )
            if budget.unpromised < payment.cents + payment.fee_cents:
                raise Conflict("The budget does not cover this payment. Raise it first.")
        transaction.emit(
            PaymentDecided(payment_id=payment_id, decision=body.decision, attempts=payment.attempts)
        )
        await transaction.commit()

    async def read(session: AsyncSession) -> PaymentView:
        return (await payment_views(session, col(Payment.id) == payment_id))[0]

    return await wait_for(context, payment_id, DECISION_SECONDS, read, lambda view: view.state != before)
