"""Waiting for another service to catch up."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

IDLE_TIMEOUT_SECONDS = 10.0  # seconds without progress
FIRST_PAUSE, MAX_PAUSE = 0.02, 1.0


async def wait_until_done(unfinished: Callable[[], Awaitable[set[str]]]) -> set[str]:
    """Polls `unfinished` until the ids that it gave first are gone, or none has gone for ten seconds.

    Returns those that are left. Ids that appear later are not waited for, or the wait might never end.
    """
    waiting = await unfinished()
    pause, deadline = FIRST_PAUSE, monotonic() + IDLE_TIMEOUT_SECONDS
    while waiting and monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, MAX_PAUSE)
        if done := waiting - await unfinished():
            waiting, deadline = waiting - done, monotonic() + IDLE_TIMEOUT_SECONDS
    return waiting
