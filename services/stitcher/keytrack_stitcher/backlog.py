"""Skipping waiting events whose segment has been stitched meanwhile, with one query for all of them."""

import asyncio
from collections.abc import Awaitable, Callable

from keytrack.domain.events import SegmentChanged
from keytrack.infra.db.database import Database
from keytrack.infra.db.stitching import unstitched_among

EVENTS_AT_ONCE = 32


class Backlog:
    """Handles events one at a time. Stitching takes in a segment's neighbours, so most find no work left.

    An event is skipped only if its segment was seen to be stitched after the event arrived.
    """

    def __init__(self, db: Database, stitch: Callable[[SegmentChanged], Awaitable[None]]) -> None:
        self._db, self._stitch, self._lock = db, stitch, asyncio.Lock()
        self._waiting: dict[object, str] = {}  # The segment id of each waiting event.

    async def handle(self, event: SegmentChanged) -> None:
        key = object()
        self._waiting[key] = event.segment_id
        try:
            async with self._lock:
                if self._waiting.pop(key, None):
                    await self._stitch(event)
                    await self._skip_stitched()
        finally:
            self._waiting.pop(key, None)

    async def _skip_stitched(self) -> None:
        if arrived := dict(self._waiting):
            async with self._db.single_query() as session:
                behind = await unstitched_among(session, arrived.values())
            for key, segment_id in arrived.items():
                if segment_id not in behind:
                    self._waiting.pop(key, None)
