"""Consuming one RabbitMQ queue."""

import asyncio
from collections.abc import AsyncIterator, Callable

from aio_pika.abc import AbstractIncomingMessage, AbstractQueue


class Subscription:
    """Yields a queue's messages. It raises once the broker has closed the channel or cancelled the consumer.

    aio-pika's own iterator would end as if all were done, or wait for ever. `on_arrival` is called for each
    message as it comes, even if the ones before have not been taken yet.
    """

    def __init__(
        self,
        queue: AbstractQueue,
        on_arrival: Callable[[AbstractIncomingMessage], None] = lambda _: None,
        no_ack: bool = False,
    ) -> None:
        self._queue, self._on_arrival, self._no_ack = queue, on_arrival, no_ack
        self._arrived: asyncio.Queue[AbstractIncomingMessage | str] = asyncio.Queue()
        self._tag: str | None = None
        self._changing = asyncio.Lock()

    async def start(self, prefetch: int) -> None:
        channel = self._queue.channel
        channel.close_callbacks.add(lambda *_: self._arrived.put_nowait("the broker closed the channel"))
        (await channel.get_underlay_channel()).on_consumer_cancel_callbacks.add(
            lambda _: self._arrived.put_nowait(
                "the broker cancelled the consumer, as when a queue is deleted"
            )
        )
        await self.set_prefetch(prefetch)

    async def set_prefetch(self, count: int) -> None:
        """Takes up to so many more messages before one is acknowledged. A consumer's limit cannot change."""
        async with self._changing:
            if self._tag:
                await self._queue.cancel(self._tag)
                self._tag = None
            if count > 0:
                await self._queue.channel.set_qos(prefetch_count=count)
                self._tag = await self._queue.consume(self._arrive, no_ack=self._no_ack)

    async def _arrive(self, incoming: AbstractIncomingMessage) -> None:
        self._arrived.put_nowait(incoming)
        self._on_arrival(incoming)

    async def __aiter__(self) -> AsyncIterator[AbstractIncomingMessage]:
        while not isinstance(incoming := await self._arrived.get(), str):
            yield incoming
        raise ConnectionError(incoming)
