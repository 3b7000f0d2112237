"""Uploading a video."""

import hashlib
from collections.abc import AsyncIterable, AsyncIterator
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, model_validator
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import VideoSubmitted
from keytrack.domain.tracks import Frame, Id, Value
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.media import video_key
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, Name, example
from keytrack_api.files import ANY_FILE, chunks_of
from keytrack_api.housekeeping import schedule_cleanup
from keytrack_api.videos.views import VideoView, video_view, video_views

router = APIRouter(tags=["videos"], dependencies=OPERATORS_ONLY)
# A router of its own, since it takes no large body.
known_router = APIRouter(tags=["videos"], dependencies=OPERATORS_ONLY)


class NewVideo(Value):
    name: Name = Field(examples=["crossing.mp4"])
    segment_seconds: float = Field(default=10, ge=0.5, le=60)
    overlap_seconds: float = Field(default=1, gt=0, description="At most a third of a segment.")
    first_frame: Frame = 0
    last_frame: Frame | None = Field(default=None, description="Inclusive. By default, the video's last.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.overlap_seconds > self.segment_seconds / 3:
            raise ValueError("overlap_seconds may be at most a third of segment_seconds")
        if self.last_frame is not None and self.last_frame < self.first_frame:
            raise ValueError("last_frame comes before first_frame")
        return self


class KnownVideo(NewVideo):
    model_config = example(name="crossing.mp4", sha256="9f" * 32)

    sha256: str = Field(pattern="^[0-9a-f]{64}$", description="Of the whole file.")


async def add_video(
    context: Context, project_id: str, wanted: NewVideo, chunks: AsyncIterable[bytes]
) -> VideoView:
    """Store the file and have it cut. The same file, to be cut the same way, is the video that is there."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
    video_id = new_id()
    key = video_key(video_id, "source")
    digest = hashlib.sha256()

    async def hashed() -> AsyncIterator[bytes]:
        async for chunk in chunks:
            digest.update(chunk)
            yield chunk

    await schedule_cleanup(context, video_id, video_key(video_id), key)
    await context.media.put(key, hashed())
    size = await context.media.size(key)
    if size == 0:
        await context.media.delete(video_key(video_id))
        raise BadInput("The file is empty.")
    video = Video(
        id=video_id,
        project_id=project_id,
        source_key=key,
        size=size,
        sha256=digest.hexdigest(),
        **dict(wanted),
    )
    return await _register(context, video)


async def _duplicates(session: AsyncSession, video: Video) -> list[VideoView]:
    """The project's videos that have the same file and the same cutting options."""
    identity = {"project_id", "sha256", *NewVideo.model_fields} - {"name"}
    return await video_views(
        session, *(col(getattr(Video, name)) == getattr(video, name) for name in identity)
    )


async def _register(context: Context, video: Video) -> VideoView:
    """Adds the row for a stored file.

    If the project has that video already, deletes the file and returns that.
    """
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, video.project_id, lock=True)
        view = next(
            (duplicate for duplicate in await _duplicates(transaction, video) if duplicate.state != "failed"),
            None,
        )
        if view is None:
            transaction.add(video)
            transaction.emit(VideoSubmitted(video_id=video.id))
            view = await video_view(transaction, video.id)
            await transaction.commit()
    if view.id != video.id:
        await context.media.delete(video_key(video.id))
    return view


@router.post("/projects/{project_id}/videos", status_code=202, openapi_extra=ANY_FILE)
async def upload_video(
    context: Ctx, request: Request, response: Response, project_id: Id, wanted: Annotated[NewVideo, Query()]
) -> VideoView:
    """Send a video, or a zip of images, as the body. Follow its progress at the `Location` header.

    Safe to repeat: the same file with the same options gives the same video.
    """
    view = await add_video(context, project_id, wanted, chunks_of(request))
    response.headers["Location"] = context.settings.link(f"/api/videos/{view.id}")
    return view


@known_router.post(
    "/projects/{project_id}/videos/known",
    response_model=VideoView,
    responses={204: {"description": "The project has no such file. Upload it."}},
)
async def add_known_video(context: Ctx, project_id: Id, body: KnownVideo) -> VideoView | Response:
    """Spare an upload: the video that is there already, even a failed one, or a new one from its file."""
    video = Video(project_id=project_id, **dict(body))
    same_file = select(Video).where(Video.project_id == project_id, Video.sha256 == body.sha256)
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        if duplicates := await _duplicates(session, video):
            return duplicates[-1]
        source = (await session.exec(same_file.limit(1))).first()
    if source is None:
        return Response(status_code=204)
    video.source_key, video.size = video_key(video.id, "source"), source.size
    await schedule_cleanup(context, video.id, video_key(video.id), video.source_key)
    try:
        await context.media.copy(source.source_key, video.source_key)
    except FileNotFoundError:  # That video has just been deleted.
        return Response(status_code=204)
    return await _register(context, video)
