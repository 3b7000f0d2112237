"""Setting segments aside for one person. An assignee belongs to the segment's pool job, and ends with it."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, exists, func
from sqlmodel import col, select, update

from keytrack.domain.jobs import JobKind
from keytrack.errors import Conflict, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Video
from keytrack.workflow.editing.paths import tracks_and_paths
from keytrack.workflow.offers import EXCLUDED, IS_AVAILABLE
from keytrack.workflow.people import is_shut_out
from keytrack.workflow.proposals.moved_work import propose_moved_work
from keytrack.workflow.transitions import return_job

IDS_AT_ONCE = 5000  # A statement takes a limited number of parameters.
MOVED = "It was moved to someone else, with its saved boxes."

# For a query that has Job and Segment: the pool job of a segment that still has to be done.
IS_TO_DO = and_(
    col(Job.kind) == JobKind.POOL,
    col(Job.state).in_(("open", "leased")),
    ~exists().where(col(CurrentSubmission.segment_id) == Segment.id),
    ~EXCLUDED,
)


@dataclass(frozen=True)
class Assigned:
    segments: int
    moved_jobs: int
    unpublished: int


async def require_cut(transaction: Transaction, video_id: str) -> None:
    """Raises `Conflict` while segments, or their jobs, are still to come."""
    ingest = await transaction.get(Ingest, video_id)
    without_job = select(Segment.id).where(
        Segment.video_id == video_id,
        ~exists().where(col(Job.segment_id) == Segment.id, col(Job.kind) == JobKind.POOL),
        ~exists().where(col(CurrentSubmission.segment_id) == Segment.id),
    )
    if ingest is None or ingest.state == "cutting" or (await transaction.exec(without_job.limit(1))).first():
        raise Conflict("This video is still being cut. Assign it once it is ready.")


async def assign(
    transaction: Transaction, project_id: str, person_id: str | None, *which: ColumnElement[bool]
) -> Assigned:
    """Gives the person those unfinished segments whose Job and Segment meet the conditions.

    For no person, they are free for anyone, and jobs in hand go on. Call it under the project's lock.
    """
    person = await _assignable(transaction, project_id, person_id) if person_id else None
    chosen = select(Segment.id).join(Job).where(Job.project_id == project_id, IS_TO_DO, *which)
    begun = await _jobs_in_hand(transaction, person, col(Job.segment_id).in_(chosen)) if person else []
    # Read now, since `which` may not match the jobs that replace those in hand.
    segment_ids = (await transaction.exec(chosen)).all()
    for job in begun:
        await return_job(transaction, job, MOVED)
        await transaction.refresh(job)
        if job.state == "returned" and _has_work(job):
            frames = (await transaction.get_one(Segment, job.segment_id)).frames
            await propose_moved_work(transaction, job, await tracks_and_paths(transaction, job, frames))
    unpublished = 0
    for start in range(0, len(segment_ids), IDS_AT_ONCE):
        batch = segment_ids[start : start + IDS_AT_ONCE]
        live = col(Job.kind) == JobKind.POOL, col(Job.state).in_(("open", "leased"))
        await transaction.exec(
            update(Job).where(col(Job.segment_id).in_(batch), *live).values(assignee_id=person_id)
        )
        if person and person.role == "worker":
            waiting = select(func.count()).select_from(Segment).join(Video).where(~IS_AVAILABLE)
            unpublished += (await transaction.exec(waiting.where(col(Segment.id).in_(batch)))).one()
    return Assigned(len(segment_ids), len(begun), unpublished)


async def _assignable(transaction: Transaction, project_id: str, person_id: str) -> Account:
    person = await transaction.get(Account, person_id)
    if person is None or person.project_id not in (None, project_id):
        raise NotFound(f"Nobody on this project or on the team has the id {person_id}.")
    if person.market:
        raise Conflict(f"{person.name} comes from a market, where work cannot be set aside for one person.")
    if await is_shut_out(transaction, person_id):
        raise Conflict(f"{person.name} has no access any more.")
    return person


async def _jobs_in_hand(transaction: Transaction, person: Account, which: ColumnElement[bool]) -> list[Job]:
    """Other people's jobs on these segments, which a move ends.

    Only one job's tracks can go along. So a member's draft stays theirs beside a worker's or a later one.
    """
    query = select(Job).where(
        which,
        Job.state == "leased",
        Job.holder_id != person.id,
        (col(Job.kind) == JobKind.POOL) | ((col(Job.kind) == JobKind.OWN) & (col(Job.revision) > 0)),
    )
    jobs = (await transaction.exec(query.order_by(col(Job.kind) == JobKind.POOL, col(Job.active_at)))).all()
    with_work = {job.segment_id: job for job in jobs if _has_work(job)}
    return [*with_work.values(), *(job for job in jobs if not _has_work(job))]


def _has_work(job: Job) -> bool:
    return bool(job.revision or job.based_on)
