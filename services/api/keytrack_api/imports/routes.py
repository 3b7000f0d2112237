"""Taking in an annotation file, and following it."""

from collections.abc import AsyncIterable
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy import func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import ImportRequested, MediaCleanupDue
from keytrack.domain.imports import ImportOptions, ImportSummary, ImportUse
from keytrack.domain.tracks import Id
from keytrack.formats import format_named
from keytrack.infra.context import Context
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.proposals import withdraw_proposals
from keytrack.infra.db.tables.imports import Import, ImportedSegment, ImportResult
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.proposals import ProposalRow, ProposedTrackRow
from keytrack.workflow.imports.withdrawing import withdraw_finished
from keytrack.workflow.locks import lock_project
from keytrack.workflow.model_runners import wake_detectors
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.common import Ctx, View, example
from keytrack_api.failures import failure_of
from keytrack_api.files import ANY_FILE, chunks_of
from keytrack_api.housekeeping import schedule_cleanup
from keytrack_api.imports.notes import count_corrected, import_notes
from keytrack_api.long_polling import Wait, wait_for

router = APIRouter(tags=["imports"], dependencies=OPERATORS_ONLY)

MAX_LISTED = 100


class ImportView(View):
    model_config = example(
        id="c47a90e1b52d8f36",
        video_id="71e0c9d24ab8f356",
        name="gt.txt",
        use="start",
        state="ready",
        error=None,
        format="mot",
        segments=3,
        corrected_segments=0,
        tracks=12,
        boxes=6400,
        keys=210,
        notes=[],
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    video_id: str
    name: str
    use: ImportUse
    state: Literal["reading", "ready", "failed"]
    error: str | None
    format: str | None
    segments: int = Field(description="Imported so far.")
    corrected_segments: int = Field(description="Where a person's later work stands, and would stay.")
    tracks: int
    boxes: int
    keys: int = Field(description="Key frames, after thinning.")
    notes: list[str] = Field(description="What had to be decided or left out.")
    created_at: datetime


async def _view(session: AsyncSession, import_id: str) -> ImportView:
    request, result = await get_or_404(session, Import, import_id), await session.get(ImportResult, import_id)
    made = ImportedSegment if request.options.is_work else ProposalRow
    applied = select(func.count()).where(made.import_id == import_id).scalar_subquery()
    failure = func.coalesce(*(failure_of(import_id, queue) for queue in ("import", "filing", "linking")))
    segments, dead = (await session.exec(select(applied, failure))).one()
    error = None if request.done else (result and result.error) or dead
    summary, use = result.summary if result else ImportSummary(), request.options.use
    if use == "detections":  # Its tracks are made after the file is read.
        tracks = select(func.count()).select_from(ProposedTrackRow).join(ProposalRow)
        linked = (await session.exec(tracks.where(ProposalRow.import_id == import_id))).one()
        summary = summary.model_copy(update={"tracks": linked})
    notes = list(summary.notes)
    notes += await import_notes(session, request)
    return ImportView(
        **summary.model_dump(exclude={"notes"}),
        **request.model_dump(include={"id", "video_id", "created_at"}),
        name=request.options.name,
        use=use,
        state="failed" if error else "ready" if request.done else "reading",
        error=error,
        segments=segments,
        corrected_segments=await count_corrected(session, request),
        notes=notes,
    )


async def add_import(
    context: Context, account_id: str, video_id: str, wanted: ImportOptions, chunks: AsyncIterable[bytes]
) -> ImportView:
    """Stores the file, and has it read."""
    if wanted.format:
        format_named(wanted.format, to_read=True)
    async with context.db.read() as session:
        await get_or_404(session, Video, video_id)
    row = Import(video_id=video_id, account_id=account_id, options=wanted)
    await schedule_cleanup(context, row.id, row.prefix, row.key)
    await context.media.put(row.key, chunks)
    async with context.db.write() as transaction:
        await get_or_404(transaction, Video, video_id)
        transaction.add(row)
        transaction.emit(ImportRequested(import_id=row.id))
        view = await _view(transaction, row.id)
        await transaction.commit()
    return view


@router.post("/videos/{video_id}/imports", status_code=202, openapi_extra=ANY_FILE)
async def create_import(
    context: Ctx,
    operator: Operator,
    request: Request,
    response: Response,
    video_id: Id,
    wanted: Annotated[ImportOptions, Query()],
) -> ImportView:
    """Send an annotation file, or a zip that holds one, as the body. Follow it at the `Location` header.

    It waits for the video to be cut. A bad file is refused whole, with its line and cause in `error`.
    """
    view = await add_import(context, operator.id, video_id, wanted, chunks_of(request))
    response.headers["Location"] = context.settings.link(f"/api/imports/{view.id}")
    return view


@router.get("/videos/{video_id}/imports")
async def list_imports(context: Ctx, video_id: Id) -> list[ImportView]:
    """The latest 100, newest first."""
    query = select(Import.id).where(Import.video_id == video_id).order_by(col(Import.created_at).desc())
    async with context.db.read() as session:
        await get_or_404(session, Video, video_id)
        return [await _view(session, found) for found in (await session.exec(query.limit(MAX_LISTED))).all()]


@router.get("/imports/{import_id}")
async def show_import(context: Ctx, import_id: Id, wait: Wait = 0) -> ImportView:
    """One import. `wait` holds the reply while it is being read."""
    read = partial(_view, import_id=import_id)
    return await wait_for(context, import_id, wait, read, lambda view: view.state != "reading")


@router.delete("/imports/{import_id}", status_code=204)
async def delete_import(
    context: Ctx,
    import_id: Id,
    withdraw_work: Annotated[bool, Query(description="Take its finished work and its gold out too.")] = False,
) -> None:
    """Cancel an import that is under way, or stop new jobs from beginning with its proposals.

    The finished work and gold of an import that has ended stay, unless `withdraw_work` is set. After that, or
    after cancelling, the video is as it was before, except that people's later corrections stay.
    """
    async with context.db.write() as transaction:
        video_id = (await get_or_404(transaction, Import, import_id)).video_id
        project_id = (await get_or_404(transaction, Video, video_id)).project_id
        await lock_project(transaction, project_id)
        transaction.expire_all()  # It may have come further while this waited for the lock.
        row = await get_or_404(transaction, Import, import_id, lock=True)
        if not row.options.is_work:
            await withdraw_proposals(transaction, col(ProposalRow.import_id) == row.id)
            await wake_detectors(transaction, project_id)
        elif withdraw_work or (await _view(transaction, import_id)).state == "reading":
            await withdraw_finished(transaction, row)
        await transaction.delete(row)
        transaction.emit(MediaCleanupDue(owner_id=import_id, prefix=row.prefix))
        transaction.notify(import_id)
        await transaction.commit()
