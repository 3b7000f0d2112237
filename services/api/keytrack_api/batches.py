"""Doing the work of several requests in one call, so that each costs less the more there are."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from keytrack.errors import KeytrackError

log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Batches(Generic[_Item, _Result]):
    """Items that arrive while a batch runs form the next batch. No item waits for a batch to fill.

    If `together` fails, each item is done `alone`, and gets its own result or error. So doing an item
    twice must be harmless, and `together` should fail where it would have to wait for a lock.
    """

    def __init__(
        self,
        together: Callable[[list[_Item]], Awaitable[list[_Result]]],
        alone: Callable[[_Item], Awaitable[_Result]],
    ) -> None:
        self._together, self._alone = together, alone
        self._lock = asyncio.Lock()
        self._next: tuple[list[_Item], asyncio.Task[list[_Result]]] | None = None

    async def do(self, item: _Item) -> _Result:
        if self._next is None:
            items: list[_Item] = []
            self._next = items, asyncio.create_task(self._run_batch(items))
        items, batch = self._next
        index = len(items)
        items.append(item)
        results = await asyncio.shield(batch)
        return results[index] if results else await self._alone(item)

    async def _run_batch(self, items: list[_Item]) -> list[_Result]:
        """A result for each item, or none at all if the batch failed."""
        async with self._lock:
            self._next = None
            try:
                return await self._together(items)
            except KeytrackError as error:  # One request was bad, or its job was busy.
                log.info("A batch of %d was refused, so each is tried alone: %r", len(items), error)
            except Exception as error:
                log.warning("A batch of %d failed, so each is tried alone: %r", len(items), error)
            return []
