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
from keytrack_tracker.paths.earlier import seen_paths
from keytrack_tracker.paths.turns import Turns
from keytrack_tracker.paths.warm_up import warm_up
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.cores import cores

if TYPE_CHECKING:
    from keytrack_tracker.paths.edit import Answer, Footage, Memory

# Enough that a new edit never queues behind those that only wait to be completed.
_EDITS_AT_ONCE = 32
_OWN_PROCESS_MB, _SHARED_MB = 1600, 400  # of cache; a person on 720p video uses about 100


def consumer(context: Context) -> Consumer[TrackEdited]:
    handler = _Handler(context)
    return Consumer(TrackEdited, handler.handle, at_once=_EDITS_AT_ONCE, prepare=handler.prepare)


class _Handler:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._turns = Turns(cores())
        self._abandon: dict[str, Event] = {}

    @cached_property
    def _memory(self) -> "Memory":
        from keytrack_tracker.paths.edit import Memory

        settings = self._context.settings
        return Memory(settings.tracker_cache_mb or (_OWN_PROCESS_MB if settings.broker_url else _SHARED_MB))

    async def prepare(self) -> None:
        await warm_up()
        await to_thread(lambda: self._memory)

    async def handle(self, event: TrackEdited) -> None:
        """Any event answers all of its job's waiting tracks, so it takes over from the one before."""
        if earlier := self._abandon.get(event.job_id):
            earlier.set()
        abandon = self._abandon[event.job_id] = Event()
        try:
            await self._answer(event.job_id, abandon)
        finally:
            abandon.set()  # If this was cancelled, its threads stop too.
            if self._abandon.get(event.job_id) is abandon:
                del self._abandon[event.job_id]

    async def _answer(self, job_id: str, abandon: Event) -> None:
        from keytrack_tracker.paths.edit import Edit, Edited

        began = perf_counter()
        async with self._context.db.read() as session:
            place = (
                select(Job, Segment, Ingest).select_from(Segment).join(Job, col(Job.segment_id) == Segment.id)
            )
            place = place.join(Ingest, col(Ingest.video_id) == Segment.video_id).where(Job.id == job_id)
            found = (await session.exec(place)).first()
            rows = await pending_tracks(session, job_id)
            if not found or not rows:
                return
            job, segment, ingest = found
            seen = await seen_paths(session, job, rows)
        tracks = [
            Edited(row.track.geometry, row.revision == rows[0].revision, paths)
            for row, paths in zip(rows, seen, strict=True)
        ]
        edit = Edit(self._memory, await self._footage(segment, ingest), tracks)
        await self._store(rows, await self._turns.at_once(partial(edit.first, abandon.is_set)))
        PATH_SECONDS.observe(perf_counter() - began)
        for stage in (edit.further, edit.rest):
            if not abandon.is_set():
                await self._store(rows, await self._turns.in_between(stage, abandon))

    async def _store(self, rows: Sequence[TrackRow], answers: "list[Answer]") -> None:
        if not answers:
            return
        async with self._context.db.write() as transaction:
            if not await transaction.get(Job, rows[0].job_id):
                return
            for place, path, suggestions, complete in answers:
                await store_path(
                    transaction,
                    rows[place],
                    path,
                    suggestions,
                    complete=complete,
                    tracker_version=methods.VERSION,
                )
            await transaction.commit()

    async def _footage(self, segment: Segment, ingest: Ingest) -> "Footage":
        from keytrack_tracker.paths.edit import Footage
        from keytrack_tracker.video.proxy import Proxy

        if not (entry := self._memory.proxies.get(segment.id)):
            mp4 = b"".join([chunk async for chunk in self._context.media.stream(segment.proxy_key)])
            proxy = await to_thread(Proxy, mp4, threads=min(cores(), 2))
            entry = self._memory.proxies[segment.id] = proxy, len(mp4)
        return Footage(segment.id, entry[0], (ingest.width, ingest.height))
