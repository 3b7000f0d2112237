"""Deleting videos and projects. Work is deleted only on request, and paid work never."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter
from sqlalchemy import ColumnElement
from sqlalchemy.exc import DBAPIError
from sqlmodel import col, delete, select

from keytrack.domain.events import MediaCleanupDue
from keytrack.domain.tracks import Id
from keytrack.errors import Conflict, HoldsWork
from keytrack.infra.context import Context
from keytrack.infra.db.database import DEADLOCK, Transaction, error_code
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video, project_key
from keytrack.infra.media import video_key
from keytrack.workflow.budget import read_budget
from keytrack.workflow.locks import lock_project, lock_project_exclusively
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx
from keytrack_api.projects.examples import examples_of

router = APIRouter(dependencies=OPERATORS_ONLY)

ATTEMPTS = 5


@router.delete("/videos/{video_id}", status_code=204, tags=["videos"])
async def delete_video(context: Ctx, video_id: Id, discard_work: bool = False) -> None:
    """Delete a video. If it holds work, this needs `discard_work=true`; if that was paid, it stays."""

    async def remove(transaction: Transaction) -> None:
        await lock_project(transaction, (await get_or_404(transaction, Video, video_id)).project_id)
        # No segment or job can be added from here on, so the check sees all work.
        await transaction.exec(select(Video.id).where(Video.id == video_id).with_for_update())
        await transaction.exec(select(Segment.id).where(Segment.video_id == video_id).with_for_update())
        await _check_deletable(transaction, "video", col(Segment.video_id) == video_id, discard_work)
        await transaction.exec(delete(Video).where(col(Video.id) == video_id))
        transaction.emit(MediaCleanupDue(owner_id=video_id, prefix=video_key(video_id)))

    await _commit_with_retries(context, remove)


@router.delete("/projects/{project_id}", status_code=204, tags=["projects"])
async def delete_project(context: Ctx, project_id: Id, discard_work: bool = False) -> None:
    """Delete a project with its videos and workers, on the same conditions as a video."""

    async def remove(transaction: Transaction) -> None:
        await lock_project_exclusively(transaction, project_id)
        project = await get_or_404(transaction, Project, project_id)
        await _check_deletable(transaction, "project", col(Job.project_id) == project_id, discard_work)
        if project.crowd.live or (await read_budget(transaction, project)).idle_slots:
            raise Conflict(
                "This project is on a market. Switch off live, and let its slots be withdrawn first."
            )
        for video_id in await transaction.exec(select(Video.id).where(Video.project_id == project_id)):
            transaction.emit(MediaCleanupDue(owner_id=video_id, prefix=video_key(video_id)))
        for row in await examples_of(transaction, project_id):
            transaction.emit(MediaCleanupDue(owner_id=row.id, prefix=row.prefix))
        transaction.emit(MediaCleanupDue(owner_id=project_id, prefix=project_key(project_id)))
        await transaction.exec(delete(Project).where(col(Project.id) == project_id))

    await _commit_with_retries(context, remove)


async def _commit_with_retries(context: Context, work: Callable[[Transaction], Awaitable[None]]) -> None:
    """Retries after a deadlock.

    A deletion locks rows of nearly every table, so no lock order can avoid one.
    """
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            async with context.db.write() as transaction:
                await work(transaction)
                await transaction.commit()
        except DBAPIError as error:
            if error_code(error) != DEADLOCK or not attempts_left:
                raise
        else:
            return


async def _check_deletable(
    transaction: Transaction, what: str, which: ColumnElement[bool], discard_work: bool
) -> None:
    """Raises `Conflict` if these jobs hold paid work, or hold any work and `discard_work` is not set."""
    taken = select(Job).join(Segment).where(which, col(Job.holder_id).is_not(None))
    jobs = (await transaction.exec(taken.with_for_update(of=Job))).all()
    if any(job.reserved_cents or (job.settled and job.terms.rates.pays) for job in jobs):
        raise Conflict(f"Paid work was done, or is being done, on this {what}, so it cannot be deleted.")
    if not discard_work and any(job.revision or job.submission_id for job in jobs):
        raise HoldsWork(f"This {what} holds work. It is deleted only if you choose to discard that too.")
