"""Counting each settled job's boxes, and comparing it with its neighbours."""

import asyncio

from sqlmodel import SQLModel, col, select

from keytrack.domain.events import JobSettled
from keytrack.domain.jobs import JobKind
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.context import Context
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.quality import Agreement, Appraisal
from keytrack.workflow.locks import lock_project
from keytrack.workflow.reputation import update_reputation
from keytrack_turk.quality.omissions import redo_omissions
from keytrack_turk.quality.overlaps import Work, agreement


async def appraise_job(context: Context, event: JobSettled) -> None:
    async with context.db.read() as session:
        job = await session.get(Job, event.job_id)
        if job is None:
            return
        segment = await session.get_one(Segment, job.segment_id)
        beside = (
            select(Job, Segment)
            .join(Segment)
            .join(CurrentSubmission, col(CurrentSubmission.submission_id) == Job.submission_id)
            .where(Segment.video_id == segment.video_id, Segment.shot == segment.shot)
            .where(col(Segment.number).in_((segment.number - 1, segment.number + 1)))
        )
        neighbours = (
            [(other, other_segment) for other, other_segment in await session.exec(beside)]
            if job.kind == JobKind.POOL
            else []
        )
        jobs = [job, *(other for other, _ in neighbours)]
        tracks = await frozen_tracks(session, [str(each.submission_id) for each in jobs])
    rows = await asyncio.to_thread(_measure, [(job, segment), *neighbours], tracks)
    async with context.db.write() as transaction:
        await lock_project(transaction, job.project_id)
        for row in rows:
            await transaction.exec(
                transaction.upsert(type(row)).values(row.model_dump()).on_conflict_do_nothing()
            )
        for account_id in sorted({str(each.holder_id) for each in jobs if each.kind != JobKind.OWN}):
            await update_reputation(transaction, account_id)
        await transaction.commit()
    await redo_omissions(context, job.project_id)


def _measure(jobs: list[tuple[Job, Segment]], frozen: dict[str, list[FrozenTrack]]) -> list[SQLModel]:
    """The first job's Appraisal, and its Agreement with each of the others, in both directions."""
    own, *neighbours = (Work.of(job, segment, frozen) for job, segment in jobs)
    rows: list[SQLModel] = [
        Appraisal(
            job_id=own.job.id,
            objects=len(own.tracks),
            boxes=sum(len(track.path) for track in own.tracks),
        )
    ]
    for other in neighbours:
        for one, two in ((own, other), (other, own)):
            expected, found = agreement(one, two)
            rows.append(Agreement(job_id=one.job.id, other_job_id=two.job.id, expected=expected, found=found))
    return rows
