"""Handles ExportRequested."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any

from sqlmodel import col, func, select

from keytrack.domain.events import ExportRequested
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.tables.exports import ExportProgress, ExportResult, SplitRow
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Export, Video
from keytrack.infra.events.consumer import Consumer
from keytrack_tracker.export.waiting import wait_for_work
from keytrack_tracker.export.writing import ExportedFile, ExportTask, with_progress, write_export
from keytrack_tracker.video.child import in_child

# Up to here a thread is done before a child process would have started. Beyond it, the gateway needs the GIL.
FRAMES_FOR_A_THREAD = 5000


def consumer(context: Context) -> Consumer[ExportRequested]:
    return Consumer(ExportRequested, partial(export, context), at_once=2)


async def export(context: Context, event: ExportRequested) -> None:
    async with context.db.read() as session:
        request = await session.get(Export, event.export_id)
        answered = await session.get(ExportResult, event.export_id)
        if not request or answered:
            return
        which = col(Video.project_id) == request.project_id
        if request.video_id:
            which &= col(Video.id) == request.video_id
        query = select(Video.id, func.coalesce(Ingest.frames, 0)).outerjoin(Ingest).where(which)
        frames = dict((await session.exec(query.order_by(col(Video.created_at)))).all())
    lacks = await wait_for_work(context.db, which, list(frames))

    # A key for this attempt alone: another replica's attempt must not replace a file that is on record.
    prefix = f"{request.prefix}{new_id()}/"
    with context.media.scratch() as folder:
        task = ExportTask(
            context.settings,
            context.media,
            tuple(frames),
            not request.video_id,
            request.format,
            request.options,
            folder,
            tuple(map(str, lacks)),
        )
        try:
            exported = await _store_progress(context.db, request.id, _steps(task, sum(frames.values())))
        except BadInput as error:
            await _record(context.db, ExportResult(export_id=request.id, error=str(error)))
            return
        if exported is None:
            return
        key, size = f"{prefix}tracks{exported.file.suffix}", exported.file.stat().st_size
        await context.media.put_file(key, exported.file)
    result = ExportResult(
        export_id=request.id,
        key=key,
        size=size,
        gaps=exported.gaps,
        left_out=exported.left_out,
        notes=exported.notes,
        lacks=lacks,
        version=exported.version,
    )
    if not await _record(context.db, result, exported.splits):
        await context.media.delete(prefix)


async def _steps(task: ExportTask, frames: int) -> AsyncGenerator[float | ExportedFile, None]:
    if frames <= FRAMES_FOR_A_THREAD and not task.needs_pixels:
        yield await asyncio.to_thread(write_export, task)
        return
    async with in_child(partial(with_progress, task), background=True) as steps:
        async for step in steps:
            yield step


async def _store_progress(
    db: Database, export_id: str, steps: AsyncGenerator[float | ExportedFile, None]
) -> ExportedFile | None:
    """Stores each share that is done, and returns the file. None if the export is deleted meanwhile."""
    async with aclosing(steps):
        async for step in steps:
            if isinstance(step, ExportedFile):
                return step
            async with db.write() as transaction:
                if not await _still_exists(transaction, export_id):
                    break
                insert = transaction.upsert(ExportProgress).values(export_id=export_id, share=step)
                await transaction.exec(
                    insert.on_conflict_do_update(index_elements=["export_id"], set_={"share": step})
                )
                await transaction.commit()
    return None


async def _record(db: Database, result: ExportResult, splits: Sequence[dict[str, Any]] = ()) -> bool:
    """Whether this is the first result of an export that still exists."""
    async with db.write() as transaction:
        if not await _still_exists(transaction, result.export_id):
            return False
        insert = transaction.upsert(ExportResult).values(dict(result)).on_conflict_do_nothing()
        is_first = (await transaction.exec(insert)).rowcount == 1
        for row in splits if is_first else ():
            kept = transaction.upsert(SplitRow).values(row)
            key = ["video_id", "share"]
            await transaction.exec(
                kept.on_conflict_do_update(index_elements=key, set_={"split": kept.excluded.split})
            )
        transaction.notify(result.export_id)
        await transaction.commit()
    return is_first


async def _still_exists(transaction: Transaction, export_id: str) -> bool:
    """Whether the export exists. If so, it is locked against deletion until the commit."""
    return bool(await transaction.get(Export, export_id, with_for_update={"read": True, "key_share": True}))
