"""The stitcher: it keeps links and video-track ids in step with the segments' current submissions."""

from asyncio import to_thread
from functools import partial
from typing import Any

from keytrack.domain.events import SegmentChanged, VideoChanged, WebhookDue, WebhookTested
from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Consumer
from keytrack_stitcher.backlog import EVENTS_AT_ONCE, Backlog
from keytrack_stitcher.planning import plan
from keytrack_stitcher.storing import read_snapshot, write_plan
from keytrack_stitcher.webhooks.announcing import announce, announce_test
from keytrack_stitcher.webhooks.sending import ATTEMPTS, send


def consumers(context: Context) -> list[Consumer[Any]]:
    return [
        Consumer(
            SegmentChanged, Backlog(context.db, partial(stitch, context)).handle, at_once=EVENTS_AT_ONCE
        ),
        Consumer(VideoChanged, partial(announce, context)),
        Consumer(WebhookTested, partial(announce_test, context)),
        Consumer(WebhookDue, partial(send, context), at_once=16, attempts=ATTEMPTS),
    ]


async def stitch(context: Context, event: SegmentChanged) -> None:
    """Stitches until the segment is up to date.

    It reads the current submissions, so order does not matter.
    """
    while snapshot := await read_snapshot(context.db, event.video_id, event.segment_id):
        await write_plan(context.db, event.video_id, snapshot, await to_thread(plan, snapshot))
