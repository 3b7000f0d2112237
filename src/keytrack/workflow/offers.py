"""Which jobs are on offer to workers."""

from sqlalchemy import ColumnElement, and_, exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.tables.crowd import PilotSegment
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import SegmentMark, Video
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission

# For a query that has Segment and Video.
EXCLUDED = exists().where(col(SegmentMark.segment_id) == Segment.id, col(SegmentMark.excluded))
PUBLISHED = col(Video.published) | exists().where(col(PilotSegment.segment_id) == Segment.id)
IS_AVAILABLE = and_(
    PUBLISHED,
    ~EXCLUDED,
    ~col(Video.paused),
    ~exists().where(col(Ingest.video_id) == Video.id, col(Ingest.state) == "failed"),
)


def offered(project_id: str) -> ColumnElement[bool]:
    """A condition that joins Job to its Segment and Video, and keeps the pool jobs that workers may get."""
    return and_(
        col(Job.project_id) == project_id,
        col(Job.kind) == JobKind.POOL,
        col(Segment.id) == Job.segment_id,
        col(Video.id) == Segment.video_id,
        IS_AVAILABLE,
    )


async def count_free_jobs(session: AsyncSession, project_id: str, *, assigned_too: bool = False) -> int:
    """The open pool jobs on offer. The join starts at the videos, so that no segment's row is read."""
    query = select(func.count()).select_from(Video).join(Segment).join(Job)
    if not assigned_too:
        query = query.where(col(Job.assignee_id).is_(None))
    query = query.where(
        Video.project_id == project_id, Job.kind == JobKind.POOL, Job.state == "open", IS_AVAILABLE
    )
    return (await session.exec(query)).one()


def segment_counts() -> Select[str, int, int, int]:
    """By video: all its segments, the wholly finished ones that are not excluded, and the excluded."""
    finished = col(CurrentSubmission.segment_id).is_not(None)
    return (
        select(
            Segment.video_id,
            func.count(),
            func.count().filter(finished, ~IS_PARTIAL, ~EXCLUDED),
            func.count().filter(EXCLUDED),
        )
        .join(Video)
        .outerjoin(CurrentSubmission)
        .outerjoin(Submission)
        .group_by(Segment.video_id)
    )
