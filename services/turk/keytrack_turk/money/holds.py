"""Payments that wait for a person: pay over the cap, and sends of unknown outcome."""

from datetime import timedelta

from sqlmodel import col, select

from keytrack.context import Context
from keytrack.db.budget import lock_project, read_budget
from keytrack.db.columns import now
from keytrack.db.tables.money import DECISIONS, Payment
from keytrack.events.catalogue import PaymentDecided
from keytrack_turk.money.ledger import move_payment

LONGEST_HOLD = timedelta(days=7)
OVER_BUDGET = "This is due, and is released as soon as the budget is raised to cover it."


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
    due = (col(Payment.created_at) < now() - LONGEST_HOLD) | (col(Payment.error) == OVER_BUDGET)
    async with context.db.read() as session:
        payments = (await session.exec(select(Payment).where(Payment.state == "held", due))).all()
    for payment in payments:
        await _release(context, payment)


async def _release(context: Context, payment: Payment) -> None:
    async with context.db.write() as transaction:
        budget = await read_budget(transaction, await lock_project(transaction, payment.project_id))
        if budget.unpromised >= payment.cents + payment.fee_cents:
            await move_payment(transaction, payment, "due")
        elif payment.error != OVER_BUDGET:
            await move_payment(transaction, payment, "held", OVER_BUDGET)
        await transaction.commit()
