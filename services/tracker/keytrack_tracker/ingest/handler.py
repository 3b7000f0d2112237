"""Handles VideoSubmitted: segments the video in a child process, and stores and announces each segment."""

import struct
import time
from functools import partial
from posixpath import dirname

from pydantic import TypeAdapter
from sqlmodel import select

from keytrack.domain.events import SegmentsReady, VideoSubmitted
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.webhooks import emit_video_changed
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.media import video_key
from keytrack.workflow.model_runners import wake_detectors
from keytrack_tracker.ingest.child import run_task
from keytrack_tracker.ingest.messages import (
    Checkpoint,
    FramesSkipped,
    IngestTask,
    SegmentEncoded,
    SourceOpened,
)
from keytrack_tracker.video.child import in_child

# A long video goes in time slices, so that others progress and no delivery nears the broker's 30 minutes.
SLICE_SECONDS = 120
MAX_SLICE_SECONDS = 600
_CHILD_TIMEOUT_SECONDS = 900
_CHECKPOINT = TypeAdapter(Checkpoint)


class _Superseded(Exception):
    """The video was deleted, or a second delivery of the event got further and will finish it."""


def consumer(context: Context) -> Consumer[VideoSubmitted]:
    # Two at once, so that a new upload opens at once while a long one is being cut.
    return Consumer(VideoSubmitted, partial(ingest, context), at_once=2)


async def ingest(context: Context, event: VideoSubmitted) -> None:
    if time_slice := await _begin(context, event.video_id):
        try:
            try:
                await time_slice.run()
            except BadInput as error:
                await time_slice.fail(str(error))
        except _Superseded:
            pass
        except Exception:
            if await _state(context, event.video_id):
                raise
        if not await _state(context, event.video_id):
            await context.media.delete(video_key(event.video_id))  # What was stored after the deletion.
    if await _state(context, event.video_id) in ("ready", "failed"):
        await _delete_orphans(context, event.video_id)


async def _begin(context: Context, video_id: str) -> "_TimeSlice | None":
    async with context.db.write() as transaction:
        video = await transaction.get(Video, video_id, with_for_update={"key_share": True})
        row = await transaction.get(Ingest, video_id) or Ingest(video_id=video_id)
        if video is None or row.state != "cutting":
            return None
        transaction.add(row)
        transaction.notify(video.id)
        await transaction.commit()
    return _TimeSlice(context, video, row.place)


async def _state(context: Context, video_id: str) -> str | None:
    """None once the video is deleted."""
    async with context.db.read() as session:
        return (await session.exec(select(Ingest.state).where(Ingest.video_id == video_id))).first()


async def _delete_orphans(context: Context, video_id: str) -> None:
    """Deletes media that a crash left between storing a proxy and writing its row.

    Only for a video whose ingest has ended: no delivery can add a segment to it any more.
    """
    async with context.db.read() as session:
        kept = list(await session.exec(select(Segment.proxy_key).where(Segment.video_id == video_id)))
    stored = await context.media.keys(video_key(video_id, "segments/"))
    for folder in {*map(dirname, stored)} - {*map(dirname, kept)}:
        await context.media.purge(folder + "/")


class _TimeSlice:
    """One delivery's share of a video.

    Every write is a compare-and-set on `Ingest.place`, so of two deliveries only one goes on.
    """

    def __init__(self, context: Context, video: Video, checkpoint: str | None) -> None:
        self._context, self._video, self._checkpoint = context, video, checkpoint

    async def run(self) -> None:
        video, began = self._video, time.monotonic()
        checkpoint = (
            _CHECKPOINT.validate_json(self._checkpoint) if self._checkpoint else Checkpoint(video.first_frame)
        )
        settings = (video.segment_seconds, video.overlap_seconds, video.first_frame, video.last_frame)
        # Someone is waiting for the first segment. Later slices read through all that comes before.
        open_media = self._context.media.local if self._checkpoint else self._context.media.in_place
        async with open_media(video.source_key) as source:
            # Fetching a large source again is costly, so a slow fetch makes the slice longer.
            seconds = min(max(SLICE_SECONDS, 10 * (time.monotonic() - began)), MAX_SLICE_SECONDS)
            deadline = time.monotonic() + seconds
            with self._context.media.scratch() as folder:
                task = IngestTask(source, video.name, folder, checkpoint, *settings)
                async with in_child(
                    partial(run_task, task), background=True, timeout=_CHILD_TIMEOUT_SECONDS
                ) as messages:
                    async for message in messages:
                        if isinstance(message, SourceOpened):
                            await self._describe(message)
                        elif message.next != checkpoint:
                            requeue = message.next is not None and time.monotonic() > deadline
                            await self._advance(message, requeue)
                            if requeue:
                                return

    async def fail(self, cause: str) -> None:
        """Marks the video as failed. Segments before the damage are right, and stay with their work."""
        async with self._context.db.write() as transaction:
            row = await self._claim(transaction)
            row.state, row.error = "failed", cause
            await emit_video_changed(transaction, row.video_id)
            await transaction.commit()

    async def _describe(self, opened: SourceOpened) -> None:
        async with self._context.db.write() as transaction:
            row = await self._claim(transaction)
            row.sqlmodel_update(vars(opened))
            await transaction.commit()

    async def _advance(self, message: SegmentEncoded | FramesSkipped, requeue: bool) -> None:
        segment = await self._store(message) if isinstance(message, SegmentEncoded) else None
        try:
            async with self._context.db.write() as transaction:
                row = await self._claim(transaction)
                if segment and isinstance(message, SegmentEncoded):
                    transaction.add(segment)
                    transaction.emit(SegmentsReady(video_id=row.video_id, segment_ids=(segment.id,)))
                    await wake_detectors(transaction, self._video.project_id)
                    row.frames, row.progress = segment.first_frame + segment.frames, message.progress
                if message.next is None:
                    row.state, row.place = "ready", None
                    await emit_video_changed(transaction, row.video_id)
                else:
                    row.place = _CHECKPOINT.dump_json(message.next).decode()
                if requeue:
                    transaction.emit(VideoSubmitted(video_id=row.video_id))
                await transaction.commit()
        except _Superseded:
            if segment:
                await self._context.media.delete(self._folder_of(segment.id))
            raise
        self._checkpoint = row.place

    async def _store(self, encoded: SegmentEncoded) -> Segment:
        """Under a new key each time, so that a proxy never changes once somebody may have seen it."""
        segment_id = new_id()
        segment = Segment(
            id=segment_id,
            video_id=self._video.id,
            number=encoded.checkpoint.number,
            shot=encoded.checkpoint.shot,
            first_frame=encoded.checkpoint.frame,
            frames=len(encoded.times),
            timestamps=struct.pack(f"<{len(encoded.times)}d", *encoded.times),
            proxy_key=self._folder_of(segment_id) + "proxy.mp4",
        )
        keys = segment.proxy_key, segment.thumbnail_key("first"), segment.thumbnail_key("last")
        for key, file in zip(keys, (encoded.proxy, *encoded.previews), strict=True):
            await self._context.media.put_file(key, file)
        return segment

    def _folder_of(self, segment_id: str) -> str:
        return video_key(self._video.id, f"segments/{segment_id}/")

    async def _claim(self, transaction: Transaction) -> Ingest:
        # The video first, as deleting it does: the other order could deadlock.
        await transaction.get(Video, self._video.id, with_for_update={"read": True, "key_share": True})
        row = await transaction.get(Ingest, self._video.id, with_for_update=True)
        if row is None or row.state != "cutting" or row.place != self._checkpoint:
            raise _Superseded
        transaction.notify(row.video_id)
        return row
