"""Delivery within one process, straight from the outbox. A row stays there until it is acknowledged."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from functools import partial

from sqlmodel import col, delete, select, update

from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.events.transport import (
    BATCH,
    CRASHED,
    DELIVERY_LIMIT,
    POLL_SECONDS,
    Delivery,
    add_dead_letter,
)


class LocalTransport:
    """For a process that has the outbox to itself. Unacknowledged deliveries are known only in memory."""

    connected = True

    def __init__(self, db: Database) -> None:
        self._db = db

    async def start(self) -> None:
        """Counts a restart for each due row, and dead-letters those that have seen too many."""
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
        """Rows are fetched and deleted in batches, so a backlog does not cost a commit an event."""
        unacknowledged: set[str] = set()
        done: list[str] = []
        capacity = asyncio.Semaphore(at_once)

        async def acknowledge(row_id: str) -> None:
            done.append(row_id)
            capacity.release()
            self._db.signals.outbox.wake(queue)

        with self._db.signals.outbox.subscribe(queue) as waiter:
            while True:
                if finished := done.copy():
                    done.clear()
                    await self._delete(finished)
                    unacknowledged.difference_update(finished)
                pause = POLL_SECONDS
                for row in await self._next(queue, unacknowledged):
                    if (early := (row.due_at - now()).total_seconds()) > 0:
                        pause = min(pause, early)
                        break
                    await capacity.acquire()
                    unacknowledged.add(row.id)
                    yield Delivery(row, partial(acknowledge, row.id))
                await waiter.wait(pause)

    async def _next(self, queue: str, unacknowledged: set[str]) -> Sequence[OutboxRow]:
        query = select(OutboxRow).where(
            OutboxRow.queue == queue, col(OutboxRow.id).not_in(list(unacknowledged))
        )
        async with self._db.read() as session:
            return (await session.exec(query.order_by(col(OutboxRow.due_at)).limit(BATCH))).all()

    async def _delete(self, row_ids: list[str]) -> None:
        async with self._db.write() as transaction:
            await transaction.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(row_ids)))
            await transaction.commit()
