"""Wake-ups within one process. None is relied on: whoever waits also polls."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

ANY_QUEUE = "*"


class Waiter:
    def __init__(self) -> None:
        self.woken = asyncio.Event()

    async def wait(self, seconds: float) -> None:
        """Sleeps, but returns early if it is woken, or has been since the last wait."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.woken.wait()
        self.woken.clear()


class Topics:
    def __init__(self) -> None:
        self._waiters: defaultdict[str, set[Waiter]] = defaultdict(set)

    @contextmanager
    def subscribe(self, topic: str) -> Iterator[Waiter]:
        """A waiter that `wake(topic)` wakes.

        Subscribe before the first read, so that no wake-up is missed.
        """
        waiter = Waiter()
        self._waiters[topic].add(waiter)
        try:
            yield waiter
        finally:
            self._waiters[topic].remove(waiter)
            if not self._waiters[topic]:
                del self._waiters[topic]

    def wake(self, topic: str) -> None:
        for waiter in self._waiters.get(topic, ()):
            waiter.woken.set()


class Signals:
    def __init__(self) -> None:
        self.outbox = Topics()
        self.notifications = Topics()
        self.broadcast: Callable[[str], None] | None = None  # Sends a notification to other processes.

    def committed(self, queues: Iterable[str], notifications: Iterable[str]) -> None:
        for queue in queues:
            self.outbox.wake(queue)
            self.outbox.wake(ANY_QUEUE)
        for subject in notifications:
            self.notifications.wake(subject)
            if self.broadcast:
                self.broadcast(subject)
