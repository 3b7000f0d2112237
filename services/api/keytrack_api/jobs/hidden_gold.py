"""When a worker gets a gold segment in place of real work. Nothing that they receive says so."""

import hashlib

from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.db.database import Transaction
from keytrack.db.tables.crowd import Gold
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Project
from keytrack.db.tables.quality import Reputation
from keytrack_api.access.callers import Person


async def with_gold(transaction: Transaction, project: Project, worker: Person, real: Job) -> Job | None:
    """`real`, a new job on a gold segment, or None if the worker must be tested and cannot be."""
    reputation = await transaction.get(Reputation, worker.id) or Reputation(account_id=worker.id)
    if reputation.qualified and not await _recheck_is_due(transaction, project, reputation):
        return real
    own = aliased(Job)
    times_seen = (
        select(func.count())
        .where(own.segment_id == Gold.segment_id, own.holder_id == worker.id)
        .scalar_subquery()
    )
    # Gold that follows the worker's last segment comes first: its tracks carry over, as in real work.
    last = select(Segment).join(Job).where(Job.holder_id == worker.id).order_by(col(Job.leased_at).desc())
    before = (await transaction.exec(last.limit(1))).first()
    follows = (
        [((col(Segment.video_id) == before.video_id) & (col(Segment.number) == before.number + 1)).desc()]
        if before
        else []
    )
    golds = (
        select(Gold.segment_id, times_seen)
        .join(Segment)
        .where(Gold.project_id == project.id, ~col(Gold.practice))
    )
    found = (await transaction.exec(golds.order_by(times_seen, *follows, func.random()).limit(1))).first()
    if reputation.qualified:
        return (
            Job(project_id=project.id, segment_id=found[0], kind="recheck")
            if found and not found[1]
            else real
        )
    if found:
        return Job(project_id=project.id, segment_id=found[0], kind="test")
    return real if project.without_gold else None


async def _recheck_is_due(transaction: Transaction, project: Project, reputation: Reputation) -> bool:
    if not project.crowd.recheck_share:
        return False
    done = select(func.count()).where(
        Job.holder_id == reputation.account_id,
        col(Job.kind).in_(("pool", "recheck")),
        Job.state == "accepted",
    )
    jobs = (await transaction.exec(done)).one()
    return reputation.wants_recheck or is_recheck(reputation.account_id, jobs, project.crowd.recheck_share)


def is_recheck(account_id: str, job_number: int, share: float) -> bool:
    """One job in every 1 / share, at a place drawn from the account's id, which its worker is never told.

    Unlike a coin, this leaves no long stretch unchecked, and handing a job back does not toss again.
    """
    start, stop = job_number * share, (job_number + 1) * share
    return any(start <= block + _chance(account_id, block) < stop for block in {int(start), int(stop)})


def _chance(account_id: str, block: int) -> float:
    return int.from_bytes(hashlib.sha256(f"{account_id} {block}".encode()).digest()[:4]) / 2**32
