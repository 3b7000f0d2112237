"""VideoSubmitted: cut the video in a child process, and store and announce each segment as it comes."""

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
from keytrack_tracker.ingest.order import Cut, Opened, Order, Place, Skipped
from keytrack_tracker.video.child import in_child

# A long video takes turns, so that others get theirs and no delivery nears the broker's 30 minutes.
TURN_SECONDS = 120
LONGEST_TURN_SECONDS = 600
_PATIENCE_SECONDS = 900
_PLACE = TypeAdapter(Place)


class _Overtaken(Exception):
    """The video was deleted, or a second delivery of the event got further and will finish it."""


def consumer(context: Context) -> Consumer[VideoSubmitted]:
    # Two at once, so that a new upload opens at once while a long one is being cut.
    return Consumer(VideoSubmitted, partial(ingest, context), at_once=2)


async def ingest(context: Context, event: VideoSubmitted) -> None:
    if turn := await _begin(context, event.video_id):
        try:
            try:
                await turn.take()
            except BadInput as error:
                await turn.fail(str(error))
        except _Overtaken:
            pass
        except Exception:
            if await _state(context, event.video_id):
                raise
        if not await _state(context, event.video_id):
            await context.media.delete(video_key(event.video_id))  # What was stored after the deletion.
    if await _state(context, event.video_id) in ("ready", "failed"):
        await _drop_strays(context, event.video_id)


async def _begin(context: Context, video_id: str) -> "_Turn | None":
    async with context.db.write() as transaction:
        video = await transaction.get(Video, video_id, with_for_update={"key_share": True})
        row = await transaction.get(Ingest, video_id) or Ingest(video_id=video_id)
        if video is None or row.state != "cutting":
            return None
        transaction.add(row)
        transaction.notify(video.id)
        await transaction.commit()
    return _Turn(context, video, row.place)


async def _state(context: Context, video_id: str) -> str | None:
    """None once the video is deleted."""
    async with context.db.read() as session:
        return (await session.exec(select(Ingest.state).where(Ingest.video_id == video_id))).first()


async def _drop_strays(context: Context, video_id: str) -> None:
    """What a crash left between storing a proxy and writing its row.

    Only for a video whose cutting has ended: no delivery can add a segment to it any more.
    """
    async with context.db.read() as session:
        kept = list(await session.exec(select(Segment.proxy_key).where(Segment.video_id == video_id)))
    stored = await context.media.keys(video_key(video_id, "segments/"))
    for folder in {*map(dirname, stored)} - {*map(dirname, kept)}:
        await context.media.delete(folder + "/")


class _Turn:
    """Every write is a compare-and-set on `Ingest.place`, so of two deliveries only one goes on."""

    def __init__(self, context: Context, video: Video, place: str | None) -> None:
        self._context, self._video, self._place = context, video, place

    async def take(self) -> None:
        video, began = self._video, time.monotonic()
        place = _PLACE.validate_json(self._place) if self._place else Place(video.first_frame)
        settings = (video.segment_seconds, video.overlap_seconds, video.first_frame, video.last_frame)
        # Someone is waiting for the first segment. Later turns read through all that comes before theirs.
        reach = self._context.media.local if self._place else self._context.media.in_place
        async with reach(video.source_key) as source:
            # Fetching a large source again is costly, so that earns a longer turn.
            seconds = min(max(TURN_SECONDS, 10 * (time.monotonic() - began)), LONGEST_TURN_SECONDS)
            deadline = time.monotonic() + seconds
            with self._context.media.scratch() as folder:
                order = Order(source, video.name, folder, place, *settings)
                async with in_child(order.carry_out, background=True, patience=_PATIENCE_SECONDS) as reports:
                    async for report in reports:
                        if isinstance(report, Opened):
                            await self._describe(report)
                        elif report.next != place:
                            hand_over = report.next is not None and time.monotonic() > deadline
                            await self._advance(report, hand_over)
                            if hand_over:
                                return

    async def fail(self, cause: str) -> None:
        """Segments before the damage are right, and stay with any work that was done on them."""
        async with self._context.db.write() as transaction:
            row = await self._claim(transaction)
            row.state, row.error = "failed", cause
            await emit_video_changed(transaction, row.video_id)
            await transaction.commit()

    async def _describe(self, opened: Opened) -> None:
        async with self._context.db.write() as transaction:
            row = await self._claim(transaction)
            row.sqlmodel_update(vars(opened))
            await transaction.commit()

    async def _advance(self, report: Cut | Skipped, hand_over: bool) -> None:
        segment = await self._store(report) if isinstance(report, Cut) else None
        try:
            async with self._context.db.write() as transaction:
                row = await self._claim(transaction)
                if segment and isinstance(report, Cut):
                    transaction.add(segment)
                    transaction.emit(SegmentsReady(video_id=row.video_id, segment_ids=(segment.id,)))
                    row.frames, row.progress = segment.first_frame + segment.frames, report.progress
                if report.next is None:
                    row.state, row.place = "ready", None
                    await emit_video_changed(transaction, row.video_id)
                else:
                    row.place = _PLACE.dump_json(report.next).decode()
                if hand_over:
                    transaction.emit(VideoSubmitted(video_id=row.video_id))
                await transaction.commit()
        except _Overtaken:
            if segment:
                await self._context.media.delete(self._folder_of(segment.id))
            raise
        self._place = row.place

    async def _store(self, cut: Cut) -> Segment:
        """Under a new key each time, so that a proxy never changes once somebody may have seen it."""
        segment_id = new_id()
        segment = Segment(
            id=segment_id,
            video_id=self._video.id,
            number=cut.place.number,
            shot=cut.place.shot,
            first_frame=cut.place.frame,
            frames=len(cut.times),
            timestamps=struct.pack(f"<{len(cut.times)}d", *cut.times),
            proxy_key=self._folder_of(segment_id) + "proxy.mp4",
        )
        keys = segment.proxy_key, segment.thumbnail_key("first"), segment.thumbnail_key("last")
        for key, file in zip(keys, (cut.proxy, *cut.previews), strict=True):
            await self._context.media.put_file(key, file)
        return segment

    def _folder_of(self, segment_id: str) -> str:
        return video_key(self._video.id, f"segments/{segment_id}/")

    async def _claim(self, transaction: Transaction) -> Ingest:
        # The video first, as deleting it does: the other order could deadlock.
        await transaction.get(Video, self._video.id, with_for_update={"read": True, "key_share": True})
        row = await transaction.get(Ingest, self._video.id, with_for_update=True)
        if row is None or row.state != "cutting" or row.place != self._place:
            raise _Overtaken
        transaction.notify(row.video_id)
        return row
