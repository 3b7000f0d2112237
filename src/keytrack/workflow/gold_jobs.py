"""Tests and practice can be tried without end, so only what is still needed of them is stored."""

from sqlalchemy import exists
from sqlmodel import col, delete, select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.paths import forget_earlier_paths
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import PathRow
from keytrack.infra.db.tables.proposals import ProposalRow
from keytrack.infra.db.tables.quality import Grading
from keytrack.infra.db.tables.work import Submission, SubmittedTrack, TrackRow


async def forget_failed_attempt(transaction: Transaction, job: Job) -> None:
    """Keeps the job's own tracks and their paths, and the gradings of its first and latest attempt."""
    await transaction.exec(
        delete(SubmittedTrack).where(col(SubmittedTrack.submission_id) == job.submission_id)
    )
    has_track = exists().where(col(TrackRow.job_id) == job.id, col(TrackRow.id) == PathRow.track_id)
    await transaction.exec(delete(PathRow).where(col(PathRow.job_id) == job.id, ~has_track))
    attempts = select(Grading.submission_id).where(Grading.job_id == job.id).order_by(col(Grading.created_at))
    between = (await transaction.exec(attempts)).all()[1:-1]
    await transaction.exec(delete(Submission).where(col(Submission.id).in_(between)))


async def forget_tracks(transaction: Transaction, job: Job) -> None:
    """Deletes a returned job's tracks, paths and copy of a proposal."""
    await transaction.exec(delete(TrackRow).where(col(TrackRow.job_id) == job.id))
    await transaction.exec(delete(PathRow).where(col(PathRow.job_id) == job.id))
    await forget_earlier_paths(transaction, job.id)
    is_copy = col(ProposalRow.id) == job.proposal_id, col(ProposalRow.copy_of).is_not(None)
    await transaction.exec(delete(ProposalRow).where(*is_copy))


async def forget_practice(transaction: Transaction, worker_id: str, segment_id: str) -> None:
    """Deletes the worker's earlier practice on this segment."""
    earlier = col(Job.holder_id) == worker_id, col(Job.segment_id) == segment_id
    await transaction.exec(delete(Job).where(*earlier, col(Job.kind) == JobKind.PRACTICE))
