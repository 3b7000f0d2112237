"""Imported tracks that new jobs begin with. Whether a job has them must never reveal that it is gold."""

from asyncio import to_thread

from sqlalchemy import exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.grading import grade
from keytrack.domain.pay import Terms
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.imports import Import, ImportedSegment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of

MAX_GOLD_GRADED = 10


def advice_for(terms: Terms) -> str:
    pay = " Objects are paid for if you add them or change their boxes."
    advice = (
        "Some boxes are here already, and may be wrong. Check each, and add the objects that are missing."
    )
    return advice + pay * bool(terms.rates.object_cents or terms.rates.label_cents)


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
    """The submission that `job` begins with, if any.

    `job` is `real`, or gold in its place. Gold begins with tracks only if `real` would have.
    """
    if await start_of(session, real.segment_id) is None or await gold_without_start(session, real.project_id):
        return None
    return await start_of(session, job.segment_id)


async def starting_point_warnings(session: AsyncSession, request: Import) -> list[str]:
    """Warnings if gold segments lack a starting point, or if this one passes a gold test unchanged."""
    video = await session.get_one(Video, request.video_id)
    project, found = await session.get_one(Project, video.project_id), []
    if missing := await gold_without_start(session, project.id):
        found.append(
            f"workers do not get it yet: {missing} gold segments have no starting point, "
            "and would stand out. Import the same model's tracks for those too"
        )
    on_gold = (
        select(CurrentSubmission.submission_id, ImportedSegment.submission_id)
        .join(ImportedSegment, col(ImportedSegment.segment_id) == CurrentSubmission.segment_id)
        .join(Gold, col(Gold.segment_id) == CurrentSubmission.segment_id)
        .where(ImportedSegment.import_id == request.id, ~col(Gold.practice))
    )
    for pair in (await session.exec(on_gold.limit(MAX_GOLD_GRADED))).all():
        frozen = await frozen_tracks(session, pair)
        truth, start = ([track.in_video(0, n) for n, track in enumerate(frozen[which])] for which in pair)
        if (await to_thread(grade, truth, start, project.crowd.grading, scope_of(project, video))).passed:
            return [*found, "it passes a gold test untouched, so a worker who does nothing there passes too"]
    return found
