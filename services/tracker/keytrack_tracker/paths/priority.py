"""Thread pools with two priorities: what a person is waiting to see runs before what completes a path."""

from asyncio import get_running_loop
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import monotonic
from typing import TypeVar

_Result = TypeVar("_Result")

_MAX_YIELD_SECONDS = 4.0  # Background work pauses no longer than this, since submitting waits for it.


class PriorityExecutor:
    """It has its own threads, because the gateway needs asyncio's when it shares this process."""

    def __init__(self, cores: int) -> None:
        # More than there are cores, so that a short edit need not wait for a long one to end.
        self._urgent_threads = ThreadPoolExecutor(cores + 2, "edit")
        self._background_threads = ThreadPoolExecutor(cores + 1, "completion")
        self._urgent = 0
        self._no_urgent_work = Event()
        self._no_urgent_work.set()

    async def run_urgent(self, work: Callable[[], _Result]) -> _Result:
        """Runs `work` on a thread. Background work pauses meanwhile."""
        self._urgent += 1
        self._no_urgent_work.clear()
        try:
            return await get_running_loop().run_in_executor(self._urgent_threads, work)
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._no_urgent_work.set()

    async def run_background(self, work: Callable[[Callable[[], bool]], _Result], cancel: Event) -> _Result:
        """Runs `work` on a thread, and passes it a function to call often.

        That function blocks while urgent work runs, and returns whether `cancel` is set.
        """
        deadline = monotonic() + _MAX_YIELD_SECONDS

        def cancelled() -> bool:
            if not cancel.is_set():
                self._no_urgent_work.wait(deadline - monotonic())
            return cancel.is_set()

        return await get_running_loop().run_in_executor(self._background_threads, work, cancelled)
