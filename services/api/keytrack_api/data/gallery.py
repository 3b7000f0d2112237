"""One box of each track, by label, and giving a whole track another label."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.workflow.editing.relabelling import relabel_track
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.common import Ctx, Name, View, example
from keytrack_api.data.summaries import summarised_videos

router = APIRouter(tags=["data"], dependencies=OPERATORS_ONLY)


class TrackCrop(View):
    model_config = example(
        video_id="71e0c9d24ab8f356",
        video_name="crossing.mp4",
        track=3,
        boxes=412,
        frame=260,
        box=[499, 158, 530, 233],
        segment_id="e84b0d6a17c2f935",
        first_frame=225,
        width=768,
        height=576,
        pixel_aspect=1,
        rate=25,
    )

    video_id: str
    video_name: str
    track: int = Field(description="Its id in the video.")
    boxes: int
    frame: int = Field(description="Where its box is largest and, if it ever is, not occluded.")
    box: list[float]
    segment_id: str = Field(description="Whose media has that frame.")
    first_frame: int = Field(description="Of the segment.")
    width: int
    height: int
    pixel_aspect: float
    rate: float


class NewLabel(Value):
    model_config = example(label="car")

    label: Name = Field(description="Its name.")


@router.get("/projects/{project_id}/gallery")
async def list_crops(
    context: Ctx,
    project_id: Id,
    label: Annotated[str, Query(max_length=255, description="Its name.")],
    skip: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=100)] = 24,
) -> list[TrackCrop]:
    """Where to see each track of a label, by video and id, as of when `show_stats` last counted them."""
    crops: list[TrackCrop] = []
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        for video, summary in await summarised_videos(session, project_id):
            if not (own := summary.labels.get(label)):
                continue
            page, skip = slice(skip, skip + limit - len(crops)), max(skip - len(own.examples), 0)
            if examples := own.examples[page].tolist():
                lengths = own.track_lengths()[page].tolist()
                crops += [await _crop(session, video, *each) for each in zip(examples, lengths, strict=True)]
    return crops


async def _crop(session: AsyncSession, video: Video, example: list[float], boxes: int) -> TrackCrop:
    track, frame, *box = example
    begun = select(Segment.id, Segment.first_frame).where(
        Segment.video_id == video.id, Segment.first_frame <= int(frame)
    )
    segment_id, first = (await session.exec(begun.order_by(col(Segment.number).desc()).limit(1))).one()
    ingest = await session.get_one(Ingest, video.id)
    return TrackCrop(
        **ingest.model_dump(include={"video_id", "width", "height", "pixel_aspect", "rate"}),
        video_name=video.name,
        track=int(track),
        boxes=boxes,
        frame=int(frame),
        box=box,
        segment_id=segment_id,
        first_frame=first,
    )


@router.put("/videos/{video_id}/tracks/{track}/label", status_code=204)
async def set_track_label(
    context: Ctx,
    operator: Operator,
    video_id: Id,
    track: Annotated[int, Path(ge=0, lt=2**31)],
    body: NewLabel,
) -> None:
    """Give a whole track another label, as the caller's correction of each segment that it is in.

    Its boxes and its id stay. It loses the attributes that the new label does not have.
    """
    await relabel_track(context, operator, video_id, track, body.label)
