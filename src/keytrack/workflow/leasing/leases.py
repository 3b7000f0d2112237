"""Giving a worker a job: its terms are fixed, and its pay is set aside."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import Enum

from sqlalchemy import func
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.domain.markets import MARKETS
from keytrack.domain.pay import Terms
from keytrack.errors import Forbidden, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.crowd import Assignment, Gold
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow.budget import (
    TAKES_A_SLOT,
    cost_of_a_job,
    read_budget,
    reclaim_reserves,
    tests_are_over_budget,
)
from keytrack.workflow.gold import find_test
from keytrack.workflow.gold_jobs import forget_practice
from keytrack.workflow.leasing.choosing import choose_job, open_to
from keytrack.workflow.leasing.rechecks import due_recheck
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import quality_job
from keytrack.workflow.offers import count_free_jobs, offered
from keytrack.workflow.omissions import begin_with_result
from keytrack.workflow.people import SHUT_OUT, Person, is_shut_out
from keytrack.workflow.proposals.beginning import advice_for, begin_with_proposal, proposal_for_worker
from keytrack.workflow.transitions import move_job, renew_lease, return_expired_lease, return_job

# Where a market does not name an assignment's holder, a slot can have this many claims beside the first. More
# would let false claims tie up every segment.
SPARE_CLAIMS = 2


class NoJob(Enum):
    """Why a worker gets no job. The values are shown by the REST API."""

    NONE_FREE = "none-free"
    BUDGET = "budget"
    FLAGGED = "flagged"
    NO_TEST = "no-test"


async def take_job(context: Context, worker: Person) -> str | NoJob:
    """The id of the worker's job in hand, else of a new one, else why there is none.

    On a market, an assignment has one job from start to end.
    """
    expired_before = now() - timedelta(seconds=context.settings.lease_seconds)
    states = ("leased", "checking", "accepted") if worker.entry_id else ("leased", "checking")
    async with context.db.write() as transaction:
        project = await _lock_and_admit(transaction, worker)
        in_hand = select(Job.id).where(
            Job.holder_id == worker.id,
            Job.entry_id == worker.entry_id,
            Job.kind != JobKind.PRACTICE,
            col(Job.state).in_(states),
        )
        # Work that was sent back comes after the job that they are in the middle of.
        if job_id := (await transaction.exec(in_hand.order_by(col(Job.leased_at)))).first():
            await renew_lease(transaction, job_id)
            await transaction.commit()
            return job_id
        outcome = await _lease_next(transaction, project, worker, expired_before)
        await transaction.commit()
    return outcome


async def take_practice(context: Context, worker: Person) -> str:
    """The id of an unpaid job whose answer is shown."""
    async with context.db.write() as transaction:
        project = await _lock_and_admit(transaction, worker)
        in_hand = select(Job.id).where(
            Job.holder_id == worker.id,
            Job.entry_id == worker.entry_id,
            Job.kind == JobKind.PRACTICE,
            Job.state == "leased",
        )
        if job_id := (await transaction.exec(in_hand)).first():
            return job_id
        clips = select(Gold.segment_id).where(Gold.project_id == project.id, col(Gold.practice))
        segment_id = (await transaction.exec(clips.order_by(func.random()))).first()
        if segment_id is None:
            raise NotFound("This project has no practice clip.")
        await forget_practice(transaction, worker.id, segment_id)
        job = quality_job(project.id, segment_id, JobKind.PRACTICE)
        await _lease(transaction, project, job, worker, Terms())
        await transaction.commit()
    return job.id


async def _lock_and_admit(transaction: Transaction, worker: Person) -> Project:
    """Locks the worker's project. Raises `Forbidden` if they have been shut out meanwhile."""
    project = await lock_project(transaction, str(worker.project_id))
    if await is_shut_out(transaction, worker.id):
        raise Forbidden(SHUT_OUT)
    return project


async def _lease_next(
    transaction: Transaction, project: Project, worker: Person, expired_before: datetime
) -> str | NoJob:
    reputation = await transaction.get(Reputation, worker.id) or Reputation(account_id=worker.id)
    if reputation.flags:
        return NoJob.FLAGGED
    terms = await _affordable_terms(transaction, project, worker, expired_before)
    if isinstance(terms, NoJob):
        return terms if await count_free_jobs(transaction, project.id, assigned_too=True) else NoJob.NONE_FREE
    real = await _real_job(transaction, project, worker, expired_before)
    if real is None:
        return NoJob.NONE_FREE  # Nobody is tested, and paid for it, unless there is real work to follow.
    job = await _with_gold(transaction, project, reputation, real, expired_before)
    if job is None:
        return NoJob.NO_TEST
    result = await transaction.get(CurrentSubmission, job.segment_id) if job is real else None
    if result is None:
        job.proposal_id = await proposal_for_worker(transaction, job, real)
    await _lease(transaction, project, job, worker, terms)
    segment = await transaction.get_one(Segment, job.segment_id)
    if result:
        await begin_with_result(transaction, job, segment, result.submission_id)
    elif job.proposal_id:
        job.reason = advice_for(terms)
        await begin_with_proposal(transaction, job, segment)
    return job.id


async def _lease(transaction: Transaction, project: Project, job: Job, worker: Person, terms: Terms) -> None:
    transaction.add(job)
    video = (await transaction.exec(select(Video).join(Segment).where(Segment.id == job.segment_id))).one()
    ingest = await transaction.get_one(Ingest, video.id)
    await move_job(
        transaction,
        job.id,
        "open",
        "leased",
        holder_id=worker.id,
        entry_id=worker.entry_id,
        leased_at=now(),
        terms=terms,
        scope=scope_of(project, video).model_copy(update={"picture": (ingest.width, ingest.height)}),
        reserved_cents=terms.reserve,
    )


async def _affordable_terms(
    transaction: Transaction, project: Project, worker: Person, expired_before: datetime
) -> Terms | NoJob:
    """The terms for the worker's next job, if there is a slot and the budget covers one."""
    terms = project.crowd.terms(project.rates, on_market=False)
    if worker.entry_id:
        listing = (
            await transaction.exec(select(Listing).join(Assignment).where(Assignment.id == worker.entry_id))
        ).one()
        if not await _find_slot(transaction, listing, worker):
            return NoJob.NONE_FREE
        terms = listing.terms
        if listing.state == "open" and len(await _claims(transaction, listing)) < listing.slots:
            return terms  # The listing holds its reserve already.
    if not terms.reserve:
        return terms
    if project.crowd.budget_cents is None:
        return NoJob.BUDGET
    budget = await read_budget(transaction, project)
    if budget.free < terms.reserve:
        needed = await cost_of_a_job(transaction, project.id, terms)
        budget = await reclaim_reserves(
            transaction, project, expired_before, lambda left: left.free >= needed
        )
        if budget.free < needed:
            return NoJob.BUDGET
    return terms.within(budget.free)


async def _claims(transaction: Transaction, listing: Listing) -> Sequence[Job]:
    claims = select(Job).join(Assignment).where(Assignment.listing_id == listing.id, TAKES_A_SLOT)
    return (await transaction.exec(claims.order_by(col(Job.leased_at)))).all()


async def _find_slot(transaction: Transaction, listing: Listing, worker: Person) -> bool:
    """Whether the listing has a slot for this claim, which may cost an unused claim its job.

    A market pays a slot once, so a claim whose job was discarded gets no other.
    """
    spent = select(Job.id).where(Job.entry_id == worker.entry_id, Job.state == "discarded")
    if (await transaction.exec(spent)).first():
        return False
    if listing.terms.market is None or MARKETS[listing.terms.market].names_holders:
        return True
    claims = await _claims(transaction, listing)
    if len(claims) < listing.slots + SPARE_CLAIMS:
        return True
    # Many take a look and leave. Their claims hold no work, and must not keep the slot from the next person.
    for job in claims:
        if job.state == "leased" and not job.revision:
            await return_job(transaction, job, "Someone else has accepted this task.", col(Job.revision) == 0)
            return True
    return False


async def _real_job(
    transaction: Transaction, project: Project, worker: Person, expired_before: datetime
) -> Job | None:
    """An expired lease is taken back only when nothing else is free."""
    allowed = offered(project.id) & open_to(worker, expired_before)
    while (real := await choose_job(transaction, project, worker, allowed)) is None:
        if not await return_expired_lease(transaction, expired_before, allowed):
            break
    return real


async def _with_gold(
    transaction: Transaction, project: Project, worker: Reputation, real: Job, expired_before: datetime
) -> Job | None:
    """`real`, or gold in its place. None if the worker must be tested and cannot be."""
    if worker.qualified:
        segment_id = await due_recheck(transaction, project, worker)
        return quality_job(project.id, segment_id, JobKind.RECHECK) if segment_id else real
    segment_id = await find_test(transaction, project)
    if segment_id is None:
        return real if project.without_gold else None
    if await tests_are_over_budget(transaction, project, expired_before):
        return None
    return quality_job(project.id, segment_id, JobKind.TEST)
