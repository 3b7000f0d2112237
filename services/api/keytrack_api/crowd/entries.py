"""The way in from a market. The address that it shows has the listing's id, so these need no token."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import exists
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import AssignmentClaimed
from keytrack.domain.labels import Label
from keytrack.domain.pay import Rates
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Forbidden, NotFound, Unavailable
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.money import Admission, Listing
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.budget import lock_project
from keytrack_api.access.callers import SHUT_OUT
from keytrack_api.access.sessions import Session, commit_session
from keytrack_api.access.throttling import ENTRIES
from keytrack_api.common import Ctx, View, example, find
from keytrack_api.projects.schemas import LABELS_EXAMPLE
from keytrack_api.waiting import wait_for

router = APIRouter(prefix="/listings/{listing_id}", tags=["markets"])

ADMISSION_SECONDS = 20

MarketId = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,64}$")]


class Preview(View):
    model_config = example(
        instructions="Box every person.", labels=LABELS_EXAMPLE, rates=Rates(base_cents=50).model_dump()
    )

    instructions: str
    labels: tuple[Label, ...]
    rates: Rates


class Claim(Value):
    model_config = example(worker="A2EXAMPLE", assignment="3EXAMPLE")

    worker: MarketId
    assignment: MarketId


async def _posted(session: AsyncSession, listing_id: str) -> Listing:
    listing = await find(session, Listing, listing_id)
    if listing.state == "posting":
        raise Unavailable("This task is still being set up. Try again in a moment.")
    if not listing.market_id:
        raise NotFound("This task is not on offer.")
    return listing


@router.get("")
async def preview_listing(context: Ctx, listing_id: Id) -> Preview:
    """What a worker may see before they accept the task. No video is shown."""
    async with context.db.read() as session:
        listing = await _posted(session, listing_id)
        project = await find(session, Project, listing.project_id)
    return Preview(instructions=project.instructions, labels=project.labels, rates=listing.terms.rates)


@router.post("/entries", status_code=201, dependencies=ENTRIES)
async def enter(context: Ctx, listing_id: Id, body: Claim) -> Session:
    """Sign in for one assignment, once the market has been asked about it. Safe to repeat."""
    async with context.db.write() as transaction:
        listing = await _posted(transaction, listing_id)
        await lock_project(transaction, listing.project_id)
        await _forget_refused(transaction, listing_id, body.assignment)
        person = {"project_id": listing.project_id, "market": listing.terms.market, "name": body.worker}
        account = (
            await transaction.exec(select(Account).filter_by(**person))
        ).first() or Account.model_validate({"role": "worker", **person})
        if account.blocked:
            raise Forbidden(SHUT_OUT)
        transaction.add(account)
        found = await transaction.exec(
            select(Assignment).where(
                Assignment.listing_id == listing_id, Assignment.assignment == body.assignment
            )
        )
        entry = found.first() or Assignment(
            listing_id=listing_id, account_id=account.id, assignment=body.assignment
        )
        if entry.account_id != account.id:
            raise Forbidden("This assignment is another worker's.")
        transaction.add(entry)
        if await transaction.get(Admission, entry.id) is None:
            transaction.emit(AssignmentClaimed(entry_id=entry.id))
        await transaction.commit()

    async def look(session: AsyncSession) -> Admission | None:
        return await session.get(Admission, entry.id)

    admission = await wait_for(context, entry.id, ADMISSION_SECONDS, look, lambda found: found is not None)
    if admission is None:
        raise Unavailable("The market has not answered yet. Try again in a moment.")
    async with context.db.write() as transaction:
        if not admission.refusal:
            return await commit_session(transaction, account, entry.id)
        await lock_project(transaction, listing.project_id)
        await _forget_refused(transaction, listing_id, body.assignment)
        await transaction.commit()
    raise Forbidden("The market does not confirm this assignment. Open the task from the market again.")


async def _forget_refused(transaction: Transaction, listing_id: str, assignment: str) -> None:
    """A false claim must neither shut out the assignment's true holder nor leave a made-up worker behind."""
    refused = (
        select(Assignment)
        .join(Admission)
        .where(Assignment.listing_id == listing_id, Assignment.assignment == assignment)
        .where(col(Admission.refusal).is_not(None))
    )
    if entry := (await transaction.exec(refused)).first():
        await transaction.exec(delete(Assignment).where(col(Assignment.id) == entry.id))
        unknown = ~exists().where(col(Assignment.account_id) == Account.id)
        await transaction.exec(
            delete(Account).where(col(Account.id) == entry.account_id, ~col(Account.blocked), unknown)
        )
