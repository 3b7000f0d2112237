"""Handles ImportRequested. The gateway stores the work only once the whole file has been read."""

from datetime import timedelta
from functools import partial

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.annotations import VideoMetadata
from keytrack.domain.events import ImportRequested
from keytrack.domain.imports import ImportSummary
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.stitching import segment_states
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.timestamps import video_timestamps
from keytrack.infra.events.consumer import Consumer
from keytrack_tracker.imports.detections import read_detections_import
from keytrack_tracker.imports.reading import read_import
from keytrack_tracker.imports.target import ImportTarget, SegmentRange
from keytrack_tracker.video.child import in_child

ASK_AGAIN = timedelta(seconds=1)


def consumer(context: Context) -> Consumer[ImportRequested]:
    return Consumer(ImportRequested, partial(read, context))


async def read(context: Context, event: ImportRequested) -> None:
    async with context.db.read() as session:
        request = await session.get(Import, event.import_id)
        answered = await session.get(ImportResult, event.import_id)
        if not request or answered:
            return
        ingest = await session.get(Ingest, request.video_id)
        target = await _target(session, ingest) if ingest and ingest.state == "ready" else None
    if ingest is None or ingest.state == "cutting":
        async with context.db.write() as transaction:
            transaction.emit(event, after=ASK_AGAIN)
            await transaction.commit()
        return

    # A folder for this attempt alone: another replica's attempt must not replace parts that are on record.
    result = ImportResult(import_id=request.id, folder=f"{request.prefix}{new_id()}/")
    try:
        if target is None:
            raise BadInput("The video could not be read, so nothing can be imported into it.")
        await _store_parts(context, request, target, result)
    except BadInput as error:
        result.error = str(error).replace("\0", "")
    if not await _record(context, result):
        await context.media.delete(result.folder)
    elif result.error:
        await context.media.delete(request.prefix)


async def _target(session: AsyncSession, ingest: Ingest) -> ImportTarget:
    video = await session.get_one(Video, ingest.video_id)
    timestamps = await video_timestamps(session, video.id, ingest.frames)
    return ImportTarget(
        VideoMetadata(video.name, ingest.width, ingest.height, ingest.frames, timestamps, ingest.rate),
        video.last_frame is not None,
        (await session.get_one(Project, video.project_id)).labels,
        [SegmentRange(s.id, s.number, s.frames) for s in await segment_states(session, video.id)],
    )


async def _store_parts(context: Context, request: Import, target: ImportTarget, result: ImportResult) -> None:
    async with context.media.local(request.key) as file:
        with context.media.scratch() as folder:
            reader = read_detections_import if request.options.use == "detections" else read_import
            work = partial(reader, file, request.options, target, folder)
            async with in_child(work, background=True) as items:
                async for item in items:
                    if isinstance(item, ImportSummary):
                        result.summary = item
                    else:
                        await context.media.put_file(result.part_key(result.parts), item)
                        result.parts += 1


async def _record(context: Context, result: ImportResult) -> bool:
    """Whether this is the first result of an import that still exists."""
    async with context.db.write() as transaction:
        if not (request := await transaction.get(Import, result.import_id)):
            return False
        insert = transaction.upsert(ImportResult).values(dict(result)).on_conflict_do_nothing()
        is_first = (await transaction.exec(insert)).rowcount == 1
        if is_first and not result.error:
            transaction.emit(request.read_event)
        transaction.notify(result.import_id)
        await transaction.commit()
    return is_first
