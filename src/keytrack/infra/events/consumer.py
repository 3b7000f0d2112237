"""The consumer loop: handle, then acknowledge. A failure is retried with back-off, then dead-lettered."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Generic, TypeVar

from keytrack.domain.events import Event
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.events import Message, OutboxRow
from keytrack.infra.events.transport import (
    CRASHED,
    DELIVERY_LIMIT,
    Delivery,
    Transport,
    dead_letter,
    retry_forever,
)
from keytrack.infra.metrics import EVENT_SECONDS, QUEUE_AGE_SECONDS
from keytrack.infra.tracing import trace

ATTEMPTS = 8  # With pauses of 1, 2, 4, ... seconds, about two minutes in all.

log = logging.getLogger(__name__)
_Event = TypeVar("_Event", bound=Event)


class TryAgain(Exception):
    """A handler's failure that says how long the next attempt must wait at least."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds


@dataclass(frozen=True)
class Consumer(Generic[_Event]):
    """`handle` commits its own work. `prepare` runs once before it; until then the service is not ready."""

    event: type[_Event]
    handle: Callable[[_Event], Awaitable[None]]
    at_once: int = 1
    prepare: Callable[[], Awaitable[None]] | None = None
    attempts: int | None = None  # In place of ATTEMPTS.


@dataclass(frozen=True)
class PeriodicTask:
    """Work that is repeated on a timer, such as polling a market. Every replica runs it."""

    name: str
    work: Callable[[], Awaitable[None]]
    pause: float  # Seconds.
    close: Callable[[], Awaitable[None]] | None = None  # Called when the service stops.

    async def repeat(self) -> None:
        try:
            while True:
                await retry_forever(self.name, self.work)
                await asyncio.sleep(self.pause)
        finally:
            if self.close:
                await self.close()


async def consume(context: Context, transport: Transport, consumer: Consumer[Any]) -> None:
    """Runs until cancelled. Work in hand is then dropped unacknowledged, and so is delivered again."""
    queue = consumer.event.queue

    async def handle_delivery(delivery: Delivery) -> None:
        message, began, outcome = delivery.message, time.perf_counter(), "done"
        trace.set(message.trace)
        QUEUE_AGE_SECONDS.labels(queue).observe((now() - message.due_at).total_seconds())
        try:
            if message.failures > DELIVERY_LIMIT:
                raise BadInput(CRASHED)
            await consumer.handle(consumer.event.model_validate_json(message.body))
        except Exception as error:
            outcome = "failed"
            log.exception("Handling %s for %s failed", queue, message.subject)
            record = partial(_retry_or_dead_letter, context, message, error, consumer.attempts or ATTEMPTS)
            await retry_forever("Noting a failure", record)
        seconds = time.perf_counter() - began
        EVENT_SECONDS.labels(queue, outcome).observe(seconds)
        log.info(outcome, extra={"queue": queue, "subject": message.subject, "seconds": round(seconds, 4)})
        await delivery.acknowledge()

    async def loop() -> None:
        deliveries = transport.deliveries(queue, consumer.at_once)
        async with aclosing(deliveries), asyncio.TaskGroup() as tasks:
            async for delivery in deliveries:
                tasks.create_task(handle_delivery(delivery))

    await retry_forever(f"Consuming {queue}", loop)


async def _retry_or_dead_letter(context: Context, message: Message, error: Exception, attempts: int) -> None:
    """A retry waits in the outbox, so it holds up no other message and survives a restart."""
    failed = Message(
        queue=message.queue, subject=message.subject, body=message.body, failures=message.failures + 1
    )
    if isinstance(error, BadInput) or failed.failures >= attempts:
        await dead_letter(context.db, failed, f"{type(error).__name__}: {error}".replace("\0", ""))
        return
    asked = error.seconds if isinstance(error, TryAgain) else 0
    pause = timedelta(seconds=max(context.settings.retry_seconds * 2**message.failures, asked))
    async with context.db.write() as transaction:
        transaction.post(OutboxRow(**failed.model_dump(exclude={"due_at"}), due_at=now() + pause))
        await transaction.commit()
