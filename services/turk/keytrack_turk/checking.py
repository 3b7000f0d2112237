"""Accepting a submission, noting what it earned, and making it the segment's current one."""

from collections import Counter

from sqlmodel import col, select

from keytrack.context import Context
from keytrack.db.database import Transaction
from keytrack.db.jobs import move_job
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import CurrentSubmission, Job
from keytrack.db.tables.work import Submission, SubmittedTrack
from keytrack.events.catalogue import JobAccepted, JobSubmitted


async def check_job(context: Context, event: JobSubmitted) -> None:
    submitted = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == event.submission_id)
    async with context.db.read() as session:
        job = await session.get(Job, event.job_id)
        if job is None:
            return
        segment = await session.get_one(Segment, job.segment_id)
        tracks = (await session.exec(submitted)).all()
    objects = Counter(track.label for track in tracks if job.scope.counts_track(track, segment.frames))
    earned = job.rates.pay(objects).cents

    async with context.db.write() as transaction:
        await transaction.get(Segment, segment.id, with_for_update={"key_share": True})
        is_this = col(Job.submission_id) == event.submission_id
        if not await move_job(transaction, job.id, "checking", "accepted", is_this, earned_cents=earned):
            return
        unclaimed = select(Job.id).where(Job.segment_id == segment.id, Job.state == "open")
        for job_id in (await transaction.exec(unclaimed)).all():
            await move_job(transaction, job_id, "open", "withdrawn")
        if await _best_submission(transaction, segment) == event.submission_id:
            await transaction.merge(
                CurrentSubmission(segment_id=segment.id, submission_id=event.submission_id)
            )
            transaction.emit(
                JobAccepted(
                    video_id=segment.video_id, segment_id=segment.id, submission_id=event.submission_id
                )
            )
        await transaction.commit()


async def _best_submission(transaction: Transaction, segment: Segment) -> str:
    """An operator's stands above a worker's, then the later above the earlier, whichever is checked first."""
    query = (
        select(Submission.id)
        .join(Job, col(Job.submission_id) == Submission.id)
        .where(Job.segment_id == segment.id, Job.state == "accepted")
        .order_by(col(Job.pooled), col(Submission.created_at).desc())
        .limit(1)
    )
    return (await transaction.exec(query)).one()
