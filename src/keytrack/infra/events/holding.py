"""Holding a RabbitMQ message for as long as its handler takes.

A broker takes a message back if it is not acknowledged in time, by default after 30 minutes. So a slow one is
acknowledged early and moved to the outbox, where its due time is put off for as long as its handler lives.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from aio_pika.abc import AbstractIncomingMessage
from sqlmodel import col, delete

from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.events import Message, OutboxRow
from keytrack.infra.events.transport import retry_forever

RENEW_SECONDS = 20  # A broker's limit cannot be under a minute.
_RENEWALS_AHEAD = 3

Acknowledge = Callable[[Message, AbstractIncomingMessage], Awaitable[None]]


class HeldMessage:
    """`on_moved` is called with 1 just before the message leaves the broker, and with -1 when it is done."""

    def __init__(
        self,
        db: Database,
        incoming: AbstractIncomingMessage,
        acknowledge: Acknowledge,
        on_moved: Callable[[int], Awaitable[None]],
    ) -> None:
        self.message = Message.model_validate_json(incoming.body)
        self._db, self._on_moved = db, on_moved
        self._acknowledge = partial(acknowledge, self.message, incoming)
        self._done = asyncio.Event()
        self.keeper = asyncio.create_task(self._keep())

    async def finish(self) -> None:
        self._done.set()
        await self.keeper

    async def _keep(self) -> None:
        if await self._is_done_soon():
            await self._acknowledge()
            return
        # If this process dies, the row falls due. That counts as a failure, so that it cannot go on for ever.
        row = OutboxRow(**self.message.model_dump())
        row.failures += 1
        await retry_forever("Keeping a slow event", partial(self._put_off, row))
        await self._on_moved(1)
        await self._acknowledge()
        while not await self._is_done_soon():
            await retry_forever("Keeping a slow event", partial(self._put_off, row))
        await retry_forever("Noting a handled event", partial(self._delete, row))
        await self._on_moved(-1)

    async def _is_done_soon(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(RENEW_SECONDS):
                await self._done.wait()
        return self._done.is_set()

    async def _put_off(self, row: OutboxRow) -> None:
        row.due_at = now() + timedelta(seconds=_RENEWALS_AHEAD * RENEW_SECONDS)
        async with self._db.write() as transaction:
            await transaction.merge(row)
            await transaction.commit()

    async def _delete(self, row: OutboxRow) -> None:
        async with self._db.write() as transaction:
            await transaction.exec(delete(OutboxRow).where(col(OutboxRow.id) == row.id))
            await transaction.commit()
