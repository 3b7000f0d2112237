"""How a market's workers sign in. The market's page has the listing's id, so these routes need no token."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.labels import Label
from keytrack.domain.pay import Rates
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Forbidden, Unavailable
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.money import Admission
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.leasing.claims import claim_assignment, drop_refused_claim, posted_listing
from keytrack_api.access.sessions import Session, commit_session
from keytrack_api.access.throttling import CLAIMS
from keytrack_api.common import Ctx, View, example
from keytrack_api.long_polling import wait_for
from keytrack_api.projects.schemas import LABELS_EXAMPLE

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


@router.get("")
async def preview_listing(context: Ctx, listing_id: Id) -> Preview:
    """What a worker may see before they accept the task. No video is shown."""
    async with context.db.read() as session:
        listing = await posted_listing(session, listing_id)
        project = await get_or_404(session, Project, listing.project_id)
    return Preview(instructions=project.instructions, labels=project.labels, rates=listing.terms.rates)


@router.post("/entries", status_code=201, dependencies=CLAIMS)
async def enter(context: Ctx, listing_id: Id, body: Claim) -> Session:
    """Sign in for one assignment, once the market has been asked about it. Safe to repeat."""
    listing, account, assignment = await claim_assignment(context, listing_id, body.worker, body.assignment)

    async def read(session: AsyncSession) -> Admission | None:
        return await session.get(Admission, assignment.id)

    admission = await wait_for(
        context, assignment.id, ADMISSION_SECONDS, read, lambda found: found is not None
    )
    if admission is None:
        raise Unavailable("The market has not answered yet. Try again in a moment.")
    if admission.refusal:
        await drop_refused_claim(context, listing, body.assignment)
        raise Forbidden("The market does not confirm this assignment. Open the task from the market again.")
    async with context.db.write() as transaction:
        return await commit_session(transaction, account, assignment.id)
