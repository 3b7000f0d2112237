"""The stitcher: it keeps links and video-track ids in step with the segments' current submissions."""

from asyncio import to_thread
from functools import partial
from typing import Any

from keytrack.context import Context
from keytrack.events.catalogue import JobAccepted
from keytrack.events.consumer import Consumer
from keytrack_stitcher.planning import plan
from keytrack_stitcher.storing import read_snapshot, write_plan


def consumers(context: Context) -> list[Consumer[Any]]:
    return [Consumer(JobAccepted, partial(stitch, context))]


async def stitch(context: Context, event: JobAccepted) -> None:
    """Goes by what is current and not by the event, and looks again until nothing is left to do."""
    while snapshot := await read_snapshot(context.db, event.video_id, event.segment_id):
        await write_plan(context.db, event.video_id, snapshot, await to_thread(plan, snapshot))
