"""Keeping each video's summary up to date. It is made from the very tracks that an export would have."""

import asyncio
from collections.abc import Iterator
from functools import partial

from sqlmodel import col

from keytrack.domain.events import SummaryDue
from keytrack.domain.summaries import SUMMARY_FORMAT
from keytrack.formats.common.summarising import summarise
from keytrack.infra.context import Context
from keytrack.infra.db.data_sets import unsummarised
from keytrack.infra.db.tables.exports import SummaryRow
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.events.consumer import Consumer, PeriodicTask
from keytrack.infra.settings import Settings
from keytrack_tracker.export.handler import FRAMES_FOR_A_THREAD
from keytrack_tracker.export.reading import open_reader
from keytrack_tracker.video.child import in_child

QUIET_SECONDS = 60  # for which a video's work must have rested, unless someone asks for its summary


def consumer(context: Context) -> Consumer[SummaryDue]:
    return Consumer(SummaryDue, partial(update_summary, context))


def watcher(context: Context) -> PeriodicTask:
    seen: dict[str, str] = {}
    asked: set[tuple[str, str]] = set()

    async def ask_for_those_at_rest() -> None:
        nonlocal seen, asked
        async with context.db.read() as session:
            stale = await unsummarised(session)
        if due := (resting := stale.items() & seen.items()) - asked:
            async with context.db.write() as transaction:
                for video_id, _ in due:
                    transaction.emit(SummaryDue(video_id=video_id))
                await transaction.commit()
        seen, asked = stale, resting

    return PeriodicTask("summaries", ask_for_those_at_rest, QUIET_SECONDS)


async def update_summary(context: Context, event: SummaryDue) -> None:
    video_id = event.video_id
    async with context.db.read() as session:
        version = (await unsummarised(session, col(Video.id) == video_id)).get(video_id)
        ingest = await session.get(Ingest, video_id)
    if not version or not ingest:
        return
    work = partial(_summary_bytes, context.settings, video_id)
    if ingest.frames <= FRAMES_FOR_A_THREAD:
        blobs = await asyncio.to_thread(lambda: list(work()))
    else:
        async with in_child(work, background=True) as items:
            blobs = [item async for item in items]
    async with context.db.write() as transaction:
        if blobs and (video := await transaction.get(Video, video_id)):
            values = {"version": version, "format": SUMMARY_FORMAT, "summary": blobs[0]}
            insert = transaction.upsert(SummaryRow).values(video_id=video_id, **values)
            await transaction.exec(insert.on_conflict_do_update(index_elements=["video_id"], set_=values))
            transaction.notify(video.project_id)
            await transaction.commit()


def _summary_bytes(settings: Settings, video_id: str) -> Iterator[bytes]:
    """Nothing, if the video has been deleted."""
    with open_reader(settings) as reader:
        if snapshot := reader.snapshot(video_id):
            yield summarise(snapshot.header, reader.windows(snapshot)).to_bytes()
