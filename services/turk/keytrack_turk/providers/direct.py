"""The operator's own workers, who come by invitation and are paid by hand from a payout list."""

from collections.abc import Sequence

from sqlmodel import col, select

from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.crowd import Payout, PayoutItem
from keytrack.infra.db.tables.money import Payment
from keytrack_turk.providers.interface import AssignmentStatus, Group, Refused, RemoteAssignment, Transfer

_PAID = select(PayoutItem.payment_id).join(Payout).where(col(Payout.paid_at).is_not(None))


class Direct:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def status(self, assignment: RemoteAssignment) -> AssignmentStatus:
        """An invited worker hands a job in by submitting it."""
        return "handed_in"

    def may_repeat(self, transfer: Transfer) -> bool:
        return True

    async def pay(self, transfer: Transfer) -> bool:
        """Sends nothing. Raises `Refused` unless the operator has marked its payout as paid."""
        if not await self.was_paid(transfer):
            raise Refused("It is in no payout that has been marked as paid.")
        return True

    async def was_paid(self, transfer: Transfer) -> bool:
        async with self._db.read() as session:
            return (await session.exec(_PAID.where(PayoutItem.payment_id == transfer.id))).first() is not None

    async def newly_paid(self, limit: int) -> Sequence[str]:
        """The ids of at most `limit` due payments whose payout is marked as paid."""
        async with self._db.read() as session:
            return (await session.exec(_PAID.join(Payment).where(Payment.state == "due").limit(limit))).all()

    async def grant(self, project_id: str, worker: str, group: Group) -> None:
        """There is nobody to tell: the gateway reads qualifications and blocks from the database."""
