"""Asking for an export, and following it."""

from functools import partial

from fastapi import APIRouter, Response
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.events import ExportRequested, MediaCleanupDue
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.tracks import Id
from keytrack.formats import FORMATS, WRITTEN, format_named
from keytrack.infra.context import Context
from keytrack.infra.db.data_sets import work_versions
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Export, Project, Video
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, Name, View, example
from keytrack_api.exports.views import ExportView, export_view
from keytrack_api.long_polling import Wait, wait_for

router = APIRouter(tags=["exports"], dependencies=OPERATORS_ONLY)

MAX_LISTED = 100


class FormatView(View):
    model_config = example(
        name="yolo", title="YOLO data set", reads=True, writes=True, pictures=True, splits=True
    )

    name: str
    title: str
    reads: bool = Field(description="Whether it can be imported.")
    writes: bool = Field(description="Whether it can be exported.")
    pictures: bool = Field(description="Whether it is a data set, which is of little use without them.")
    splits: bool = Field(description="Whether it takes `validation` and `differ`.")


class NewExport(ExportOptions):
    model_config = example(format="yolo", every=10, pictures=True)

    format: Name = Field(description=f"One of: {', '.join(WRITTEN)}.")


async def _create(
    context: Context, response: Response, wanted: NewExport, owner: type[Video | Project], owner_id: str
) -> ExportView:
    format, options = format_named(wanted.format), ExportOptions(**wanted.model_dump(exclude={"format"}))
    options = format.settle(options)
    async with context.db.write() as transaction:
        video = await get_or_404(transaction, Video, owner_id) if owner is Video else None
        project = await get_or_404(transaction, Project, video.project_id if video else owner_id)
        options.check_labels(label.name for label in project.labels)
        export = Export(
            project_id=project.id, video_id=video.id if video else None, format=format.name, options=options
        )
        transaction.add(export)
        transaction.emit(ExportRequested(export_id=export.id))
        view = await export_view(transaction, export.id)
        await transaction.commit()
    response.headers["Location"] = context.settings.link(f"/api/exports/{export.id}")
    return view


@router.get("/formats")
async def list_formats() -> list[FormatView]:
    """What can be exported and imported."""
    return [
        FormatView(
            name=each.name,
            title=each.title,
            reads=bool(each.read),
            writes=each.name in WRITTEN,
            pictures=each.is_data_set,
            splits=each.lists_frames,
        )
        for each in FORMATS.values()
    ]


@router.post("/videos/{video_id}/exports", status_code=202)
async def create_export(context: Ctx, response: Response, video_id: Id, body: NewExport) -> ExportView:
    """Have the video's stitched tracks written to a file. Follow it at the `Location` header."""
    return await _create(context, response, body, Video, video_id)


@router.post("/projects/{project_id}/exports", status_code=202)
async def create_project_export(
    context: Ctx, response: Response, project_id: Id, body: NewExport
) -> ExportView:
    """Have all videos that hold finished work written to one zip. Follow it at the `Location` header."""
    return await _create(context, response, body, Project, project_id)


@router.get("/projects/{project_id}/exports")
async def list_exports(context: Ctx, project_id: Id, video_id: Id | None = None) -> list[ExportView]:
    """The latest 100, newest first."""
    query = select(Export.id).where(Export.project_id == project_id).order_by(col(Export.created_at).desc())
    query = query.where(Export.video_id == video_id) if video_id else query
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        versions = await work_versions(session, col(Video.project_id) == project_id)
        ids = (await session.exec(query.limit(MAX_LISTED))).all()
        return [await export_view(session, found, versions) for found in ids]


@router.delete("/exports/{export_id}", status_code=204)
async def delete_export(context: Ctx, export_id: Id) -> None:
    """Delete its file, or stop writing it."""
    async with context.db.write() as transaction:
        export = await get_or_404(transaction, Export, export_id)
        await transaction.delete(export)
        transaction.emit(MediaCleanupDue(owner_id=export_id, prefix=export.prefix))
        await transaction.commit()


@router.get("/exports/{export_id}")
async def show_export(context: Ctx, export_id: Id, wait: Wait = 0) -> ExportView:
    """One export. `wait` holds the reply while it is being written."""
    read = partial(export_view, export_id=export_id)
    return await wait_for(context, export_id, wait, read, lambda view: view.state != "writing")
