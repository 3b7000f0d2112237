"""Payments that wait for a person: pay over the cap, and sends of unknown outcome."""

from bisect import bisect_right
from datetime import timedelta
from functools import partial

from sqlmodel import col, select

from keytrack.domain.currencies import least_amount
from keytrack.domain.events import PaymentDecided
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import DECISIONS, Payment
from keytrack.workflow.budget import read_budget, reclaim_reserves
from keytrack.workflow.locks import lock_project
from keytrack_turk.money.ledger import OVER_BUDGET, decline_part, move_payment

MAX_HOLD = timedelta(days=7)


async def apply_decision(context: Context, event: PaymentDecided) -> None:
    async with context.db.read() as session:
        payment = await session.get_one(Payment, event.payment_id)
    before, after = DECISIONS[event.decision]
    if (payment.state, payment.attempts) != (before, event.attempts):
        return
    if event.decision == "release":
        await _release(context, payment)
        return
    async with context.db.write() as transaction:
        await move_payment(transaction, payment, after)
        await transaction.commit()


async def release_old_holds(context: Context) -> None:
    """Ends holds that are seven days old, and retries those that wait for budget. The oldest go first."""
    oldest_allowed = now() - MAX_HOLD
    due = (col(Payment.created_at) < oldest_allowed) | (col(Payment.error) == OVER_BUDGET)
    query = select(Payment).where(Payment.state == "held", due).order_by(col(Payment.created_at))
    async with context.db.read() as session:
        payments = (await session.exec(query)).all()
    for payment in payments:
        await (_end_hold if payment.created_at < oldest_allowed else _release)(context, payment)


async def _release(context: Context, payment: Payment) -> None:
    async with context.db.write() as transaction:
        budget = await read_budget(transaction, await lock_project(transaction, payment.project_id))
        if budget.unpromised >= payment.cents + payment.fee_cents:
            await move_payment(transaction, payment, "due")
        elif payment.error != OVER_BUDGET:
            await move_payment(transaction, payment, "held", OVER_BUDGET)
        await transaction.commit()


async def _end_hold(context: Context, seen: Payment) -> None:
    """Releases as much of the payment as the budget covers, and declines the rest."""
    expired_before = now() - timedelta(seconds=context.settings.lease_seconds)
    async with context.db.write() as transaction:
        project = await lock_project(transaction, seen.project_id)
        payment = await transaction.get_one(Payment, seen.id, with_for_update={"key_share": True})
        if payment.state != "held":
            return
        cost = payment.cents + payment.fee_cents
        budget = await reclaim_reserves(
            transaction, project, expired_before, lambda budget: budget.unpromised >= cost
        )
        fee = partial((await transaction.get_one(Job, payment.job_id)).terms.fee, payment.share)
        coin = least_amount(project.rates.currency)
        amounts = range(coin, payment.cents + 1, coin)
        covered = coin * bisect_right(amounts, budget.unpromised, key=lambda cents: cents + fee(cents))
        if 0 < covered < payment.cents:
            decline_part(transaction, payment, covered, fee(covered))
        await move_payment(transaction, payment, "due" if covered else "declined")
        await transaction.commit()
