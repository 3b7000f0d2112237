"""Sharing the cores between edits: what someone is waiting to see goes before what completes a path."""

from asyncio import get_running_loop
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import monotonic
from typing import TypeVar

_Result = TypeVar("_Result")

_PATIENCE = 4.0  # seconds; no longer does a completion give way, since submitting waits for it


class Turns:
    """Its threads are not asyncio's own few, which the gateway needs when it shares this process."""

    def __init__(self, cores: int) -> None:
        # More than there are cores, so that a short edit need not wait for a long one to end.
        self._urgent_threads = ThreadPoolExecutor(cores + 2, "edit")
        self._other_threads = ThreadPoolExecutor(cores + 1, "completion")
        self._urgent = 0
        self._calm = Event()
        self._calm.set()

    async def at_once(self, work: Callable[[], _Result]) -> _Result:
        self._urgent += 1
        self._calm.clear()
        try:
            return await get_running_loop().run_in_executor(self._urgent_threads, work)
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._calm.set()

    async def in_between(self, work: Callable[[Callable[[], bool]], _Result], abandon: Event) -> _Result:
        """The work is given a function to call often, which waits its turn and says whether to stop."""
        deadline = monotonic() + _PATIENCE

        def abandoned() -> bool:
            if not abandon.is_set():
                self._calm.wait(deadline - monotonic())
            return abandon.is_set()

        return await get_running_loop().run_in_executor(self._other_threads, work, abandoned)
