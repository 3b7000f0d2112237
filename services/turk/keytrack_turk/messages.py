"""The operator's messages to workers on a market."""

from keytrack.domain.events import WorkerMessaged
from keytrack.infra.context import Context
from keytrack.infra.db.tables.crowd import Assignment
from keytrack_turk.market_calls import Markets
from keytrack_turk.remote_assignments import load_remote_assignment


async def send_message(context: Context, markets: Markets, event: WorkerMessaged) -> None:
    """A market cannot tell a repeat, so one that fails is left to the operator to try again."""
    async with context.db.read() as session:
        if await session.get(Assignment, event.entry_id) is None:  # Their project has been deleted.
            return
        listing, assignment = await load_remote_assignment(session, event.entry_id)
    market = await markets.get(listing.terms.market)
    await market.notify(assignment, event.title, event.text)
