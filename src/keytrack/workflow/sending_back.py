"""Taking a finished segment's work out of the result, and having it done again."""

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
from keytrack.infra.db.tables.jobs import IS_LIVE, CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow.budget import cost_of_a_job, read_budget
from keytrack.workflow.current import choose_current
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import counted_objects, redo_job, seed_job
from keytrack.workflow.people import is_shut_out
from keytrack.workflow.transitions import move_job, reopen, withdraw_open_job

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
        in_hand = select(Job).where(Job.segment_id == segment_id, IS_LIVE, Job.state != "open")
        second = (await transaction.exec(in_hand)).first()
        if second and second.based_on:  # Its worker has the same tracks, so the note is for them.
            second.reason = reason
        earlier = None if to_pool or second else await _job_to_redo(transaction, accepted)
        redo = earlier and await _affordable_redo(
            transaction, project, segment, earlier, current.submission_id
        )
        if redo:
            redo.reason = reason
            await withdraw_open_job(transaction, segment_id)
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
    terms = earlier.terms.for_redo(
        await counted_objects(transaction, submission_id, earlier.scope, segment.frames)
    )
    free = (await read_budget(transaction, project)).free if terms.reserve else 0
    if free < terms.reserve and free < await cost_of_a_job(transaction, project.id, earlier.terms.unlimited):
        return None
    return redo_job(earlier, terms.within(free), based_on=submission_id)


async def _job_to_redo(transaction: Transaction, accepted: Sequence[Job]) -> Job | None:
    """The last worker's job, if they can still be reached and are not flagged."""
    done = [job for job in accepted if job.kind == JobKind.POOL]
    if not done:
        return None
    worker = await transaction.get(Account, done[-1].holder_id)
    is_reachable = worker and worker.invitation_id and not await is_shut_out(transaction, worker.id)
    reputation = await transaction.get(Reputation, done[-1].holder_id)
    return done[-1] if is_reachable and not (reputation and reputation.flags) else None
