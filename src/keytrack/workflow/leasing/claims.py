"""A worker's claim to hold an assignment on a market. The turk service asks the market to confirm it."""

from sqlalchemy import exists
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import AssignmentClaimed
from keytrack.errors import Forbidden, NotFound, Unavailable
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.money import Admission, Listing
from keytrack.workflow.locks import lock_project
from keytrack.workflow.people import SHUT_OUT


async def posted_listing(session: AsyncSession, listing_id: str) -> Listing:
    listing = await get_or_404(session, Listing, listing_id)
    if listing.state == "posting":
        raise Unavailable("This task is still being set up. Try again in a moment.")
    if not listing.market_id:
        raise NotFound("This task is not on offer.")
    return listing


async def claim_assignment(
    context: Context, listing_id: str, worker: str, remote_id: str
) -> tuple[Listing, Account, Assignment]:
    """Stores the claim, and the worker's account if it is new. Safe to repeat.

    `worker` and `remote_id` are the market's ids of the worker and of the assignment.
    """
    async with context.db.write() as transaction:
        listing = await posted_listing(transaction, listing_id)
        await lock_project(transaction, listing.project_id)
        await _delete_if_refused(transaction, listing_id, remote_id)
        person = {"project_id": listing.project_id, "market": listing.terms.market, "name": worker}
        account = (
            await transaction.exec(select(Account).filter_by(**person))
        ).first() or Account.model_validate({"role": "worker", **person})
        if account.blocked:
            raise Forbidden(SHUT_OUT)
        transaction.add(account)
        found = await transaction.exec(
            select(Assignment).where(Assignment.listing_id == listing_id, Assignment.assignment == remote_id)
        )
        assignment = found.first() or Assignment(
            listing_id=listing_id, account_id=account.id, assignment=remote_id
        )
        if assignment.account_id != account.id:
            raise Forbidden("This assignment is another worker's.")
        transaction.add(assignment)
        if await transaction.get(Admission, assignment.id) is None:
            transaction.emit(AssignmentClaimed(entry_id=assignment.id))
        await transaction.commit()
    return listing, account, assignment


async def drop_refused_claim(context: Context, listing: Listing, remote_id: str) -> None:
    """Deletes a claim that the market has refused, so that the true holder can claim the assignment."""
    async with context.db.write() as transaction:
        await lock_project(transaction, listing.project_id)
        await _delete_if_refused(transaction, listing.id, remote_id)
        await transaction.commit()


async def _delete_if_refused(transaction: Transaction, listing_id: str, remote_id: str) -> None:
    """Also deletes the claim's account, unless that is blocked or has another assignment."""
    refused = (
        select(Assignment)
        .join(Admission)
        .where(Assignment.listing_id == listing_id, Assignment.assignment == remote_id)
        .where(col(Admission.refusal).is_not(None))
    )
    if assignment := (await transaction.exec(refused)).first():
        await transaction.exec(delete(Assignment).where(col(Assignment.id) == assignment.id))
        unknown = ~exists().where(col(Assignment.account_id) == Account.id)
        await transaction.exec(
            delete(Account).where(col(Account.id) == assignment.account_id, ~col(Account.blocked), unknown)
        )
