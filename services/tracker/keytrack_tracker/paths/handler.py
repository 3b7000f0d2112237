"""Handles TrackEdited. Importing this loads neither Numba nor the decoder."""

from asyncio import to_thread
from collections.abc import Sequence
from functools import cached_property, partial
from threading import Event
from time import perf_counter
from typing import TYPE_CHECKING

from sqlmodel import col, select

from keytrack.domain.events import TrackEdited
from keytrack.infra.context import Context
from keytrack.infra.db.paths import pending_tracks, store_path
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.work import TrackRow
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.metrics import PATH_SECONDS
from keytrack_tracker.cores import cores
from keytrack_tracker.paths.clues import job_clues
from keytrack_tracker.paths.previous import previous_paths
from keytrack_tracker.paths.priority import PriorityExecutor
from keytrack_tracker.paths.warm_up import warm_up
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.methods.base import Method

if TYPE_CHECKING:
    from keytrack_tracker.paths.edit import Caches, PathUpdate, SegmentVideo

# Enough that a new edit never queues behind those that only wait to be completed.
_EDITS_AT_ONCE = 32
_OWN_PROCESS_MB, _SHARED_MB = 1600, 400  # of cache; a person on 720p video uses about 100


def consumer(context: Context) -> Consumer[TrackEdited]:
    handler = _Handler(context, methods.DEFAULT)
    return Consumer(TrackEdited, handler.handle, at_once=_EDITS_AT_ONCE, prepare=handler.prepare)


class _Handler:
    def __init__(self, context: Context, method: Method) -> None:
        self._context, self._method = context, method
        self._executor = PriorityExecutor(cores())
        self._cancel: dict[str, Event] = {}

    @cached_property
    def _caches(self) -> "Caches":
        from keytrack_tracker.paths.edit import Caches

        settings = self._context.settings
        return Caches(settings.tracker_cache_mb or (_OWN_PROCESS_MB if settings.broker_url else _SHARED_MB))

    async def prepare(self) -> None:
        await warm_up(self._method)
        await to_thread(lambda: self._caches)

    async def handle(self, event: TrackEdited) -> None:
        """Tracks all of the job's waiting tracks, so it cancels the handling of the job's earlier events."""
        if earlier := self._cancel.get(event.job_id):
            earlier.set()
        cancel = self._cancel[event.job_id] = Event()
        try:
            await self._answer(event.job_id, cancel)
        finally:
            cancel.set()  # If this was cancelled, its threads stop too.
            if self._cancel.get(event.job_id) is cancel:
                del self._cancel[event.job_id]

    async def _answer(self, job_id: str, cancel: Event) -> None:
        from keytrack_tracker.paths.edit import EditedTrack, EditTracker

        began = perf_counter()
        async with self._context.db.read() as session:
            query = (
                select(Job, Segment, Ingest).select_from(Segment).join(Job, col(Job.segment_id) == Segment.id)
            )
            query = query.join(Ingest, col(Ingest.video_id) == Segment.video_id).where(Job.id == job_id)
            found = (await session.exec(query)).first()
            rows = await pending_tracks(session, job_id)
            if not found or not rows:
                return
            job, segment, ingest = found
            previous = await previous_paths(session, job, rows)
            clues = await job_clues(session, job)
        tracks = [
            EditedTrack(row.track.geometry, row.revision == rows[0].revision, paths, row.track.label)
            for row, paths in zip(rows, previous, strict=True)
        ]
        edit = EditTracker(
            self._caches, await self._segment_video(segment, ingest), tracks, self._method, clues
        )
        await self._store(rows, await self._executor.run_urgent(partial(edit.first, cancel.is_set)))
        PATH_SECONDS.observe(perf_counter() - began)
        for stage in (edit.further, edit.rest):
            if not cancel.is_set():
                await self._store(rows, await self._executor.run_background(stage, cancel))

    async def _store(self, rows: Sequence[TrackRow], updates: "list[PathUpdate]") -> None:
        if not updates:
            return
        async with self._context.db.write() as transaction:
            if not await transaction.get(Job, rows[0].job_id):
                return
            for track, path, advice, complete in updates:
                await store_path(
                    transaction,
                    rows[track],
                    path,
                    advice,
                    complete=complete,
                    tracker_version=self._method.version,
                )
            await transaction.commit()

    async def _segment_video(self, segment: Segment, ingest: Ingest) -> "SegmentVideo":
        from keytrack_tracker.paths.edit import SegmentVideo
        from keytrack_tracker.video.proxy import Proxy

        if not (entry := self._caches.proxies.get(segment.id)):
            mp4 = b"".join([chunk async for chunk in self._context.media.stream(segment.proxy_key)])
            proxy = await to_thread(Proxy, mp4, threads=min(cores(), 2))
            entry = self._caches.proxies[segment.id] = proxy, len(mp4)
        return SegmentVideo(segment.id, entry[0], (ingest.width, ingest.height))
