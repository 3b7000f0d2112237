"""Asking for an export, and fetching it."""

from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.context import Context
from keytrack.db.tables.access import Token
from keytrack.db.tables.exports import ExportResult
from keytrack.db.tables.projects import Export, Video
from keytrack.errors import Conflict, NotFound
from keytrack.events.catalogue import ExportRequested
from keytrack.formats import FORMATS, format_named
from keytrack.tracks import Id, Value
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.access.tokens import is_valid, issue
from keytrack_api.common import Ctx, Name, Secret, View, example, find
from keytrack_api.failures import given_up
from keytrack_api.files import file_reply, send
from keytrack_api.waiting import Wait, wait_for

router = APIRouter(tags=["exports"])

_FILE = file_reply(*(format.media_type for format in FORMATS.values()))


class NewExport(Value):
    model_config = example(format="mot")

    format: Name = Field(description=f"One of: {', '.join(FORMATS)}.")


class ExportView(View):
    model_config = example(
        id="b19d37f5a0c4e682",
        video_id="71e0c9d24ab8f356",
        format="mot",
        state="ready",
        error=None,
        gaps=[[250, 449]],
    )

    id: str
    video_id: str
    format: str
    state: Literal["writing", "ready", "failed"]
    error: str | None
    gaps: tuple[tuple[int, int], ...] = Field(
        description="First and last frame of each stretch that nobody has annotated: unknown, not empty."
    )


class DownloadLink(View):
    model_config = example(url="/api/downloads/kt_...")

    url: str = Field(description="Needs no token, and lasts five minutes.")


async def _view(session: AsyncSession, export_id: str) -> ExportView:
    export = await find(session, Export, export_id)
    query = select(Export.id, ExportResult, given_up(col(Export.id), "export")).outerjoin(ExportResult)
    _, result, failure = (await session.exec(query.where(Export.id == export_id))).one()
    error = result.error if result else failure
    state: Literal["writing", "ready", "failed"] = "failed" if error else "ready" if result else "writing"
    return ExportView(**dict(export), state=state, error=error, gaps=result.gaps if result else ())


async def _file(context: Context, export_id: str) -> StreamingResponse:
    async with context.db.read() as session:
        export = await find(session, Export, export_id)
        video = await find(session, Video, export.video_id)
        result = await session.get(ExportResult, export_id)
    if result is None or result.key is None:
        raise Conflict("This export is not ready.")
    format = format_named(export.format)
    unfinished = ".unfinished" if result.gaps else ""
    name = PurePosixPath(video.name).stem + unfinished + format.suffix
    return await send(context, result.key, format.media_type, save_as=name)


@router.post("/videos/{video_id}/exports", status_code=202, dependencies=OPERATORS_ONLY)
async def create_export(context: Ctx, response: Response, video_id: Id, body: NewExport) -> ExportView:
    """Have the video's stitched tracks written to a file. Follow it at the `Location` header."""
    export = Export(video_id=video_id, format=format_named(body.format).name)
    async with context.db.write() as transaction:
        await find(transaction, Video, video_id)
        transaction.add(export)
        transaction.emit(ExportRequested(export_id=export.id))
        view = await _view(transaction, export.id)
        await transaction.commit()
    response.headers["Location"] = context.settings.link(f"/api/exports/{export.id}")
    return view


@router.get("/exports/{export_id}", dependencies=OPERATORS_ONLY)
async def show_export(context: Ctx, export_id: Id, wait: Wait = 0) -> ExportView:
    """One export. `wait` holds the reply while it is being written."""
    look = partial(_view, export_id=export_id)
    return await wait_for(context, export_id, wait, look, lambda view: view.state != "writing")


@router.get("/exports/{export_id}/file", dependencies=OPERATORS_ONLY, **_FILE)
async def download_export(context: Ctx, export_id: Id) -> StreamingResponse:
    """The file. Its name says `unfinished` if the export has gaps."""
    return await _file(context, export_id)


@router.post("/exports/{export_id}/link", status_code=201)
async def create_download_link(context: Ctx, operator: Operator, export_id: Id) -> DownloadLink:
    """An address from which a browser, which cannot add a header, can save the file."""
    async with context.db.write() as transaction:
        await find(transaction, Export, export_id)
        _, secret = issue(transaction, "download", operator.id, export_id)
        await transaction.commit()
    return DownloadLink(url=f"/api/downloads/{secret}")


@router.get("/downloads/{secret}", **_FILE)
async def download_by_link(context: Ctx, secret: Secret) -> StreamingResponse:
    """The file that a download link was made for."""
    async with context.db.read() as session:
        token = (await session.exec(select(Token).where(is_valid(secret, "download")))).first()
    if token is None:
        raise NotFound("This download link is unknown or has expired.")
    return await _file(context, token.note)
