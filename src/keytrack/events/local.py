"""Delivery within one process, straight from the outbox. A row stays there until it is acknowledged."""

import asyncio
from collections.abc import AsyncGenerator
from functools import partial

from sqlmodel import col, delete, select, update

from keytrack.db.columns import now
from keytrack.db.database import Database
from keytrack.db.tables.events import OutboxRow
from keytrack.events.transport import CRASHED, DELIVERY_LIMIT, POLL_SECONDS, Delivery, add_dead_letter


class LocalTransport:
    """Needs the outbox to itself: what is in hand is only known in memory."""

    connected = True

    def __init__(self, db: Database) -> None:
        self._db = db

    async def start(self) -> None:
        """Count this start against the rows left over, so that one that kills the process is not for ever."""
        async with self._db.write() as transaction:
            await transaction.exec(
                update(OutboxRow)
                .where(col(OutboxRow.due_at) <= now())
                .values(restarts=OutboxRow.restarts + 1)
            )
            for row in await transaction.exec(select(OutboxRow).where(OutboxRow.restarts > DELIVERY_LIMIT)):
                await add_dead_letter(transaction, row, CRASHED)
                await transaction.delete(row)
            await transaction.commit()

    async def depths(self, queues: list[str]) -> dict[str, int]:
        return {}

    async def run(self) -> None:
        await asyncio.Future()

    async def deliveries(self, queue: str, at_once: int) -> AsyncGenerator[Delivery]:
        in_hand: set[str] = set()

        async def acknowledge(row_id: str) -> None:
            async with self._db.write() as transaction:
                await transaction.exec(delete(OutboxRow).where(col(OutboxRow.id) == row_id))
                await transaction.commit()
            in_hand.remove(row_id)
            self._db.signals.outbox.ring(queue)

        with self._db.signals.outbox.watch(queue) as alarm:
            while True:
                query = (
                    select(OutboxRow)
                    .where(OutboxRow.queue == queue, col(OutboxRow.id).not_in(list(in_hand)))
                    .order_by(col(OutboxRow.due_at))
                    .limit(at_once - len(in_hand))
                )
                async with self._db.read() as session:
                    rows = (await session.exec(query)).all()
                pause = POLL_SECONDS
                for row in rows:
                    if (early := (row.due_at - now()).total_seconds()) > 0:
                        pause = min(pause, early)
                        break
                    in_hand.add(row.id)
                    yield Delivery(row, partial(acknowledge, row.id))
                await alarm.sleep(pause)
