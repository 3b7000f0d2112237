"""Paying on a market at most once: note the attempt, make it, and never repeat one that may have worked."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.thanks import thanks_for
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment, PaymentState
from keytrack_turk.market_calls import CALLS_AT_ONCE, CallScheduler, MarketCall, Markets
from keytrack_turk.money.ledger import move_payment
from keytrack_turk.providers.interface import Refused, Transfer
from keytrack_turk.remote_assignments import load_remote_assignment

UNKNOWN = (
    "The call to pay this got no answer, and the provider does not show it as paid. Look there, then decide."
)
NEVER_LISTED = (
    "The provider took this a day ago, and still does not show it as paid. Look there, then decide."
)
QUEUED_AT_MOST = timedelta(days=1)


async def send_payments(context: Context, scheduler: CallScheduler) -> None:
    # An attempt that is younger may still be under way in another replica.
    stalled = col(Payment.changed_at) < now() - timedelta(seconds=context.settings.market_patience_seconds)
    query = select(Payment).where(
        col(Payment.state).in_(("due", "queued", "unknown")) | ((col(Payment.state) == "sending") & stalled),
        Payment.provider != "direct",
    )
    by_job = defaultdict(list)
    async with context.db.read() as session:
        for payment in await session.exec(query.order_by(col(Payment.share) != "reward", Payment.id)):
            by_job[payment.job_id].append(payment)
    calls: dict[str, MarketCall] = {
        f"Sending {', '.join(each.id for each in payments)}": partial(_send_in_order, context, payments)
        for payments in by_job.values()
    }
    await scheduler.run(calls, CALLS_AT_ONCE)


async def _send_in_order(context: Context, payments: Sequence[Payment], markets: Markets) -> None:
    for payment in payments:
        await _send(context, payment, markets)


async def _send(context: Context, payment: Payment, markets: Markets) -> None:
    async with context.db.read() as session:
        listing, assignment = await load_remote_assignment(
            session, (await session.get_one(Job, payment.job_id)).entry_id
        )
        others = await _others(session, payment)
    if payment.share != "reward" and any(map(_blocks_bonus, others)):
        return
    earlier = tuple(other.cents for other in others if other.state == "paid" and other.share != "reward")
    is_reward = payment.share == "reward"
    transfer = Transfer(payment.id, assignment, is_reward, payment.cents, thanks_for(payment.job_id), earlier)
    provider = await markets.get(listing.terms.market)
    # Before the first attempt too: a database restored from a backup does not know of later ones.
    if await provider.was_paid(transfer):
        await _move(context, payment, "paid", others_seen=others)
    elif payment.state == "queued":
        if now() - payment.changed_at > QUEUED_AT_MOST:
            await _move(context, payment, "unknown", NEVER_LISTED)
    elif payment.state != "due" and not provider.may_repeat(transfer):
        if payment.state != "unknown":
            await _move(context, payment, "unknown", UNKNOWN)
    elif await _move(context, payment, "sending", others_seen=others):
        try:
            is_paid = await provider.pay(transfer)
        except Refused as refusal:
            await _move(context, payment, "due", str(refusal))
        else:
            await _move(context, payment, "paid" if is_paid else "queued")
            if not is_paid and await provider.was_paid(transfer):
                await _move(context, payment, "paid")


async def _others(session: AsyncSession, payment: Payment) -> list[Payment]:
    """The job's other payments on the same market."""
    query = select(Payment).where(
        Payment.job_id == payment.job_id, Payment.provider == payment.provider, Payment.id != payment.id
    )
    return list(await session.exec(query.order_by(Payment.id)))


def _blocks_bonus(other: Payment) -> bool:
    """Bonuses follow the reward, and go one at a time: Prolific tells them apart only by their amounts."""
    return (
        other.state != "paid" if other.share == "reward" else other.state in ("sending", "queued", "unknown")
    )


async def _move(
    context: Context,
    payment: Payment,
    state: PaymentState,
    error: str | None = None,
    others_seen: Sequence[Payment] = (),
) -> bool:
    """Changes the payment's state, unless it or one of `others_seen` has changed since it was read."""
    async with context.db.write() as transaction:
        await transaction.get(Job, payment.job_id, with_for_update={"key_share": True})
        if others_seen and _progress(await _others(transaction, payment)) != _progress(others_seen):
            return False
        moved = await move_payment(transaction, payment, state, error)
        await transaction.commit()
    return moved


def _progress(payments: Sequence[Payment]) -> list[tuple[PaymentState, int]]:
    return [(payment.state, payment.attempts) for payment in payments]
