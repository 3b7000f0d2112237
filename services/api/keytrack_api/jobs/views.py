"""All that the editor needs to show a job."""

from sqlalchemy import func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.tables.access import Account
from keytrack.db.tables.ingest import Ingest, Segment
from keytrack.db.tables.projects import Project, Video
from keytrack_api.common import find
from keytrack_api.jobs.carry_over import carry_over
from keytrack_api.jobs.held import held_job, track_rows
from keytrack_api.jobs.saving import tally
from keytrack_api.jobs.schemas import JobView, Place
from keytrack_api.projects.examples import example_view, examples_of


async def job_view(session: AsyncSession, account: Account, job_id: str) -> JobView:
    job = await held_job(session, account, job_id)
    segment = await find(session, Segment, job.segment_id)
    video = await find(session, Video, segment.video_id)
    ingest = await find(session, Ingest, video.id)
    project = await find(session, Project, job.project_id)
    tracks = [row.track for row in await track_rows(session, job)]
    url = f"/api/jobs/{job.id}"
    return JobView(
        **dict(await tally(session, job)),
        id=job.id,
        state=job.state,
        frames=segment.frames,
        width=ingest.width,
        height=ingest.height,
        pixel_aspect=ingest.pixel_aspect,
        rate=ingest.rate,
        media_url=f"{url}/media",
        labels=project.labels,
        instructions=project.instructions,
        examples=[example_view(row, under=url) for row in await examples_of(session, project.id)],
        schedule=video.schedule or project.schedule,
        scope=job.scope,
        tracks=tracks,
        carry_over=await carry_over(session, job, segment, tracks) if job.state == "leased" else [],
        place=await _place(session, video, segment) if account.role == "operator" else None,
    )


async def _place(session: AsyncSession, video: Video, segment: Segment) -> Place:
    in_video = col(Segment.video_id) == video.id
    near = col(Segment.number).in_((segment.number - 1, segment.number + 1))
    neighbours = dict((await session.exec(select(Segment.number, Segment.id).where(in_video, near))).all())
    return Place(
        project_id=video.project_id,
        video_id=video.id,
        video_name=video.name,
        first_frame=segment.first_frame,
        number=segment.number,
        count=(await session.exec(select(func.count()).where(in_video))).one(),
        previous_segment=neighbours.get(segment.number - 1),
        next_segment=neighbours.get(segment.number + 1),
    )
