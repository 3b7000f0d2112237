"""What is left of a project's budget.

To commit money, hold the project's lock from reading it to the commit.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from math import inf

from sqlalchemy import ColumnElement, exists, func
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import PAID_KINDS, JobKind
from keytrack.domain.pay import Terms
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account, Invitation
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing, Payment
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.work import IS_OWN_WORK, TrackRow
from keytrack.workflow.people import IS_SHUT_OUT
from keytrack.workflow.transitions import return_expired_lease

RECENT_JOBS = 20
TESTS_SHARE = 0.25  # Of the budget.

TAKES_A_SLOT: ColumnElement[bool] = (col(Job.kind) != JobKind.PRACTICE) & (
    col(Job.settled) | col(Job.state).in_(("leased", "checking", "accepted"))
)


@dataclass(frozen=True)
class Budget:
    """In cents, fees included."""

    limit: int | None
    booked: int  # Owed or paid.
    held: int  # Over a cap. It stops new work from starting, but is released only if it fits.
    leased: int
    idle_slots: list[tuple[Listing, int]]  # Each listing that is not closed, with its slots that nobody has.

    @property
    def listed(self) -> int:
        return sum(listing.terms.reserve * idle for listing, idle in self.idle_slots)

    @property
    def promised(self) -> int:
        """What is owed, paid or reserved. The limit can never be set below it."""
        return self.booked + self.leased + self.listed

    @property
    def unpromised(self) -> float:
        return inf if self.limit is None else self.limit - self.promised

    @property
    def free(self) -> float:
        return self.unpromised - self.held

    @property
    def unspent(self) -> float:
        """What is free or only reserved."""
        return self.free + self.leased + self.listed


async def read_budget(session: AsyncSession, project: Project) -> Budget:
    totals = await session.exec(
        select(col(Payment.state), func.sum(Payment.cents + Payment.fee_cents))
        .where(Payment.project_id == project.id, Payment.state != "declined")
        .group_by(col(Payment.state))
    )
    by_state = {state: int(cents) for state, cents in totals}
    held = by_state.pop("held", 0)
    leased = select(func.coalesce(func.sum(Job.reserved_cents), 0)).where(Job.project_id == project.id)
    taken = (
        select(func.count())
        .select_from(Job)
        .join(Assignment)
        .where(Assignment.listing_id == Listing.id, TAKES_A_SLOT)
    )
    listings = await session.exec(
        select(Listing, taken.scalar_subquery())
        .where(Listing.project_id == project.id, col(Listing.state).in_(("posting", "open")))
        .order_by(col(Listing.changed_at))
    )
    return Budget(
        limit=project.crowd.budget_cents,
        booked=sum(by_state.values()),
        held=held,
        leased=int((await session.exec(leased)).one()),
        idle_slots=[(listing, max(listing.slots - count, 0)) for listing, count in listings],
    )


async def reclaim_reserves(
    transaction: Transaction, project: Project, expired_before: datetime, is_enough: Callable[[Budget], bool]
) -> Budget:
    """Ends expired leases, oldest first, until `is_enough` holds or none is left. Returns the budget."""
    reserving = (col(Job.project_id) == project.id) & (col(Job.reserved_cents) > 0)
    while True:
        budget = await read_budget(transaction, project)
        if is_enough(budget) or not await return_expired_lease(transaction, expired_before, reserving):
            return budget


async def cost_of_a_job(session: AsyncSession, project_id: str, terms: Terms) -> int:
    """What must be free for a job to begin: the cost on these terms of the dearest recent job.

    That is at least a job with one object. Until a job is done, it is the most that one can cost.
    """
    recent = select(Job.id, col(Job.terms)).where(
        Job.project_id == project_id,
        Job.state == "accepted",
        col(Job.kind).in_(PAID_KINDS),
        col(Job.based_on).is_(None),
    )
    jobs = dict((await session.exec(recent.order_by(col(Job.active_at).desc()).limit(RECENT_JOBS))).all())
    objects = defaultdict(list)
    tracks = select(TrackRow.job_id, TrackRow.label, IS_OWN_WORK).where(col(TrackRow.counts))
    for job_id, label, is_own in await session.exec(tracks.where(col(TrackRow.job_id).in_(jobs))):
        objects[job_id].append((label, is_own))
    if not jobs:
        return terms.reserve
    pays = (
        terms.model_copy(update={"proposed": theirs.proposed}).pay_for(objects[job_id])
        for job_id, theirs in jobs.items()
    )
    rates = terms.rates
    one_object = min(filter(None, (rates.object_cents, *rates.label_cents.values())), default=0)
    return terms.cost(
        max(rates.base_cents + rates.completion_cents + one_object, *(pay.cents for pay in pays))
    )


async def terms_within(session: AsyncSession, project_id: str, terms: Terms, free: float) -> Terms | None:
    """These terms, limited to what is free. None if that does not cover a job."""
    if free >= terms.reserve or free >= await cost_of_a_job(session, project_id, terms):
        return terms.within(free)
    return None


async def tests_are_over_budget(session: AsyncSession, project: Project, expired_before: datetime) -> bool:
    """Whether the tests of workers who have done no real job take their whole share of the budget."""
    if not (project.crowd.budget_cents and project.rates.pays):
        return False
    real = aliased(Job)
    has_worked = exists().where(
        col(real.holder_id) == Job.holder_id, col(real.kind) == JobKind.POOL, col(real.settled)
    )
    paid = select(func.sum(Payment.cents + Payment.fee_cents)).where(Payment.job_id == Job.id)
    in_hand = col(Job.state).in_(("leased", "checking", "accepted")) & (col(Job.active_at) > expired_before)
    tests = (
        select(col(Job.terms), paid.scalar_subquery())
        .select_from(Job)
        .join(Account, col(Account.id) == Job.holder_id)
        .outerjoin(Invitation)
        .where(Account.project_id == project.id, Job.kind == JobKind.TEST, col(Job.settled) | in_hand)
        .where(~has_worked, ~IS_SHUT_OUT)
    )
    cents = sum(int(cents or terms.least_cost) for terms, cents in await session.exec(tests))
    return cents >= TESTS_SHARE * project.crowd.budget_cents
