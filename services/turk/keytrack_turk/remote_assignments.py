"""A job's place on its market."""

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.money import Listing
from keytrack_turk.providers.interface import RemoteAssignment


async def load_assignment(session: AsyncSession, entry_id: str | None) -> tuple[Listing, RemoteAssignment]:
    entry = await session.get_one(Assignment, entry_id)
    listing = await session.get_one(Listing, entry.listing_id)
    account = await session.get_one(Account, entry.account_id)
    return listing, RemoteAssignment(listing.market_id, account.name, entry.assignment, entry.nonce)
