"""An export holds all work that was handed in before it, so it waits for the services ahead of it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic

from sqlmodel import col, select

from keytrack.db.database import Database
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.stitching.stored import segment_states

PATIENCE = 10.0  # seconds without progress
FIRST_PAUSE, LONGEST_PAUSE = 0.02, 1.0


class StitcherBehind(Exception):
    """The export is tried again later."""


async def wait_for_stitcher(db: Database, video_id: str) -> None:
    # A check that does not end leaves its segment as it was: a stated gap, or the earlier work.
    await _left_over(partial(_jobs_in_checking, db, video_id))
    if behind := await _left_over(partial(_segments_behind, db, video_id)):
        raise StitcherBehind(
            f"{len(behind)} finished segments are not stitched yet. Is the stitcher running?"
        )


async def _left_over(find: Callable[[], Awaitable[set[str]]]) -> set[str]:
    """Waits for what is found at first to go. What comes later is not waited for, or it might never end."""
    waiting = await find()
    pause, deadline = FIRST_PAUSE, monotonic() + PATIENCE
    while waiting and monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        if done := waiting - await find():
            waiting, deadline = waiting - done, monotonic() + PATIENCE
    return waiting


async def _jobs_in_checking(db: Database, video_id: str) -> set[str]:
    async with db.read() as session:
        jobs = select(col(Job.id)).join(Segment).where(Segment.video_id == video_id, Job.state == "checking")
        return set(await session.exec(jobs))


async def _segments_behind(db: Database, video_id: str) -> set[str]:
    async with db.read() as session:
        return {segment.id for segment in await segment_states(session, video_id) if segment.is_behind}
