"""Which free segment a worker gets: a few in a row, so that they know the scene and tracks carry over."""

from datetime import datetime

from sqlalchemy import ColumnElement, and_, exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.proposals import DetectorRow, ProposalRow
from keytrack.workflow.people import Person
from keytrack.workflow.proposals.segments import LEARNED_PROPOSAL

# A worker gets this many segments in a row. Where the worker changes, their work can be compared.
RUN_LENGTH = 3


def open_to(worker: Person, expired_before: datetime) -> ColumnElement[bool]:
    """A condition for jobs that this worker may have, on segments that no member is drawing on.

    Those are the ones assigned to them, and unassigned ones on segments that they have not had.
    """
    other = aliased(Job)
    busy = and_(
        col(other.kind) == JobKind.OWN,
        col(other.state) == "leased",
        col(other.revision) > 0,
        col(other.active_at) > expired_before,
    )
    on_segment = exists().where(col(other.segment_id) == Job.segment_id)
    is_new = col(Job.assignee_id).is_(None) & ~on_segment.where(col(other.holder_id) == worker.id)
    return (is_new | (col(Job.assignee_id) == worker.id)) & ~on_segment.where(busy)


async def _assigned_first(
    transaction: Transaction, worker: Person, allowed: ColumnElement[bool]
) -> ColumnElement[bool]:
    """`allowed`, narrowed to the worker's assigned jobs while any is open.

    They come in the same runs as others, since an unbroken order would show where gold is put in.
    """
    assigned = allowed & (col(Job.assignee_id) == worker.id)
    is_open = select(Job.id).where(assigned, Job.state == "open")
    return assigned if (await transaction.exec(is_open.limit(1))).first() else allowed


async def choose_job(
    transaction: Transaction, project: Project, worker: Person, allowed: ColumnElement[bool]
) -> Job | None:
    """The open job after the worker's last one, or else the first outside other workers' runs.

    First come the segments about which a learned detector is least sure, and then the earliest.
    """
    allowed = await _assigned_first(transaction, worker, allowed)
    positions = select(Segment.video_id, Segment.number).join(Job).where(Job.project_id == project.id)
    # Gold counts as the last job. Resuming a run after it would reveal that it was gold.
    own = positions.where(Job.holder_id == worker.id, Job.kind != JobKind.PRACTICE)
    latest = (await transaction.exec(own.order_by(col(Job.leased_at).desc()).limit(RUN_LENGTH))).all()
    others = positions.where(Job.kind == JobKind.POOL, col(Job.state).in_(("leased", "checking")))
    in_hand = (await transaction.exec(others)).all()
    free = select(Job, Segment.video_id, Segment.number).where(allowed, Job.state == "open")

    following = None
    if latest:
        video_id, number = latest[0]
        following = (
            await transaction.exec(free.where(Segment.video_id == video_id, Segment.number == number + 1))
        ).first()
        run_is_over = [tuple(position) for position in latest] == [
            (video_id, number - back) for back in range(RUN_LENGTH)
        ]
        # Someone who works alone goes on, since nobody could take over.
        if following and not (run_is_over and in_hand):
            return following[0]

    # Leave others the rest of their runs. Each rules out at most RUN - 1 segments.
    reserved = {(video_id, number + ahead) for video_id, number in in_hand for ahead in range(1, RUN_LENGTH)}
    orders = [free.order_by(col(Video.created_at), col(Segment.number))]
    learned = select(DetectorRow.id).where(
        DetectorRow.project_id == project.id, DetectorRow.kind == "learned"
    )
    if (await transaction.exec(learned.limit(1))).first():
        orders.insert(0, free.where(LEARNED_PROPOSAL).order_by(col(ProposalRow.doubt).desc()))
    candidates = [row for order in orders for row in await transaction.exec(order.limit(len(reserved) + 2))]
    best = min(candidates, key=lambda each: (each == following, tuple(each[1:]) in reserved), default=None)
    return best[0] if best else None
