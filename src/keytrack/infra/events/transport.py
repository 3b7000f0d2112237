"""How messages get from the outbox to a consumer."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from keytrack.domain.events import VideoSubmitted
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.tables.events import DeadLetter, Message
from keytrack.infra.db.webhooks import emit_video_changed

# A message becomes a dead letter once this many processes have stopped while holding it.
DELIVERY_LIMIT = 30
CRASHED = f"The service stopped {DELIVERY_LIMIT} times before it had finished this."
POLL_SECONDS = 1.0
CANCEL_AGAIN_SECONDS = 5.0
BATCH = 100

log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Delivery:
    message: Message
    acknowledge: Callable[[], Awaitable[None]]


class Transport(Protocol):
    """Delivers every committed message at least once, in no promised order."""

    async def start(self) -> None:
        """Called once, before anything else."""

    async def run(self) -> None:
        """The transport's background work, until cancelled."""

    def deliveries(self, queue: str, at_once: int) -> AsyncGenerator[Delivery]:
        """Never more than `at_once` unacknowledged. Those left so when it closes are delivered again."""

    async def depths(self, queues: list[str]) -> dict[str, int]:
        """How many messages have left the outbox and wait in each."""

    @property
    def connected(self) -> bool: ...


async def add_dead_letter(transaction: Transaction, message: Message, error: str) -> None:
    transaction.add(DeadLetter(**message.model_dump(include=set(Message.model_fields)), error=error))
    if message.queue == VideoSubmitted.queue:
        await emit_video_changed(transaction, message.subject)


async def dead_letter(db: Database, message: Message, error: str) -> None:
    """Stores the message as a dead letter, where the operator can see the error and retry it."""
    async with db.write() as transaction:
        await add_dead_letter(transaction, message, error)
        transaction.notify(message.subject)
        await transaction.commit()


async def retry_forever(name: str, work: Callable[[], Awaitable[_Result]]) -> _Result:
    """Runs `work` until it returns without an error, to outlast an outage of the database or the broker."""
    pause = 0.1
    while True:
        try:
            return await _cancellable(work())
        except Exception as error:
            log.warning("%s failed and will be tried again: %r", name, error)
            await asyncio.sleep(pause)
            pause = min(2 * pause, 5)


async def _cancellable(work: Awaitable[_Result]) -> _Result:
    """Awaits `work`. If cancelled, it cancels the work until that ends, and then raises `CancelledError`.

    A library can swallow a cancellation or turn it into another error, which would block a shutdown.
    """
    task = asyncio.ensure_future(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        while task.cancel():
            await asyncio.wait([task], timeout=CANCEL_AGAIN_SECONDS)
        if not task.cancelled() and (error := task.exception()):
            log.warning("Stopping raised %r", error)
        raise
    return task.result()
