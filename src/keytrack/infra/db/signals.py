"""Wake-ups within one process. None is relied on: whoever waits also looks again after a while."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

ANY_QUEUE = "*"


class Alarm:
    def __init__(self) -> None:
        self.rung = asyncio.Event()

    async def sleep(self, seconds: float) -> None:
        """Returns early if it rings, or has rung since the last sleep."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.rung.wait()
        self.rung.clear()


class Topics:
    def __init__(self) -> None:
        self._alarms: defaultdict[str, set[Alarm]] = defaultdict(set)

    @contextmanager
    def watch(self, topic: str) -> Iterator[Alarm]:
        """Start watching before the first look, so that nothing falls between looking and sleeping."""
        alarm = Alarm()
        self._alarms[topic].add(alarm)
        try:
            yield alarm
        finally:
            self._alarms[topic].remove(alarm)
            if not self._alarms[topic]:
                del self._alarms[topic]

    def ring(self, topic: str) -> None:
        for alarm in self._alarms.get(topic, ()):
            alarm.rung.set()


class Signals:
    def __init__(self) -> None:
        self.outbox = Topics()
        self.hints = Topics()
        self.broadcast: Callable[[str], None] | None = None  # Carries a hint to other processes.

    def committed(self, queues: Iterable[str], hints: Iterable[str]) -> None:
        for queue in queues:
            self.outbox.ring(queue)
            self.outbox.ring(ANY_QUEUE)
        for subject in hints:
            self.hints.ring(subject)
            if self.broadcast:
                self.broadcast(subject)
