"""Running a periodic task's calls to markets, with back-off for those that keep coming up."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack

from keytrack.domain.markets import MarketName
from keytrack.infra.context import Context
from keytrack_turk.providers.interface import Market
from keytrack_turk.providers.markets import open_market

MAX_BACKOFF_SECONDS = 3600
CALLS_AT_ONCE = 4  # For a task whose calls are many, and independent of each other.

log = logging.getLogger(__name__)


class Markets(AsyncExitStack):
    """Opens each market when it is first needed, and keeps it until this is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[MarketName, Market] = {}
        self._opening = asyncio.Lock()

    async def get(self, name: MarketName | None) -> Market:
        assert name is not None
        async with self._opening:
            if name not in self._open:
                self._open[name] = await self.enter_async_context(open_market(name))
        return self._open[name]


MarketCall = Callable[[Markets], Awaitable[None]]


class CallScheduler:
    def __init__(self, context: Context, markets: Markets | None = None) -> None:
        self._markets = markets or Markets()
        self._timeout = context.settings.market_patience_seconds
        self._seen: dict[str, tuple[float, float]] = {}  # When first listed, and when last tried.

    async def run(self, calls: Mapping[str, MarketCall], at_once: int = 1) -> None:
        """Runs the calls that are due, by name. One that fails is logged, and stops no other.

        A name that was listed in earlier runs too is due again after a tenth of its age.
        """
        started, slots = time.monotonic(), asyncio.Semaphore(at_once)
        self._seen = {name: self._seen.get(name, (started, started)) for name in calls}
        async with asyncio.TaskGroup() as group:
            for name, call in calls.items():
                first, last = self._seen[name]
                if started - last >= min((last - first) / 10, MAX_BACKOFF_SECONDS):
                    self._seen[name] = first, started
                    await slots.acquire()
                    group.create_task(self._attempt(name, call)).add_done_callback(lambda _: slots.release())

    async def _attempt(self, name: str, call: MarketCall) -> None:
        try:
            # Well before another replica assumes that this one has died.
            async with asyncio.timeout(self._timeout / 2):
                await call(self._markets)
        except Exception as error:
            log.warning("%s failed and will be tried again: %r", name, error)
