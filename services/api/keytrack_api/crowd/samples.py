"""What a contact sheet shows: a few frames of a few of a worker's jobs."""

from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import func
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.tracks import Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["workers"], dependencies=OPERATORS_ONLY)


class SampledBox(View):
    number: int
    label: str
    box: list[float]


class SampledFrame(View):
    frame: int
    boxes: list[SampledBox]


class Sample(View):
    model_config = example(
        job_id="4c9a1be07d52f368",
        segment_id="e84b0d6a17c2f935",
        video_name="crossing.mp4",
        number=3,
        media_url="/api/segments/e84b0d6a17c2f935/media",
        width=768,
        height=576,
        pixel_aspect=1,
        rate=25,
        frames=[{"frame": 31, "boxes": [{"number": 1, "label": "person", "box": [499, 158, 530, 233]}]}],
    )

    job_id: str
    segment_id: str
    video_name: str
    number: int
    media_url: str
    width: int
    height: int
    pixel_aspect: float
    rate: float
    frames: list[SampledFrame]


@router.get("/workers/{worker_id}/samples")
async def sample_worker(
    context: Ctx,
    worker_id: Id,
    jobs: Annotated[int, Query(ge=1, le=20)] = 3,
    frames: Annotated[int, Query(ge=1, le=12)] = 4,
) -> list[Sample]:
    """Jobs drawn at random from the worker's real work, with their boxes on evenly spaced frames."""
    query = (
        select(Job, Segment, Video.name, Ingest)
        .join(Segment, col(Segment.id) == Job.segment_id)
        .join(Video, col(Video.id) == Segment.video_id)
        .join(Ingest, col(Ingest.video_id) == Video.id)
        .where(Job.holder_id == worker_id, Job.kind == JobKind.POOL, col(Job.settled))
    )
    samples = []
    async with context.db.read() as session:
        await get_or_404(session, Account, worker_id)
        for job, segment, name, ingest in (
            await session.exec(query.order_by(func.random()).limit(jobs))
        ).all():
            rows = select(SubmittedTrack).where(SubmittedTrack.submission_id == job.submission_id)
            paths = [
                (row.track.label, path_from_bytes(row.path))
                for row in await session.exec(rows.order_by(col(SubmittedTrack.position)))
            ]
            shown = [
                SampledFrame(
                    frame=frame,
                    boxes=[
                        SampledBox(number=number, label=label, box=path.boxes[frame].tolist())
                        for number, (label, path) in enumerate(paths, start=1)
                        if path.visible[frame]
                    ],
                )
                for frame in sorted({int((index + 0.5) * segment.frames / frames) for index in range(frames)})
            ]
            samples.append(
                Sample(
                    **dict(ingest) | {"frames": shown},
                    job_id=job.id,
                    segment_id=segment.id,
                    video_name=name,
                    number=segment.number,
                    media_url=f"/api/segments/{segment.id}/media",
                )
            )
    return samples
