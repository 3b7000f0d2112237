"""Scoring each settled job by itself and against its neighbours."""

import asyncio

from sqlmodel import SQLModel, col, select

from keytrack.context import Context
from keytrack.db.budget import lock_project
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import CurrentSubmission, Job
from keytrack.db.tables.quality import Agreement, Appraisal
from keytrack.events.catalogue import JobSettled
from keytrack.stitching.links import overlap
from keytrack.stitching.stored import FrozenTrack, frozen_tracks
from keytrack_turk.quality.reputation import judge
from keytrack_turk.quality.signs import agreement, breaks, middle_keys

Placed = tuple[Job, Segment]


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
            .where(
                Segment.video_id == segment.video_id,
                Segment.shot == segment.shot,
                Job.holder_id != job.holder_id,
            )
            .where(col(Segment.number).in_((segment.number - 1, segment.number + 1)))
        )
        neighbours = (
            [(other, place) for other, place in await session.exec(beside)] if job.kind == "pool" else []
        )
        jobs = [job, *(other for other, _ in neighbours)]
        tracks = await frozen_tracks(session, [str(each.submission_id) for each in jobs])
    rows = await asyncio.to_thread(_findings, (job, segment), neighbours, tracks)
    async with context.db.write() as transaction:
        await lock_project(transaction, job.project_id)
        for row in rows:
            await transaction.exec(
                transaction.upsert(type(row)).values(row.model_dump()).on_conflict_do_nothing()
            )
        for account_id in sorted({str(each.holder_id) for each in jobs if each.kind != "own"}):
            await judge(transaction, account_id)
        await transaction.commit()


def _frames(segment: Segment) -> range:
    return range(segment.first_frame, segment.first_frame + segment.frames)


def _findings(
    placed: Placed, neighbours: list[Placed], frozen: dict[str, list[FrozenTrack]]
) -> list[SQLModel]:
    tracks = {
        job.id: [track.in_video(segment.first_frame) for track in frozen[str(job.submission_id)]]
        for job, segment in (placed, *neighbours)
    }
    job, segment = placed
    own = tracks[job.id]
    rows: list[SQLModel] = [
        Appraisal(
            job_id=job.id,
            objects=len(own),
            boxes=sum(len(track.path) for track in own),
            keys=sum(len(track.keys) for track in own),
            middle_keys=middle_keys(own, _frames(segment)),
            breaks=breaks(own),
        )
    ]
    for other, beside in neighbours:
        frames = overlap(_frames(segment), _frames(beside))
        for one, two in ((job, other), (other, job)):
            asked = [track for track in tracks[two.id] if one.scope.counts(track.path.rows).any()]
            expected, found = agreement(tracks[one.id], asked, frames)
            rows.append(Agreement(job_id=one.id, other_job_id=two.id, expected=expected, found=found))
    return rows
