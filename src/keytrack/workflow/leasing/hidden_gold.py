"""When a worker gets a gold segment in place of real work. Nothing that they receive says so.

Real work comes in runs, along which a worker's tracks carry over. So half of the rechecks follow the segment
before them too, or a cheat would be safe wherever they saw their own tracks.
"""

from sqlalchemy import ColumnElement, and_, exists, func
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow.leasing.recheck_schedule import has_lead_in, rechecks_due
from keytrack.workflow.new_jobs import quality_job
from keytrack.workflow.offers import IS_AVAILABLE
from keytrack.workflow.people import Person


async def with_gold(
    transaction: Transaction, project: Project, worker: Person, real: Job, allowed: ColumnElement[bool]
) -> Job | None:
    """`real` or a job in its place; None if the worker must be tested and cannot be.

    `allowed` picks the pool's jobs that the worker may have.
    """
    reputation = await transaction.get(Reputation, worker.id) or Reputation(account_id=worker.id)
    if reputation.qualified:
        return await _recheck(transaction, project, reputation, allowed) or real
    times_seen = select(func.count()).where(Job.segment_id == Gold.segment_id, Job.holder_id == worker.id)
    golds = select(Gold.segment_id).where(Gold.project_id == project.id, ~col(Gold.practice))
    least_seen = golds.order_by(times_seen.scalar_subquery(), func.random()).limit(1)
    if segment_id := (await transaction.exec(least_seen)).first():
        return quality_job(project.id, segment_id, JobKind.TEST)
    return real if project.without_gold else None


async def _recheck(
    transaction: Transaction, project: Project, reputation: Reputation, allowed: ColumnElement[bool]
) -> Job | None:
    """A recheck if one is due, or the job that leads in to it. Otherwise None."""
    if not project.crowd.recheck_share:
        return None
    worker_id = reputation.account_id
    history = select(col(Job.kind), Job.segment_id).where(
        Job.holder_id == worker_id,
        col(Job.state).in_(("accepted", "discarded")),
        Job.kind != JobKind.PRACTICE,
    )
    jobs = (await transaction.exec(history.order_by(col(Job.leased_at)))).all()
    done = [kind for kind, _ in jobs if kind != JobKind.TEST]
    due = rechecks_due(worker_id, done, project.crowd.recheck_share)
    is_due = reputation.wants_recheck or due > 0
    had_lead_in = (
        due == 0 and bool(done) and done[-1] != JobKind.POOL and has_lead_in(worker_id, len(done) - 1)
    )
    if not (is_due or had_lead_in):
        return None

    gold = aliased(Segment)
    unseen = (
        select(Gold.segment_id)
        .join(gold, col(gold.id) == Gold.segment_id)
        .where(Gold.project_id == project.id, ~col(Gold.practice), _is_new_to(worker_id, gold))
    )
    following = unseen.where(
        gold.video_id == Segment.video_id, gold.shot == Segment.shot, gold.number == Segment.number + 1
    )
    segment_id = (
        (await transaction.exec(following.where(Segment.id == jobs[-1][1]))).first() if jobs else None
    )
    if segment_id is None and is_due:
        if has_lead_in(worker_id, len(done)) and (
            job := await _lead_in(transaction, project, worker_id, following.exists(), allowed)
        ):
            return job
        segment_id = (await transaction.exec(unseen.order_by(func.random()).limit(1))).first()
    return quality_job(project.id, segment_id, JobKind.RECHECK) if segment_id else None


async def _lead_in(
    transaction: Transaction,
    project: Project,
    worker_id: str,
    is_before_gold: ColumnElement[bool],
    allowed: ColumnElement[bool],
) -> Job | None:
    """A job just before unseen gold: real work if possible, else gold, else a finished segment."""
    real = select(Job).where(allowed, Job.state == "open", is_before_gold)
    if job := (await transaction.exec(real.limit(1))).first():
        return job
    marked = exists().where(col(Gold.segment_id) == Segment.id)
    finished = exists().where(col(CurrentSubmission.segment_id) == Segment.id)
    choices: dict[JobKind, ColumnElement[bool]] = {
        JobKind.RECHECK: marked.where(~col(Gold.practice)),
        JobKind.LEAD_IN: and_(finished, ~marked, IS_AVAILABLE),
    }
    segments = (
        select(Segment.id)
        .join(Video)
        .where(Video.project_id == project.id, is_before_gold, _is_new_to(worker_id, Segment))
    )
    for kind, fits in choices.items():
        if found := (await transaction.exec(segments.where(fits).order_by(func.random()).limit(1))).first():
            return quality_job(project.id, found, kind)
    return None


def _is_new_to(worker_id: str, segment: type[Segment]) -> ColumnElement[bool]:
    had = aliased(Job)
    return ~exists().where(col(had.segment_id) == segment.id, col(had.holder_id) == worker_id)
