"""A video's state and progress, as the API shows them."""

from datetime import datetime
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.schedule import Schedule
from keytrack.domain.splits import Side
from keytrack.domain.tracks import Box
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission
from keytrack.workflow.offers import EXCLUDED, segment_counts
from keytrack_api.common import View, example, picture_url
from keytrack_api.failures import failure_of


class VideoView(View):
    model_config = example(
        id="71e0c9d24ab8f356",
        project_id="9d2c41f07be35a68",
        name="crossing.mp4",
        size=3_600_000,
        state="ready",
        progress=1,
        error=None,
        width=768,
        height=576,
        pixel_aspect=1,
        rate=25,
        frames=700,
        segments=3,
        finished_segments=1,
        partial_segments=0,
        excluded_segments=0,
        picture_url="/api/segments/e84b0d6a17c2f935/thumbnails/first",
        schedule=None,
        ignore_regions=[],
        split=None,
        published=True,
        paused=False,
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    project_id: str
    name: str
    size: int = Field(description="Bytes.")
    state: Literal["queued", "cutting", "ready", "failed"]
    progress: float = Field(description="Of cutting, from 0 to 1. Segments can be opened as they appear.")
    error: str | None
    width: int = Field(description="0 until the first segment is there.")
    height: int
    pixel_aspect: float
    rate: float
    frames: int
    segments: int
    finished_segments: int
    partial_segments: int = Field(description="An import covers only some of their frames. Not finished.")
    excluded_segments: int = Field(description="They count as neither, whatever work they hold.")
    picture_url: str | None = Field(description="A small JPEG of its first frame, once that is cut.")
    schedule: Schedule | None = Field(description="Null for the project's.")
    ignore_regions: tuple[Box, ...]
    split: Side | None = Field(description="The side of training sets that it is pinned to.")
    published: bool
    paused: bool
    created_at: datetime


async def video_views(session: AsyncSession, *which: ColumnElement[bool]) -> list[VideoView]:
    counts = {video_id: rest for video_id, *rest in await session.exec(segment_counts().where(*which))}
    in_part = select(Segment.video_id, func.count()).join(Video).join(CurrentSubmission).join(Submission)
    partial = dict(
        (await session.exec(in_part.where(IS_PARTIAL, ~EXCLUDED, *which).group_by(Segment.video_id))).all()
    )
    query = select(Video, Ingest, failure_of(col(Video.id), "ingest")).outerjoin(Ingest).where(*which)
    firsts = select(Segment.video_id, Segment.id).join(Video).where(Segment.number == 0, *which)
    pictures, views = {video: picture_url(segment) for video, segment in await session.exec(firsts)}, []
    for video, ingest, failure in await session.exec(query.order_by(col(Video.created_at))):
        count, done, excluded = counts.get(video.id, (0, 0, 0))
        facts = (
            ingest.model_dump() if ingest else Ingest(video_id=video.id).model_dump() | {"state": "queued"}
        )
        if failure and facts["state"] != "ready":
            facts |= {"state": "failed", "error": failure}
        views.append(
            VideoView(
                **facts | dict(video),
                picture_url=pictures.get(video.id),
                segments=count,
                finished_segments=done,
                partial_segments=partial.get(video.id, 0),
                excluded_segments=excluded,
            )
        )
    return views


async def video_view(session: AsyncSession, video_id: str) -> VideoView:
    await get_or_404(session, Video, video_id)
    return (await video_views(session, col(Video.id) == video_id))[0]
