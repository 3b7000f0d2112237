"""An export's state and progress, as the API shows them."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.annotations import safe_stem
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.file_names import shorten_stem
from keytrack.infra.db.data_sets import export_version, work_versions
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.exports import ExportGap, ExportLack, ExportProgress, ExportResult
from keytrack.infra.db.tables.projects import Export, Project, Video
from keytrack_api.common import View, example
from keytrack_api.failures import failure_of

LACKS_NOTED = 10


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
        lacks=[],
        notes=["class 1 is person, 2 is car"],
        outdated=False,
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
    proposals: bool
    validation: float | None
    differ: float | None
    state: Literal["writing", "ready", "failed"]
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    file_name: str | None = Field(
        description="It says `unfinished` if frames, videos or submitted work are missing, "
        "and `unchecked` if it was to hold proposals."
    )
    size: int = Field(description="Bytes.")
    gaps: tuple[ExportGap, ...]
    lacks: tuple[ExportLack, ...] = Field(
        description="Submitted work that is not in the file. Export again later."
    )
    notes: list[str] = Field(description="What its user must know and the file cannot say.")
    created_at: datetime
    outdated: bool | None = Field(
        description="Whether its work has changed since. Null if that is not known."
    )


async def export_view(
    session: AsyncSession, export_id: str, versions: Mapping[str, str] | None = None
) -> ExportView:
    """`versions` are the project's `work_versions`, if the caller has them."""
    export = await get_or_404(session, Export, export_id)
    query = select(Export.id, ExportResult, ExportProgress.share, failure_of(col(Export.id), "export"))
    query = query.select_from(Export).outerjoin(ExportResult).outerjoin(ExportProgress)
    _, result, progress, failure = (await session.exec(query.where(Export.id == export_id))).one()
    result = result or ExportResult(export_id=export_id, error=failure)
    if result.version and versions is None:
        versions = await work_versions(session, col(Video.project_id) == export.project_id)
    unnamed = len(result.lacks) - LACKS_NOTED
    return ExportView(
        **dict(export),
        **dict(export.options),
        state="failed" if result.error else "ready" if result.key else "writing",
        progress=1 if result.key else progress or 0,
        error=result.error,
        file_name=await file_name(session, export, result) if result.key else None,
        size=result.size,
        outdated=result.version != export_version(versions or {}, export.video_id)
        if result.version
        else None,
        gaps=result.gaps,
        lacks=result.lacks,
        notes=[
            *map(str, result.lacks[:LACKS_NOTED]),
            *[f"it lacks {unnamed:,} more submissions or imports"] * (unnamed > 0),
            *result.notes,
            *(f"{name} is left out: nothing in it is finished" for name in result.left_out),
        ],
    )


async def file_name(session: AsyncSession, export: Export, result: ExportResult) -> str:
    if export.video_id:
        stem = shorten_stem(PurePosixPath((await get_or_404(session, Video, export.video_id)).name).stem)
    else:
        stem = safe_stem((await get_or_404(session, Project, export.project_id)).name + ".zip")
    is_unfinished = bool(result.gaps or result.left_out or result.lacks)
    marks = ".unchecked" * export.options.proposals + ".unfinished" * is_unfinished
    return stem + marks + PurePosixPath(str(result.key)).suffix
