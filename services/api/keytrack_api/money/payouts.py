"""Paying invited workers and charities by hand. A payout is a fixed list: marking it pays what it showed."""

from datetime import datetime

from fastapi import APIRouter, Response
from sqlalchemy import ColumnElement, exists, func, insert, literal
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.currencies import format_amount
from keytrack.domain.tracks import Id
from keytrack.errors import Conflict
from keytrack.infra.db.columns import now
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Payout, PayoutItem
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Project
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.csv_files import csv_reply
from keytrack_api.files import binary

router = APIRouter(tags=["money"], dependencies=OPERATORS_ONLY)


class PayoutView(View):
    model_config = example(
        id="8e5a20c7f3b1d649", cents=12_400, created_at="2027-01-01T09:00:00Z", paid_at=None
    )

    id: str
    cents: int
    created_at: datetime
    paid_at: datetime | None


async def _views(session: AsyncSession, which: ColumnElement[bool]) -> list[PayoutView]:
    query = (
        select(Payout, func.sum(Payment.cents))
        .select_from(Payout)
        .join(PayoutItem)
        .join(Payment)
        .where(which)
    )
    rows = await session.exec(query.group_by(Payout.id).order_by(col(Payout.created_at).desc()))
    return [PayoutView(**dict(payout), cents=cents) for payout, cents in rows]


@router.post("/projects/{project_id}/payouts", status_code=201)
async def create_payout(context: Ctx, project_id: Id) -> PayoutView:
    """Gather all that is owed to invited workers and charities, and is in no payout yet."""
    payout = Payout(project_id=project_id)
    owed = select(Payment.id, literal(payout.id)).where(
        Payment.project_id == project_id,
        Payment.provider == "direct",
        Payment.state == "due",
        ~exists().where(col(PayoutItem.payment_id) == Payment.id),
    )
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id, lock=True)
        transaction.add(payout)
        await transaction.flush()
        await transaction.exec(insert(PayoutItem).from_select(["payment_id", "payout_id"], owed))
        views = await _views(transaction, col(Payout.id) == payout.id)
        if not views:
            raise Conflict("Nothing is owed that is not in a payout already.")
        await transaction.commit()
    return views[0]


@router.get("/projects/{project_id}/payouts")
async def list_payouts(context: Ctx, project_id: Id) -> list[PayoutView]:
    """The project's payouts, newest first."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return await _views(session, col(Payout.project_id) == project_id)


@router.get("/payouts/{payout_id}/csv", response_class=Response, responses={200: binary("text/csv")})
async def download_payout(context: Ctx, payout_id: Id) -> Response:
    """A row for each worker and each charity."""
    payees = (Account.id, Account.name, col(Payment.charity))
    query = (
        select(*payees, func.sum(Payment.cents))
        .join(Payment)
        .join(PayoutItem)
        .where(PayoutItem.payout_id == payout_id)
    )
    amounts: dict[tuple[str, str, str], int] = {}
    async with context.db.read() as session:
        project = await get_or_404(
            session, Project, (await get_or_404(session, Payout, payout_id)).project_id
        )
        for account_id, name, charity, cents in await session.exec(query.group_by(*payees)):
            payee = ("charity", charity, "") if charity else ("worker", name, f"w{account_id}")
            amounts[payee] = amounts.get(payee, 0) + int(cents)
    rows = (
        (kind, name, reference, format_amount(cents, project.rates.currency), project.rates.currency)
        for (kind, name, reference), cents in sorted(amounts.items())
    )
    return csv_reply(f"payout-{payout_id}.csv", ("payee", "name", "id", "amount", "currency"), rows)


@router.post("/payouts/{payout_id}/paid")
async def mark_paid(context: Ctx, payout_id: Id) -> PayoutView:
    """Say that you have paid everyone on it. The ledger follows within seconds. Safe to repeat."""
    async with context.db.write() as transaction:
        payout = await get_or_404(transaction, Payout, payout_id, lock=True)
        payout.paid_at = payout.paid_at or now()
        (view,) = await _views(transaction, col(Payout.id) == payout_id)
        await transaction.commit()
    return view
