"""The operator's own workers, who come by invitation and are paid by hand from a payout list."""

from sqlmodel import col, select

from keytrack.db.database import Database
from keytrack.db.tables.crowd import Payout, PayoutItem
from keytrack_turk.providers.interface import Group, Refused, Standing, Ticket, Transfer


class Direct:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def standing(self, ticket: Ticket) -> Standing:
        """Submitting is handing in: the gateway itself has vouched for the worker."""
        return "handed_in"

    def may_repeat(self, transfer: Transfer) -> bool:
        return True

    async def pay(self, transfer: Transfer) -> None:
        """The operator moves the money; this only takes their word for it."""
        if not await self.was_paid(transfer):
            raise Refused("It is in no payout that has been marked as paid.")

    async def was_paid(self, transfer: Transfer) -> bool:
        paid = (
            select(Payout.id)
            .join(PayoutItem)
            .where(PayoutItem.payment_id == transfer.id, col(Payout.paid_at).is_not(None))
        )
        async with self._db.read() as session:
            return (await session.exec(paid)).first() is not None

    async def grant(self, project_id: str, worker: str, group: Group) -> None:
        """There is nobody to tell: the gateway reads qualifications and blocks from the database."""
