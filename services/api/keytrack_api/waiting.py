"""Live updates as long polls: a reply is held until there is something to say."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from fastapi import Query
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.context import Context

LOOK_AGAIN_SECONDS = 2  # In case a hint was lost.

Wait = Annotated[
    float, Query(ge=0, le=60, description="Hold the reply for up to this many seconds while work goes on.")
]
_Reply = TypeVar("_Reply")


async def wait_for(
    context: Context,
    subject: str,
    seconds: float,
    look: Callable[[AsyncSession], Awaitable[_Reply]],
    settled: Callable[[_Reply], bool],
) -> _Reply:
    """The first reply that is settled, or the last one when time is up. Holds no connection meanwhile."""
    deadline = time.monotonic() + seconds
    with context.db.signals.notifications.subscribe(subject) as waiter:
        while True:
            async with context.db.read() as session:
                reply = await look(session)
            left = deadline - time.monotonic()
            if left <= 0 or settled(reply):
                return reply
            await waiter.wait(min(left, LOOK_AGAIN_SECONDS))
