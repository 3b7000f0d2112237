"""Booking what the operator has paid by hand."""

from keytrack.infra.context import Context
from keytrack_turk.money.ledger import move_to_paid
from keytrack_turk.providers.direct import Direct

BATCH = 1000  # A payout can hold a month's payments, and others need to write meanwhile.


async def book_payouts(context: Context) -> None:
    while payment_ids := await Direct(context.db).newly_paid(BATCH):
        async with context.db.write() as transaction:
            await move_to_paid(transaction, payment_ids)
            await transaction.commit()
