"""Waiting for another service to catch up."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

PATIENCE = 10.0  # seconds without progress
FIRST_PAUSE, LONGEST_PAUSE = 0.02, 1.0


async def wait_until_done(find: Callable[[], Awaitable[set[str]]]) -> set[str]:
    """Waits for what is found at first to go. What comes later is not waited for, or it might never end."""
    waiting = await find()
    pause, deadline = FIRST_PAUSE, monotonic() + PATIENCE
    while waiting and monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        if done := waiting - await find():
            waiting, deadline = waiting - done, monotonic() + PATIENCE
    return waiting
