"""Which jobs are on offer to workers."""

from sqlalchemy import ColumnElement, and_, exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.tables.crowd import PilotSegment
from keytrack.db.tables.ingest import Ingest, Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Video

# For a query that has Segment and Video.
PUBLISHED = col(Video.published) | exists().where(col(PilotSegment.segment_id) == Segment.id)


def offered(project_id: str) -> ColumnElement[bool]:
    """Joins a query on Job to its Segment and Video, and keeps the pool's jobs that are on offer."""
    return and_(
        col(Job.project_id) == project_id,
        col(Job.kind) == "pool",
        col(Segment.id) == Job.segment_id,
        col(Video.id) == Segment.video_id,
        PUBLISHED,
        ~col(Video.paused),
        ~exists().where(col(Ingest.video_id) == Video.id, col(Ingest.state) == "failed"),
    )


async def count_free_jobs(session: AsyncSession, project_id: str) -> int:
    query = select(func.count()).select_from(Job).where(offered(project_id), Job.state == "open")
    return (await session.exec(query)).one()
