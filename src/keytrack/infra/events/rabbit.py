"""Delivery between processes: each relays the outbox to RabbitMQ and consumes its own queues."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractIncomingMessage, AbstractQueue
from sqlmodel import col, delete, func, select

from keytrack.domain.events import Event
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.signals import ANY_QUEUE
from keytrack.infra.db.tables.events import RELAYED, Message, OutboxRow
from keytrack.infra.events.holding import HeldMessage
from keytrack.infra.events.subscription import Subscription
from keytrack.infra.events.transport import (
    BATCH,
    CRASHED,
    DELIVERY_LIMIT,
    POLL_SECONDS,
    Delivery,
    dead_letter,
    retry_forever,
)

TIMEOUT_SECONDS = 10
BATCH_PAUSE_SECONDS = 0.03  # Between batches, so that a busy process pays one commit for several events.
_DECLARING_LOCK = int.from_bytes(b"declare")
_KEPT = {event.queue for event in Event.__subclasses__() if event.kept_until_handled}


class RabbitTransport:
    """Each loop has a plain connection of its own and starts afresh when that breaks."""

    def __init__(self, db: Database, url: str, prefix: str) -> None:
        self._db = db
        self._url = url
        self._prefix = prefix
        self._notifications: asyncio.Queue[str] = asyncio.Queue(maxsize=1000)
        self._relay_channel: AbstractChannel | None = None
        self._interrupted: set[str] = set()  # The queues whose consumers have yet to start again.

    @property
    def connected(self) -> bool:
        return self._relay_channel is not None and not (self._relay_channel.is_closed or self._interrupted)

    async def start(self) -> None:
        self._db.signals.broadcast = self._broadcast

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for loop in (
                self._relay,
                self._send_notifications,
                self._receive_notifications,
                self._store_dead_letters,
            ):
                tasks.create_task(retry_forever(loop.__name__, loop), name=loop.__name__)

    async def deliveries(self, queue: str, at_once: int) -> AsyncGenerator[Delivery]:
        held: dict[AbstractIncomingMessage, HeldMessage] = {}
        capacity, in_outbox = asyncio.Semaphore(at_once), 0

        def hold(incoming: AbstractIncomingMessage) -> None:
            held[incoming] = HeldMessage(self._db, incoming, self._acknowledge, count_moved)

        async def count_moved(change: int) -> None:
            """The broker no longer counts those that were moved, and would send others in their place."""
            nonlocal in_outbox
            in_outbox += change
            await subscription.set_prefetch(at_once - in_outbox)

        async def finish(incoming: AbstractIncomingMessage) -> None:
            await held[incoming].finish()
            del held[incoming]
            capacity.release()

        try:
            async with self._channel() as channel:
                async with asyncio.timeout(TIMEOUT_SECONDS), self._db.write() as transaction:
                    subscription = Subscription(await self._declare(transaction, channel, queue), hold)
                await subscription.start(at_once)
                self._interrupted.discard(queue)
                async for incoming in subscription:
                    await capacity.acquire()
                    yield Delivery(held[incoming].message, partial(finish, incoming))
        finally:
            self._interrupted.add(queue)
            for each in held.values():
                each.keeper.cancel()

    async def _acknowledge(self, message: Message, incoming: AbstractIncomingMessage) -> None:
        if message.queue in _KEPT:
            await retry_forever("Noting a handled event", partial(self._drop_kept_row, message))
        await incoming.ack()

    async def _drop_kept_row(self, message: Message) -> None:
        """Deletes the outbox row of a handled event. If the relay has yet to commit it, this waits."""
        alike = select(OutboxRow).filter_by(**message.model_dump(exclude={"due_at"}))
        this = alike.where(col(OutboxRow.due_at).in_((message.due_at, RELAYED)))
        async with self._db.write() as transaction:
            for row in (await transaction.exec(this.limit(1).with_for_update())).all():
                await transaction.delete(row)
            await transaction.commit()

    async def depths(self, queues: list[str]) -> dict[str, int]:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            self._channel() as channel,
            self._db.write() as transaction,
        ):
            declared = {name: await self._declare(transaction, channel, name) for name in queues}
        return {name: queue.declaration_result.message_count or 0 for name, queue in declared.items()}

    @asynccontextmanager
    async def _channel(self, confirms: bool = True) -> AsyncIterator[AbstractChannel]:
        # On Python 3.11, aio-pika's own timeout can swallow a cancellation, and so block a shutdown.
        async with asyncio.timeout(TIMEOUT_SECONDS):
            connection = await aio_pika.connect(self._url)
        async with connection:
            yield await connection.channel(publisher_confirms=confirms, on_return_raises=confirms)

    async def _declare_dead(self, channel: AbstractChannel) -> AbstractQueue:
        """Not a quorum queue: all services declare it at once, and RabbitMQ 3.10 drops those who lose."""
        return await channel.declare_queue(f"{self._prefix}.dead", durable=True)

    async def _declare(self, transaction: Transaction, channel: AbstractChannel, queue: str) -> AbstractQueue:
        """One caller at a time, across processes, until its transaction ends.

        If two declare a new quorum queue at once, RabbitMQ answers the second before the queue runs. It then
        closes that caller's connection when it consumes, and rejects what it publishes yet may deliver it.
        """
        connection = await transaction.connection()  # On SQLite, this takes the only write lock.
        if connection.dialect.name == "postgresql":
            await connection.execute(select(func.pg_advisory_xact_lock(_DECLARING_LOCK)))
        dead = await self._declare_dead(channel)
        return await channel.declare_queue(
            f"{self._prefix}.{queue}",
            durable=True,
            arguments={
                "x-queue-type": "quorum",
                "x-delivery-limit": DELIVERY_LIMIT,
                "x-dead-letter-exchange": "",
                "x-dead-letter-routing-key": dead.name,
            },
        )

    async def _relay(self) -> None:
        """Rows are claimed by lock, not by a cursor: transactions do not commit in the order they began."""
        async with self._channel() as channel:
            self._relay_channel = channel
            declared: set[str] = set()
            with self._db.signals.outbox.subscribe(ANY_QUEUE) as waiter:
                while not channel.is_closed:
                    if await self._relay_batch(channel, declared) < BATCH:
                        await asyncio.sleep(BATCH_PAUSE_SECONDS)
                        await waiter.wait(POLL_SECONDS)
        raise ConnectionError("the broker closed the channel")

    async def _relay_batch(self, channel: AbstractChannel, declared: set[str]) -> int:
        due = select(OutboxRow).where(OutboxRow.due_at <= now()).order_by(col(OutboxRow.due_at))
        async with self._db.write() as transaction:
            rows = (await transaction.exec(due.limit(BATCH).with_for_update(skip_locked=True))).all()
            if not rows:
                return 0
            async with asyncio.timeout(TIMEOUT_SECONDS):
                for queue in {row.queue for row in rows} - declared:
                    await self._declare(transaction, channel, queue)
                    declared.add(queue)
                await asyncio.gather(*(self._publish(channel, row) for row in rows))
            for row in rows:
                if row.queue in _KEPT:
                    row.due_at = RELAYED
            done = [row.id for row in rows if row.queue not in _KEPT]
            await transaction.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(done)))
            await transaction.commit()
        return len(rows)

    async def _publish(self, channel: AbstractChannel, row: OutboxRow) -> None:
        body = row.model_dump_json(include=set(Message.model_fields)).encode()
        message = aio_pika.Message(body, delivery_mode=aio_pika.DeliveryMode.PERSISTENT)
        await channel.default_exchange.publish(message, f"{self._prefix}.{row.queue}")

    async def _store_dead_letters(self) -> None:
        async with self._channel() as channel:
            subscription = Subscription(await self._declare_dead(channel))
            await subscription.start(prefetch=1)
            async for incoming in subscription:
                message = Message.model_validate_json(incoming.body)
                await dead_letter(self._db, message, CRASHED)
                await self._acknowledge(message, incoming)

    def _broadcast(self, subject: str) -> None:
        with suppress(asyncio.QueueFull):
            self._notifications.put_nowait(subject)

    async def _send_notifications(self) -> None:
        async with self._channel(confirms=False) as channel:
            exchange = await channel.get_exchange("amq.direct")
            while True:
                message = aio_pika.Message((await self._notifications.get()).encode())
                await exchange.publish(message, f"{self._prefix}.hints", mandatory=False)

    async def _receive_notifications(self) -> None:
        async with self._channel() as channel:
            queue = await channel.declare_queue(exclusive=True, arguments={"x-max-length": 1000})
            await queue.bind("amq.direct", f"{self._prefix}.hints")
            subscription = Subscription(queue, no_ack=True)
            await subscription.start(prefetch=BATCH)
            async for incoming in subscription:
                self._db.signals.notifications.wake(incoming.body.decode())
