"""Doing the work of several requests in one go, so that each costs less the more there are."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Batches(Generic[_Item, _Result]):
    """What arrives while a batch is under way makes up the next, so nothing waits for company.

    If `together` fails, each item is done `alone`, and meets its own error or none. So doing an item
    twice must be harmless, and `together` should fail where it would have to wait.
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
            self._next = items, asyncio.create_task(self._in_turn(items))
        items, batch = self._next
        place = len(items)
        items.append(item)
        results = await asyncio.shield(batch)
        return results[place] if results else await self._alone(item)

    async def _in_turn(self, items: list[_Item]) -> list[_Result]:
        async with self._lock:
            self._next = None
            with suppress(Exception):
                return await self._together(items)
            return []
