"""Answers ExportRequested."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from keytrack.context import Context
from keytrack.db.columns import new_id
from keytrack.db.database import Database
from keytrack.db.tables.exports import ExportResult
from keytrack.db.tables.projects import Export, Video
from keytrack.errors import BadInput
from keytrack.events.catalogue import ExportRequested
from keytrack.events.consumer import Consumer
from keytrack.formats import Format, format_named
from keytrack.media import video_key
from keytrack.stitching.stored import FrozenTrack, frozen_tracks
from keytrack_tracker.export.contents import Contents, read_contents
from keytrack_tracker.export.waiting import wait_for_stitcher
from keytrack_tracker.export.windows import windows


def consumer(context: Context) -> Consumer[ExportRequested]:
    return Consumer(ExportRequested, partial(export, context), at_once=2)


async def export(context: Context, event: ExportRequested) -> None:
    async with context.db.read() as session:
        request = await session.get(Export, event.export_id)
        result = await session.get(ExportResult, event.export_id)
    if not request or result:
        return
    await wait_for_stitcher(context.db, request.video_id)
    try:
        format = format_named(request.format)
        async with context.db.read() as session:
            if not (video := await session.get(Video, request.video_id)):
                return
            contents = await read_contents(session, video)
    except BadInput as error:
        await _record(context.db, ExportResult(export_id=request.id, error=str(error)))
        return

    # A key for this attempt alone: a twin on another replica must not replace a file that is on record.
    prefix = video_key(video.id, f"exports/{request.id}/{new_id()}/")
    key = f"{prefix}tracks{format.suffix}"
    with context.media.scratch() as folder:
        await _write(context.db, contents, format, folder / "export")
        await context.media.put_file(key, folder / "export")
    gaps = tuple((gap.first, gap.last) for gap in contents.header.gaps)
    if not await _record(context.db, ExportResult(export_id=request.id, key=key, gaps=gaps)):
        await context.media.delete(prefix)


async def _write(db: Database, contents: Contents, format: Format, path: Path) -> None:
    """A thread writes, and comes back to the event loop only to fetch the next submissions."""
    loop, abandoned = asyncio.get_running_loop(), Event()

    async def read(submissions: list[str]) -> Mapping[str, Sequence[FrozenTrack]]:
        async with db.read() as session:
            return await frozen_tracks(session, submissions)

    def fetch(submissions: list[str]) -> Mapping[str, Sequence[FrozenTrack]]:
        if abandoned.is_set():
            raise asyncio.CancelledError
        return asyncio.run_coroutine_threadsafe(read(submissions), loop).result()

    with path.open("wb") as out:  # closing it stops an abandoned thread at its next write
        try:
            await asyncio.to_thread(format.write, contents.header, windows(contents, fetch), out)
        finally:
            abandoned.set()


async def _record(db: Database, result: ExportResult) -> bool:
    """Whether this is the first result of an export that still exists."""
    async with db.write() as transaction:
        if not await transaction.get(Export, result.export_id):
            return False
        insert = transaction.upsert(ExportResult).values(result.model_dump()).on_conflict_do_nothing()
        is_first = (await transaction.exec(insert)).rowcount == 1
        transaction.hint(result.export_id)
        await transaction.commit()
    return is_first
