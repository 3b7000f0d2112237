"""The route that publishes, pauses and withdraws a project or a video."""

from fastapi import APIRouter
from pydantic import Field

from keytrack.domain.tracks import Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.budget import read_budget
from keytrack.workflow.publishing import PublishAction, change_offers, check_may_publish, offers_more
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, example
from keytrack_api.crowd.status import CrowdStatus, crowd_status

router = APIRouter(tags=["crowd"], dependencies=OPERATORS_ONLY)


class Publication(Value):
    model_config = example(action="pilot", segments=20)

    action: PublishAction = Field(
        description="A pause remembers what was published. Work in hand can always be finished."
    )
    video_id: Id | None = Field(
        default=None, description="By default, all the videos that the project has now."
    )
    segments: int = Field(default=20, ge=1, le=1000, description="How many a pilot draws at random.")
    without_gold: bool = Field(
        default=False, description="Let workers in untested while there is no gold segment."
    )


@router.post("/projects/{project_id}/publication")
async def change_publication(context: Ctx, project_id: Id, body: Publication) -> CrowdStatus:
    """Publish, pause, resume or withdraw a project or one video, or publish a random pilot."""
    async with context.db.write() as transaction:
        project = await get_or_404(transaction, Project, project_id, lock=True)
        await change_offers(
            transaction, project, body.action, body.video_id, body.segments, body.without_gold
        )
        budget = await read_budget(transaction, project)
        status = await crowd_status(transaction, project, budget, context.settings)
        if offers_more(body.action):
            # Resuming publishes nothing new, and the budget stops the work by itself.
            jobs = 0 if body.action == "resume" else status.on_offer
            await check_may_publish(transaction, project, budget, jobs)
        await transaction.commit()
    return status
