"""An export holds all work that was handed in before it, so it waits for the services ahead of it."""

from functools import partial

from sqlmodel import col, select

from keytrack.db.database import Database
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.waiting import left_over
from keytrack.stitching.stored import segment_states


class StitcherBehind(Exception):
    """The export is tried again later."""


async def wait_for_stitcher(db: Database, video_id: str) -> None:
    # A check that does not end leaves its segment as it was: a stated gap, or the earlier work.
    await left_over(partial(_jobs_in_checking, db, video_id))
    if behind := await left_over(partial(_segments_behind, db, video_id)):
        raise StitcherBehind(
            f"{len(behind)} finished segments are not stitched yet. Is the stitcher running?"
        )


async def _jobs_in_checking(db: Database, video_id: str) -> set[str]:
    async with db.read() as session:
        jobs = select(col(Job.id)).join(Segment).where(Segment.video_id == video_id, Job.state == "checking")
        return set(await session.exec(jobs))


async def _segments_behind(db: Database, video_id: str) -> set[str]:
    async with db.read() as session:
        return {segment.id for segment in await segment_states(session, video_id) if segment.is_behind}
