"""Events that wait together share one look at the database."""

import asyncio
from collections.abc import Awaitable, Callable

from keytrack.domain.events import SegmentChanged
from keytrack.infra.db.database import Database
from keytrack.infra.db.stitching import unstitched_among

EVENTS_AT_ONCE = 32


class Backlog:
    """Stitching a segment takes its neighbours along, so most events find their work done.

    They take turns. An event is passed over only if its segment was seen to be stitched after it arrived.
    """

    def __init__(self, db: Database, stitch: Callable[[SegmentChanged], Awaitable[None]]) -> None:
        self._db, self._stitch, self._turn = db, stitch, asyncio.Lock()
        self._waiting: dict[object, str] = {}  # from a ticket to its segment's id

    async def handle(self, event: SegmentChanged) -> None:
        ticket = object()
        self._waiting[ticket] = event.segment_id
        try:
            async with self._turn:
                if self._waiting.pop(ticket, None):
                    await self._stitch(event)
                    await self._pass_over_stitched()
        finally:
            self._waiting.pop(ticket, None)

    async def _pass_over_stitched(self) -> None:
        if arrived := dict(self._waiting):
            async with self._db.single_query() as session:
                behind = await unstitched_among(session, arrived.values())
            for ticket, segment_id in arrived.items():
                if segment_id not in behind:
                    self._waiting.pop(ticket, None)
