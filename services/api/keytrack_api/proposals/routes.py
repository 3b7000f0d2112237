"""Following, renewing and withdrawing a project's proposals. The project's `proposing` picks their source."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from keytrack.domain.tracks import Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.proposals.requests import learn_again, propose_again, withdraw_from_videos
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, example
from keytrack_api.proposals.views import ProposalsView, proposals_view

router = APIRouter(prefix="/projects/{project_id}/proposals", tags=["proposals"], dependencies=OPERATORS_ONLY)


class ProposalsRequest(Value):
    model_config = example(action="again")

    action: Literal["again", "learn", "withdraw"] = Field(
        description="`again` proposes anew where nobody has begun, and retries a detector that failed. "
        "`learn` learns a new detector now. `withdraw` takes all proposals away until the next `again`."
    )
    video_id: Id | None = Field(default=None, description="By default, every video that the project has now.")


@router.get("")
async def show_proposals(context: Ctx, project_id: Id) -> ProposalsView:
    """How many segments have proposed tracks, what is running, and each detector's score."""
    async with context.db.read() as session:
        return await proposals_view(session, await get_or_404(session, Project, project_id))


@router.post("")
async def change_proposals(context: Ctx, project_id: Id, body: ProposalsRequest) -> ProposalsView:
    """Propose or learn again, or withdraw. Jobs that have begun keep their tracks."""
    async with context.db.write() as transaction:
        project = await get_or_404(transaction, Project, project_id, lock=True)
        if body.action == "learn":
            await learn_again(transaction, project)
        elif body.action == "again":
            await propose_again(transaction, project, body.video_id)
        else:
            await withdraw_from_videos(transaction, project, body.video_id)
        await transaction.commit()
    return await show_proposals(context, project_id)
