"""A link that an import made applies while that import's work is in force at both of its ends.

The work is in force until it is withdrawn, sent back, or replaced by another import. A correction leaves it
in force.
"""

from sqlalchemy import ColumnElement, exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select, update

from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.review import ReviewLink
from keytrack.infra.db.tables.work import Submission
from keytrack.workflow.restitching import restitch


async def update_import_links(transaction: Transaction, segment: Segment) -> None:
    """Call after the segment's accepted work has changed.

    A link is only made dormant, since it can come back.
    """
    imported = (
        select(Submission.id)
        .join(Job)
        .where(Job.segment_id == segment.id, col(Submission.import_id).is_not(None))
    )
    if not (here := (await transaction.exec(imported)).all()):
        return
    ends = col(ReviewLink.earlier_submission_id), col(ReviewLink.later_submission_id)
    holds = _is_in_force(ReviewLink.earlier_submission_id) & _is_in_force(ReviewLink.later_submission_id)
    changed = await transaction.exec(
        update(ReviewLink)
        .where(col(ReviewLink.imported), ends[0].in_(here) | ends[1].in_(here))
        .where(col(ReviewLink.dormant) == holds)
        .values(dormant=~col(ReviewLink.dormant))
        .returning(col(ReviewLink.earlier_segment), col(ReviewLink.later_segment))
        .execution_options(synchronize_session=False)
    )
    if numbers := {number for both in changed for number in both}:
        affected = select(Segment.id).where(
            Segment.video_id == segment.video_id, col(Segment.number).in_(numbers)
        )
        for segment_id in (await transaction.exec(affected.order_by(col(Segment.number)))).all():
            await restitch(transaction, segment.video_id, segment_id)


def _is_in_force(submission_id: str) -> ColumnElement[bool]:
    own, job, newer, newer_job = aliased(Submission), aliased(Job), aliased(Submission), aliased(Job)
    is_replaced = exists().where(
        col(newer_job.segment_id) == job.segment_id,
        col(newer_job.state) == "accepted",
        col(newer.id) == newer_job.submission_id,
        col(newer.import_id).is_not(None),
        col(newer.created_at) > own.created_at,
    )
    return exists().where(
        col(own.id) == submission_id, col(job.id) == own.job_id, col(job.state) == "accepted", ~is_replaced
    )
