"""Live updates as long polls: a reply is held until there is something to say."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from fastapi import Query
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.context import Context

POLL_SECONDS = 2  # In case a notification was lost.

Wait = Annotated[
    float, Query(ge=0, le=60, description="Hold the reply for up to this many seconds while work goes on.")
]
_Reply = TypeVar("_Reply")


async def wait_for(
    context: Context,
    subject: str,
    seconds: float,
    read: Callable[[AsyncSession], Awaitable[_Reply]],
    is_ready: Callable[[_Reply], bool],
) -> _Reply:
    """Calls `read` until `is_ready` accepts its result or `seconds` have passed, and returns the last result.

    It reads again whenever `subject` is notified, and holds no database connection in between.
    """
    deadline = time.monotonic() + seconds
    with context.db.signals.notifications.subscribe(subject) as waiter:
        while True:
            async with context.db.read() as session:
                reply = await read(session)
            left = deadline - time.monotonic()
            if left <= 0 or is_ready(reply):
                return reply
            await waiter.wait(min(left, POLL_SECONDS))
