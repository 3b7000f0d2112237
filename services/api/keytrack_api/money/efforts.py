"""Each worker's jobs, objects, edits and time."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, select
from sqlalchemy.orm import aliased
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Appraisal


class Effort(NamedTuple):
    jobs: int = 0
    objects: int = 0
    edits: int = 0
    seconds: float = 0  # Failed and returned jobs included.


async def efforts_by_worker(session: AsyncSession, *which: ColumnElement[bool]) -> dict[str, Effort]:
    """A job that was sent back and done again counts once, with its latest objects and all of its time."""
    redo = aliased(Job)
    was_redone = exists().where(
        col(redo.segment_id) == Job.segment_id,
        col(redo.holder_id) == Job.holder_id,
        col(redo.leased_at) > Job.leased_at,
        col(redo.settled),
        col(redo.kind) == JobKind.POOL,
    )
    counts = and_(col(Job.settled), ~was_redone)
    sums = (
        func.count().filter(counts),
        func.sum(Appraisal.objects).filter(counts),
        func.sum(Job.revision),
        func.sum(Job.seconds).filter(col(Job.state) != "leased"),
    )
    query = (
        select(col(Job.holder_id), *(func.coalesce(each, 0) for each in sums))
        .outerjoin_from(Job, Appraisal)
        .where(col(Job.kind) != JobKind.PRACTICE, *which)
        .group_by(col(Job.holder_id))
    )
    return {holder: Effort(*rest) for holder, *rest in await (await session.connection()).execute(query)}


def cents_per_hour(cents: int, seconds: float) -> int | None:
    return round(3600 * cents / seconds) if seconds else None
