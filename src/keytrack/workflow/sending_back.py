"""Taking a finished segment's work out of the result, and having it done again."""

from collections import Counter
from collections.abc import Sequence

from sqlmodel import col, select

from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.errors import Conflict
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack.workflow.budget import read_budget
from keytrack.workflow.current import choose_current
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import redo_job, seed_job
from keytrack.workflow.people import is_shut_out
from keytrack.workflow.transitions import move_job, reopen

SENT_BACK = "Sent back by a reviewer: "


def note_in(reason: str | None) -> str | None:
    """The reviewer's note in a job's `reason`, if it has one. Other reasons are not for reviewers."""
    return reason.removeprefix(SENT_BACK) if reason and reason.startswith(SENT_BACK) else None


async def send_segment_back(context: Context, segment_id: str, note: str, *, to_pool: bool) -> bool:
    """Returns True if the segment went to its last worker, and False if it went to the pool."""
    reason = SENT_BACK + note
    async with context.db.write() as transaction:
        segment = await get_or_404(transaction, Segment, segment_id)
        project = await lock_project(
            transaction, (await get_or_404(transaction, Video, segment.video_id)).project_id
        )
        if await transaction.get(Gold, segment_id):
            raise Conflict("This is a gold segment's truth. An operator can correct it, or retire it first.")
        current = await transaction.get(CurrentSubmission, segment_id)
        if current is None:
            raise Conflict("This segment has no finished work to send back.")
        query = select(Job).where(Job.segment_id == segment_id, col(Job.kind).in_(RESULT_KINDS))
        jobs = (await transaction.exec(query.order_by(col(Job.active_at)))).all()
        accepted = [job for job in jobs if job.state == "accepted" and job.settled]
        earlier = None if to_pool else await _job_to_redo(transaction, jobs, accepted)
        redo = earlier and await _affordable_redo(
            transaction, project, segment, earlier, current.submission_id
        )
        if redo:
            redo.reason = reason
            await seed_job(transaction, redo, segment)
        for job in accepted:
            await move_job(transaction, job.id, "accepted", "discarded", reason=reason)
        await choose_current(transaction, accepted[-1])
        await reopen(transaction, accepted[-1])
        await transaction.commit()
    return redo is not None


async def _affordable_redo(
    transaction: Transaction, project: Project, segment: Segment, earlier: Job, submission_id: str
) -> Job | None:
    """A redo job for the worker of `earlier`. None if the budget does not cover what they might add."""
    tracks = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == submission_id)
    counted = (t for t in await transaction.exec(tracks) if earlier.scope.includes_track(t, segment.frames))
    terms = earlier.terms.for_redo(Counter(track.label for track in counted))
    if terms.reserve and (await read_budget(transaction, project)).free < terms.reserve:
        return None
    return redo_job(earlier, terms, based_on=submission_id)


async def _job_to_redo(transaction: Transaction, jobs: Sequence[Job], accepted: Sequence[Job]) -> Job | None:
    """The last worker's job, if they can still be reached and nobody else is at work on the segment."""
    done = [job for job in accepted if job.kind == JobKind.POOL]
    if not done or any(job.kind == JobKind.POOL and job.state in ("leased", "checking") for job in jobs):
        return None
    worker = await transaction.get(Account, done[-1].holder_id)
    is_reachable = worker and worker.invitation_id and not await is_shut_out(transaction, worker.id)
    return done[-1] if is_reachable else None
