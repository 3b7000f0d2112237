"""Following and changing videos."""

from functools import partial

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col

from keytrack.domain.schedule import Schedule
from keytrack.domain.scope import MAX_REGIONS
from keytrack.domain.splits import Side
from keytrack.domain.tracks import Box, Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project, Video, schedule_of
from keytrack_api.access.callers import OPERATORS_ONLY, TEAM_ONLY
from keytrack_api.common import Ctx, Name, example
from keytrack_api.long_polling import Wait, wait_for
from keytrack_api.videos.views import VideoView, video_view, video_views

router = APIRouter(tags=["videos"], dependencies=TEAM_ONLY)


class VideoChange(Value):
    """What is left out, at any depth, stays as it is."""

    model_config = example(ignore_regions=[[0, 0, 200, 80]])

    name: Name | None = None
    schedule: Schedule | None = Field(default=None, description="Null goes back to the project's.")
    ignore_regions: tuple[Box, ...] | None = Field(default=None, max_length=MAX_REGIONS)
    split: Side | None = Field(default=None, description="Pins it to a side of training sets. Null frees it.")


@router.get("/projects/{project_id}/videos")
async def list_videos(context: Ctx, project_id: Id) -> list[VideoView]:
    """The project's videos, oldest first."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return await video_views(session, col(Video.project_id) == project_id)


@router.get("/videos/{video_id}")
async def show_video(context: Ctx, video_id: Id, wait: Wait = 0) -> VideoView:
    """One video. `wait` holds the reply until it is ready or has failed."""
    read = partial(video_view, video_id=video_id)
    return await wait_for(context, video_id, wait, read, lambda view: view.state in ("ready", "failed"))


@router.patch("/videos/{video_id}", dependencies=OPERATORS_ONLY)
async def change_video(context: Ctx, video_id: Id, body: VideoChange) -> VideoView:
    """Rename a video, or set its own schedule, its ignore regions or its split."""
    changes = {name: value for name, value in body if value is not None}
    changes |= body.model_dump(include={"split"}, exclude_unset=True)
    async with context.db.write() as transaction:
        video = await get_or_404(transaction, Video, video_id)
        if "schedule" in body.model_fields_set:
            before = schedule_of(await get_or_404(transaction, Project, video.project_id), video)
            changes["schedule"] = body.schedule and before.updated_with(body.schedule)
        video.sqlmodel_update(changes)
        view = await video_view(transaction, video_id)
        await transaction.commit()
    return view
