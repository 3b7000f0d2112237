"""A second worker's job on a segment that lacks an object. It starts from the result, and may only add."""

import numpy as np
from sqlalchemy import ColumnElement, exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.domain.matching import compare, iou
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.new_jobs import counted_objects, seed_job

ADVICE = (
    "Someone has done this video already, but an object seems to be missing, near its start or its end. "
    "Add what is missing, and keep the boxes that are here."
)
LOSES_BOXES = "It lacks boxes that the job before it had, so that one stands."


def began_with_work_of(workers: ColumnElement[bool]) -> ColumnElement[bool]:
    """A condition for pool jobs that began with the tracks of one of these accounts."""
    first = aliased(Job)
    return (col(Job.kind) == JobKind.POOL) & exists().where(
        col(first.segment_id) == Job.segment_id,
        col(first.submission_id) == Job.based_on,
        col(first.holder_id).in_(select(Account.id).where(workers)),
    )


async def began_with_blocked_work(transaction: Transaction, job: Job) -> bool:
    query = select(Job.id).where(Job.id == job.id, began_with_work_of(col(Account.blocked).is_(True)))
    return bool(job.based_on and (await transaction.exec(query)).first())


async def begin_with_result(transaction: Transaction, job: Job, segment: Segment, submission_id: str) -> None:
    """Gives a leased job the submission's tracks. Of its objects, only added ones are paid."""
    objects = await counted_objects(transaction, submission_id, job.scope, segment.frames)
    job.terms = job.terms.model_copy(update={"paid_before": dict(objects)})
    job.based_on, job.reason = submission_id, ADVICE
    await seed_job(transaction, job, segment)


async def loses_boxes(transaction: Transaction, job: Job) -> bool:
    """Whether a worker's job would replace another worker's result, and does not keep each of its tracks."""
    current = select(CurrentSubmission.submission_id).join(
        Job, col(Job.submission_id) == CurrentSubmission.submission_id
    )
    current = current.where(CurrentSubmission.segment_id == job.segment_id, Job.kind == JobKind.POOL)
    if job.kind != JobKind.POOL or not (earlier_id := (await transaction.exec(current)).first()):
        return False
    rules = (await transaction.get_one(Project, job.project_id)).crowd.grading
    ids = earlier_id, str(job.submission_id)
    frozen = await frozen_tracks(transaction, ids)
    earlier, later = ([track.in_video(0) for track in frozen[each]] for each in ids)
    paths = [track.path[job.scope.includes(track.path.xyxy)] for track in earlier]
    kept = compare(paths, [track.path for track in later], lambda a, b: iou(a, b) >= rules.least_iou).credit
    same_label = np.array([[a.label == b.label for b in later] for a in earlier], bool).reshape(kept.shape)
    best = (kept * same_label).max(axis=1, initial=0)
    return any(count < rules.right_frames * len(path) for count, path in zip(best, paths, strict=True))
