"""Going through a chore's items again and again, without wearing out a provider."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack

from keytrack.domain.markets import MarketName
from keytrack.infra.context import Context
from keytrack_turk.providers.interface import Market
from keytrack_turk.providers.markets import open_market

LONGEST_PAUSE_SECONDS = 3600
CALLS_AT_ONCE = 4  # Of a chore whose errands grow with the crowd, and do not depend on each other.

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
        self._patience = context.settings.market_patience_seconds
        self._seen: dict[str, tuple[float, float]] = {}  # When first listed, and when last tried.

    async def run(self, errands: Mapping[str, MarketCall], at_once: int = 1) -> None:
        """One that fails stops no other. One that stays listed is tried again after a tenth of its age."""
        started, turns = time.monotonic(), asyncio.Semaphore(at_once)
        self._seen = {name: self._seen.get(name, (started, started)) for name in errands}
        async with asyncio.TaskGroup() as group:
            for name, errand in errands.items():
                first, last = self._seen[name]
                if started - last >= min((last - first) / 10, LONGEST_PAUSE_SECONDS):
                    self._seen[name] = first, started
                    await turns.acquire()
                    group.create_task(self._attempt(name, errand)).add_done_callback(
                        lambda _: turns.release()
                    )

    async def _attempt(self, name: str, errand: MarketCall) -> None:
        try:
            # Well within the time after which another replica takes a claimed errand for dead.
            async with asyncio.timeout(self._patience / 2):
                await errand(self._markets)
        except Exception as error:
            log.warning("%s failed and will be tried again: %r", name, error)
