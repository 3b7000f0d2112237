"""A job's place on its market."""

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Entry
from keytrack.infra.db.tables.money import Listing
from keytrack_turk.providers.interface import Ticket


async def ticket_of(session: AsyncSession, entry_id: str | None) -> tuple[Listing, Ticket]:
    entry = await session.get_one(Entry, entry_id)
    listing = await session.get_one(Listing, entry.listing_id)
    account = await session.get_one(Account, entry.account_id)
    return listing, Ticket(listing.market_id, account.name, entry.assignment, entry.nonce)
