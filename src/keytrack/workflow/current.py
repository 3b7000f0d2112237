"""Which accepted submission counts for a segment. Callers hold the project's lock."""

from sqlmodel import col, select

from keytrack.domain.events import SegmentChanged
from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission
from keytrack.workflow.import_links import update_import_links
from keytrack.workflow.model_runners import wake_detectors
from keytrack.workflow.transitions import move_job, reopen, withdraw_open_job


async def discard(transaction: Transaction, job: Job, reason: str) -> None:
    """Takes an accepted job out of the result, and reopens its segment.

    Its tracks and its booked pay stay.
    """
    discarded = await move_job(transaction, job.id, "accepted", "discarded", reason=reason, reserved_cents=0)
    if discarded and job.kind in RESULT_KINDS:
        await choose_current(transaction, job)
        await reopen(transaction, job)


async def choose_current(transaction: Transaction, job: Job) -> None:
    """Picks the current submission of the job's segment.

    Whole work ranks above a partial import, then a member's above a worker's, then later above earlier.
    """
    segment = await transaction.get_one(Segment, job.segment_id, with_for_update={"key_share": True})
    ranked = (
        select(Submission.id)
        .join(Job, col(Job.submission_id) == Submission.id)
        .where(
            Job.segment_id == segment.id,
            Job.state == "accepted",
            col(Job.settled),
            col(Job.kind).in_(RESULT_KINDS),
        )
        .order_by(IS_PARTIAL, col(Job.kind) == JobKind.POOL, col(Submission.created_at).desc())
    )
    await update_import_links(transaction, segment)
    best = (await transaction.exec(ranked.limit(1))).first()
    current = await transaction.get(CurrentSubmission, segment.id)
    if best == (current.submission_id if current else None):
        return
    if best is None:
        await transaction.delete(current)
    else:
        await transaction.merge(CurrentSubmission(segment_id=segment.id, submission_id=best))
        await withdraw_open_job(transaction, segment.id)
    transaction.emit(SegmentChanged(video_id=segment.video_id, segment_id=segment.id))
    await wake_detectors(transaction, job.project_id)
