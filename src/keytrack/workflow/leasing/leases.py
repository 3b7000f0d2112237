"""Giving a worker a job: its terms are fixed, and its pay is set aside."""

from collections.abc import Sequence
from datetime import datetime, timedelta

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
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.workflow.budget import TAKES_A_SLOT, reclaim_reserves
from keytrack.workflow.leasing.choosing import choose_job, open_to
from keytrack.workflow.leasing.hidden_gold import with_gold
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import quality_job
from keytrack.workflow.offers import offered
from keytrack.workflow.people import SHUT_OUT, Person, is_shut_out
from keytrack.workflow.proposals.beginning import advice_for, begin_with_proposal, proposal_for_worker
from keytrack.workflow.transitions import move_job, renew_lease, return_expired_lease, return_job

# Where a market does not name an assignment's holder, a slot can have this many claims beside the first. More
# would let false claims tie up every segment.
SPARE_CLAIMS = 2


async def take_job(context: Context, worker: Person) -> str | None:
    """The id of the worker's job in hand, else of a new one, else None.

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
        terms = await _affordable_terms(transaction, project, worker, expired_before)
        job = terms and await _next_job(transaction, project, worker, expired_before)
        if terms and job:
            await _lease(transaction, project, job, worker, terms)
            if job.proposal_id:
                job.reason = advice_for(terms)
                await begin_with_proposal(
                    transaction, job, await transaction.get_one(Segment, job.segment_id)
                )
        await transaction.commit()
    return job.id if job else None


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


async def _lease(transaction: Transaction, project: Project, job: Job, worker: Person, terms: Terms) -> None:
    transaction.add(job)
    video = (await transaction.exec(select(Video).join(Segment).where(Segment.id == job.segment_id))).one()
    await move_job(
        transaction,
        job.id,
        "open",
        "leased",
        holder_id=worker.id,
        entry_id=worker.entry_id,
        leased_at=now(),
        terms=terms,
        scope=scope_of(project, video),
        reserved_cents=terms.reserve,
    )


async def _affordable_terms(
    transaction: Transaction, project: Project, worker: Person, expired_before: datetime
) -> Terms | None:
    """The terms for the worker's next job.

    None if there is no slot, or the budget does not cover its reserve.
    """
    terms = project.crowd.terms(project.rates, on_market=False)
    if worker.entry_id:
        listing = (
            await transaction.exec(select(Listing).join(Assignment).where(Assignment.id == worker.entry_id))
        ).one()
        if not await _find_slot(transaction, listing, worker):
            return None
        terms = listing.terms
        if listing.state == "open" and len(await _claims(transaction, listing)) < listing.slots:
            return terms  # The listing holds its reserve already.
    if not terms.reserve:
        return terms
    if project.crowd.budget_cents is None:
        return None
    budget = await reclaim_reserves(
        transaction, project, expired_before, lambda budget: budget.free >= terms.reserve
    )
    return terms if budget.free >= terms.reserve else None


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


async def _next_job(
    transaction: Transaction, project: Project, worker: Person, expired_before: datetime
) -> Job | None:
    """Real work, or gold in its place. An expired lease is taken back only when nothing else is free."""
    allowed = offered(project.id) & open_to(worker, expired_before)
    while (real := await choose_job(transaction, project, worker, allowed)) is None:
        if not await return_expired_lease(transaction, expired_before, allowed):
            return None  # Nobody is tested, and paid for it, unless there is real work to follow.
    job = await with_gold(transaction, project, worker, real, allowed)
    if job:
        job.proposal_id = await proposal_for_worker(
            transaction, job, job if job.kind == JobKind.POOL else real
        )
    return job
