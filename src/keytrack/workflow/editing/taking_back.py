"""Taking back a correction, so that the version before it counts again."""

from sqlmodel import col, select

from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.errors import Conflict, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.workflow.current import discard
from keytrack.workflow.editing.member_jobs import check_may_correct
from keytrack.workflow.locks import lock_project
from keytrack.workflow.people import Person

TAKEN_BACK = "The correction was taken back."


async def take_back_correction(context: Context, member: Person, submission_id: str) -> None:
    """The member's own, while it is current. It stays among the segment's versions. Safe to repeat."""
    own = select(Job).where(
        Job.submission_id == submission_id,
        Job.holder_id == member.id,
        Job.kind == JobKind.OWN,
        col(Job.based_on).is_not(None),
    )
    async with context.db.write() as transaction:
        if (job := (await transaction.exec(own)).first()) is None:
            raise NotFound(f"You have made no correction with the id {submission_id}.")
        await lock_project(transaction, job.project_id)
        await transaction.refresh(job)
        if job.reason == TAKEN_BACK:
            return
        await check_may_correct(transaction, member, job.segment_id)
        current = await transaction.get(CurrentSubmission, job.segment_id)
        if not current or current.submission_id != submission_id:
            raise Conflict("Only a segment's current version can be taken back.")
        others = select(Job.id).where(
            Job.segment_id == job.segment_id,
            Job.id != job.id,
            Job.state == "accepted",
            col(Job.kind).in_(RESULT_KINDS),
        )
        if (await transaction.exec(others.limit(1))).first() is None:
            raise Conflict("The work that it corrected no longer counts. Send the segment back instead.")
        await discard(transaction, job, TAKEN_BACK)
        await transaction.commit()
