"""Asking for an export, and fetching it."""

from datetime import datetime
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
from keytrack.db.tables.exports import ExportGap, ExportProgress, ExportResult
from keytrack.db.tables.projects import Export, Project, Video
from keytrack.errors import Conflict, NotFound
from keytrack.events.catalogue import ExportRequested, MediaLeft
from keytrack.formats import FORMATS, ExportOptions, format_named
from keytrack.formats.model import safe_stem
from keytrack.tracks import Id
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.access.tokens import is_valid, issue
from keytrack_api.common import Ctx, Name, Secret, View, example, find
from keytrack_api.failures import given_up
from keytrack_api.files import file_reply, send
from keytrack_api.waiting import Wait, wait_for

router = APIRouter(tags=["exports"])

LISTED = 100

_MEDIA_TYPES = {
    ".txt": "text/plain",
    ".json": "application/json",
    ".xml": "application/xml",
    ".zip": "application/zip",
    ".mp4": "video/mp4",
}
_FILE = file_reply(*_MEDIA_TYPES.values())


class FormatView(View):
    model_config = example(name="yolo", title="YOLO data set", reads=False, pictures=True)

    name: str
    title: str
    reads: bool = Field(description="Whether it can be imported too.")
    pictures: bool = Field(description="Whether it is a data set, which is of little use without them.")


class NewExport(ExportOptions):
    model_config = example(format="yolo", every=10, pictures=True)

    format: Name = Field(description=f"One of: {', '.join(FORMATS)}.")


class ExportView(View):
    model_config = example(
        id="b19d37f5a0c4e682",
        project_id="5d2c81f0a97be364",
        video_id="71e0c9d24ab8f356",
        format="mot",
        **ExportOptions().model_dump(mode="json"),
        state="ready",
        progress=1,
        error=None,
        file_name="crossing.unfinished.txt",
        size=48210,
        gaps=[{"video": "crossing.mp4", "first": 250, "last": 449, "reason": "excluded by the operator"}],
        notes=["class 1 is person, 2 is car"],
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    project_id: str
    video_id: str | None
    format: str
    every: int
    labels: tuple[str, ...]
    scale: float
    pictures: bool
    validation: float
    state: Literal["writing", "ready", "failed"]
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    file_name: str | None = Field(description="It says `unfinished` if frames or videos are missing.")
    size: int = Field(description="Bytes.")
    gaps: tuple[ExportGap, ...]
    notes: list[str] = Field(description="What its user must know and the file cannot say.")
    created_at: datetime


class DownloadLink(View):
    model_config = example(url="/api/downloads/kt_...")

    url: str = Field(description="Needs no token, and lasts five minutes.")


async def _view(session: AsyncSession, export_id: str) -> ExportView:
    export = await find(session, Export, export_id)
    query = select(Export.id, ExportResult, ExportProgress.share, given_up(col(Export.id), "export"))
    query = query.select_from(Export).outerjoin(ExportResult).outerjoin(ExportProgress)
    _, result, progress, failure = (await session.exec(query.where(Export.id == export_id))).one()
    result = result or ExportResult(export_id=export_id, error=failure)
    return ExportView(
        **dict(export),
        **dict(export.options),
        state="failed" if result.error else "ready" if result.key else "writing",
        progress=1 if result.key else progress or 0,
        error=result.error,
        file_name=await _file_name(session, export, result) if result.key else None,
        size=result.size,
        gaps=result.gaps,
        notes=[
            *result.notes,
            *(f"{name} is left out: nothing in it is finished" for name in result.left_out),
        ],
    )


async def _file_name(session: AsyncSession, export: Export, result: ExportResult) -> str:
    if export.video_id:
        stem = PurePosixPath((await find(session, Video, export.video_id)).name).stem
    else:
        stem = safe_stem((await find(session, Project, export.project_id)).name + ".zip")
    return stem + ".unfinished" * bool(result.gaps or result.left_out) + PurePosixPath(str(result.key)).suffix


async def _file(context: Context, export_id: str) -> StreamingResponse:
    async with context.db.read() as session:
        export = await find(session, Export, export_id)
        result = await session.get(ExportResult, export_id)
        if result is None or result.key is None:
            raise Conflict("This export is not ready.")
        name = await _file_name(session, export, result)
    return await send(context, result.key, _MEDIA_TYPES[PurePosixPath(result.key).suffix], save_as=name)


async def _create(
    context: Context, response: Response, wanted: NewExport, owner: type[Video | Project], owner_id: str
) -> ExportView:
    format, options = format_named(wanted.format), ExportOptions(**wanted.model_dump(exclude={"format"}))
    async with context.db.write() as transaction:
        video = await find(transaction, Video, owner_id) if owner is Video else None
        project = await find(transaction, Project, video.project_id if video else owner_id)
        options.check_labels(label.name for label in project.labels)
        export = Export(
            project_id=project.id, video_id=video.id if video else None, format=format.name, options=options
        )
        transaction.add(export)
        transaction.emit(ExportRequested(export_id=export.id))
        view = await _view(transaction, export.id)
        await transaction.commit()
    response.headers["Location"] = context.settings.link(f"/api/exports/{export.id}")
    return view


@router.get("/formats", dependencies=OPERATORS_ONLY)
async def list_formats() -> list[FormatView]:
    """What can be exported and imported."""
    return [
        FormatView(
            name=each.name,
            title=each.title,
            reads=bool(each.read),
            pictures=each.is_data_set,
        )
        for each in FORMATS.values()
    ]


@router.post("/videos/{video_id}/exports", status_code=202, dependencies=OPERATORS_ONLY)
async def create_export(context: Ctx, response: Response, video_id: Id, body: NewExport) -> ExportView:
    """Have the video's stitched tracks written to a file. Follow it at the `Location` header."""
    return await _create(context, response, body, Video, video_id)


@router.post("/projects/{project_id}/exports", status_code=202, dependencies=OPERATORS_ONLY)
async def create_project_export(
    context: Ctx, response: Response, project_id: Id, body: NewExport
) -> ExportView:
    """Have all videos that hold finished work written to one zip. Follow it at the `Location` header."""
    return await _create(context, response, body, Project, project_id)


@router.get("/projects/{project_id}/exports", dependencies=OPERATORS_ONLY)
async def list_exports(context: Ctx, project_id: Id, video_id: Id | None = None) -> list[ExportView]:
    """The latest 100, newest first."""
    query = select(Export.id).where(Export.project_id == project_id).order_by(col(Export.created_at).desc())
    query = query.where(Export.video_id == video_id) if video_id else query
    async with context.db.read() as session:
        await find(session, Project, project_id)
        return [await _view(session, found) for found in (await session.exec(query.limit(LISTED))).all()]


@router.delete("/exports/{export_id}", status_code=204, dependencies=OPERATORS_ONLY)
async def delete_export(context: Ctx, export_id: Id) -> None:
    """Delete its file, or stop writing it."""
    async with context.db.write() as transaction:
        export = await find(transaction, Export, export_id)
        await transaction.delete(export)
        transaction.emit(MediaLeft(owner_id=export_id, prefix=export.prefix))
        await transaction.commit()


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
