"""Sending a payment at most once: note the attempt, make it, and never repeat one that may have worked."""

from datetime import timedelta
from functools import partial

from sqlalchemy import exists
from sqlmodel import col, select

from keytrack.context import Context
from keytrack.db.columns import now
from keytrack.db.tables.crowd import Payout, PayoutItem
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.money import Payment, PaymentState
from keytrack.thanks import thanks_for
from keytrack_turk.money.ledger import move_payment
from keytrack_turk.providers.direct import Direct
from keytrack_turk.providers.interface import Provider, Refused, Ticket, Transfer
from keytrack_turk.rounds import Markets, Rounds
from keytrack_turk.tickets import ticket_of

ORDER = ("reward", "bonus", "over_cap", "donation")
UNKNOWN = (
    "The call to pay this got no answer, and the provider does not show it as paid. Look there, then decide."
)


async def send_payments(context: Context, rounds: Rounds) -> None:
    # An attempt that is younger may still be under way in another replica.
    stalled = col(Payment.changed_at) < now() - timedelta(seconds=context.settings.market_patience_seconds)
    handed_over = exists().where(
        col(PayoutItem.payment_id) == Payment.id,
        col(Payout.id) == PayoutItem.payout_id,
        col(Payout.paid_at).is_not(None),
    )
    query = select(Payment).where(
        col(Payment.state).in_(("due", "unknown")) | ((col(Payment.state) == "sending") & stalled),
        (col(Payment.provider) != "direct") | handed_over,
    )
    async with context.db.read() as session:
        payments = sorted(await session.exec(query), key=lambda payment: ORDER.index(payment.share))
    await rounds.run({f"Sending {payment.id}": partial(_send, context, payment) for payment in payments})


async def _send(context: Context, payment: Payment, markets: Markets) -> None:
    transfer = await _transfer(context, payment)
    if transfer is None:
        return
    provider: Provider = (
        Direct(context.db) if payment.provider == "direct" else await markets.get(payment.provider)
    )
    if payment.attempts and await provider.was_paid(transfer):
        await _move(context, payment, "paid")
    elif payment.state != "due" and not provider.may_repeat(transfer):
        await _move(context, payment, "unknown", UNKNOWN)
    elif await _move(context, payment, "sending"):
        try:
            await provider.pay(transfer)
        except Refused as refusal:
            await _move(context, payment, "due", str(refusal))
        else:
            await _move(context, payment, "paid")


async def _transfer(context: Context, payment: Payment) -> Transfer | None:
    """None while an earlier payment of the job is open: a market tells bonuses apart only by their order."""
    ticket, earlier = Ticket("", payment.account_id, payment.job_id, ""), []
    if payment.provider != "direct":
        async with context.db.read() as session:
            _, ticket = await ticket_of(session, (await session.get_one(Job, payment.job_id)).entry_id)
            before = col(Payment.share).in_(ORDER[: ORDER.index(payment.share)])
            earlier = list(
                await session.exec(select(Payment).where(Payment.job_id == payment.job_id, before))
            )
    if any(other.state != "paid" for other in earlier):
        return None
    bonuses = tuple(other.cents for other in earlier if other.share != "reward")
    return Transfer(
        payment.id, ticket, payment.share == "reward", payment.cents, thanks_for(payment.job_id), bonuses
    )


async def _move(context: Context, payment: Payment, state: PaymentState, error: str | None = None) -> bool:
    async with context.db.write() as transaction:
        moved = await move_payment(transaction, payment, state, error)
        await transaction.commit()
    return moved
