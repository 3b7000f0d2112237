"""What is left of a project's budget.

To commit money, hold the project's lock from reading it to the commit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from math import inf

from sqlalchemy import ColumnElement, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing, Payment
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.transitions import return_expired_lease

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
