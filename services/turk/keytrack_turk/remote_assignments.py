"""From a stored assignment to what its market needs to know about it."""

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.money import Listing
from keytrack_turk.providers.interface import RemoteAssignment


async def load_remote_assignment(
    session: AsyncSession, entry_id: str | None
) -> tuple[Listing, RemoteAssignment]:
    assignment = await session.get_one(Assignment, entry_id)
    listing = await session.get_one(Listing, assignment.listing_id)
    account = await session.get_one(Account, assignment.account_id)
    return listing, RemoteAssignment(listing.market_id, account.name, assignment.assignment, assignment.nonce)
