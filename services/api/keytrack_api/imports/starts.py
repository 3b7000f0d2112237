"""Starting points. Whether a job begins with tracks must never tell a worker whether it is gold."""

from sqlalchemy import exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.tables.crowd import Gold
from keytrack.db.tables.imports import Import, ImportedSegment
from keytrack.db.tables.jobs import Job


async def start_of(session: AsyncSession, segment_id: str) -> str | None:
    """The submission that holds the segment's newest starting point."""
    query = (
        select(ImportedSegment.submission_id)
        .join(Import)
        .where(ImportedSegment.segment_id == segment_id, ImportedSegment.is_start)
    )
    return (await session.exec(query.order_by(col(Import.created_at).desc()))).first()


async def gold_without_start(session: AsyncSession, project_id: str) -> int:
    has_one = exists().where(
        col(ImportedSegment.segment_id) == Gold.segment_id, col(ImportedSegment.is_start)
    )
    query = select(func.count()).where(Gold.project_id == project_id, ~col(Gold.practice), ~has_one)
    return (await session.exec(query)).one()


async def start_for_worker(session: AsyncSession, job: Job, real: Job) -> str | None:
    """`job` is `real`, or gold that takes its place: then it begins with tracks just if `real` would have."""
    if await start_of(session, real.segment_id) is None or await gold_without_start(session, real.project_id):
        return None
    return await start_of(session, job.segment_id)
