"""Deleting videos and projects. Work goes only on request, and the record of pay never."""

from fastapi import APIRouter
from sqlalchemy import ColumnElement
from sqlmodel import col, delete, select

from keytrack.db.budget import lock_project, read_budget
from keytrack.db.database import Transaction
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Project, Video, project_key
from keytrack.errors import Conflict
from keytrack.events.catalogue import MediaLeft
from keytrack.media import video_key
from keytrack.tracks import Id
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, find
from keytrack_api.projects.examples import examples_of

router = APIRouter(dependencies=OPERATORS_ONLY)


@router.delete("/videos/{video_id}", status_code=204, tags=["videos"])
async def delete_video(context: Ctx, video_id: Id, discard_work: bool = False) -> None:
    """Delete a video. If it holds work, this needs `discard_work=true`; if that was paid, it stays."""
    async with context.db.write() as transaction:
        await lock_project(transaction, (await find(transaction, Video, video_id)).project_id)
        await _guard(transaction, "video", col(Segment.video_id) == video_id, discard_work)
        await transaction.exec(delete(Video).where(col(Video.id) == video_id))
        transaction.emit(MediaLeft(owner_id=video_id, prefix=video_key(video_id)))
        await transaction.commit()


@router.delete("/projects/{project_id}", status_code=204, tags=["projects"])
async def delete_project(context: Ctx, project_id: Id, discard_work: bool = False) -> None:
    """Delete a project with its videos and workers, on the same conditions as a video."""
    async with context.db.write() as transaction:
        project = await find(transaction, Project, project_id, lock=True)
        await _guard(transaction, "project", col(Job.project_id) == project_id, discard_work)
        if project.crowd.live or (await read_budget(transaction, project)).idle_slots:
            raise Conflict(
                "This project is on a market. Switch off live, and let its slots be withdrawn first."
            )
        for video_id in await transaction.exec(select(Video.id).where(Video.project_id == project_id)):
            transaction.emit(MediaLeft(owner_id=video_id, prefix=video_key(video_id)))
        for row in await examples_of(transaction, project_id):
            transaction.emit(MediaLeft(owner_id=row.id, prefix=row.prefix))
        transaction.emit(MediaLeft(owner_id=project_id, prefix=project_key(project_id)))
        await transaction.exec(delete(Project).where(col(Project.id) == project_id))
        await transaction.commit()


async def _guard(transaction: Transaction, what: str, which: ColumnElement[bool], discard_work: bool) -> None:
    taken = select(Job).join(Segment).where(which, col(Job.holder_id).is_not(None))
    jobs = (await transaction.exec(taken.with_for_update(of=Job))).all()
    if any(job.reserved_cents or (job.settled and job.terms.rates.pays) for job in jobs):
        raise Conflict(f"Paid work was done, or is being done, on this {what}, so it cannot be deleted.")
    if not discard_work and any(job.revision or job.submission_id for job in jobs):
        raise Conflict(f"This {what} holds work. Send discard_work=true to delete that too.")
