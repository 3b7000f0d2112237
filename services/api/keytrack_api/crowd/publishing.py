"""Putting segments on offer to workers, and taking them off."""

import random
from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import ColumnElement
from sqlmodel import col, delete, select, update

from keytrack.domain.pay import whole_units
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.crowd import PilotSegment
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.workflow.budget import Budget, read_budget
from keytrack.workflow.offers import EXCLUDED, PUBLISHED
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, example, find
from keytrack_api.crowd.status import CrowdStatus, crowd_status

router = APIRouter(tags=["crowd"], dependencies=OPERATORS_ONLY)


class Publication(Value):
    model_config = example(action="pilot", segments=20)

    action: Literal["publish", "pilot", "pause", "resume", "withdraw"] = Field(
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
    videos = col(Video.project_id) == project_id
    async with context.db.write() as transaction:
        project = await find(transaction, Project, project_id, lock=True)
        if body.video_id:
            if (await find(transaction, Video, body.video_id)).project_id != project_id:
                raise NotFound("That video belongs to another project.")
            videos &= col(Video.id) == body.video_id
        await transaction.exec(update(Video).where(videos).values(paused=body.action == "pause"))
        if body.action in ("publish", "withdraw"):
            await transaction.exec(update(Video).where(videos).values(published=body.action == "publish"))
            segments = select(Segment.id).join(Video).where(videos)
            await transaction.exec(delete(PilotSegment).where(col(PilotSegment.segment_id).in_(segments)))
        elif body.action == "pilot":
            await _draw_pilot(transaction, videos, body.segments)
        offers_more = body.action not in ("pause", "withdraw")
        project.without_gold |= offers_more and body.without_gold
        budget = await read_budget(transaction, project)
        status = await crowd_status(transaction, project, budget)
        if offers_more:
            _check_gold(project, status)
            _check_budget(project, budget, status.on_offer)
        await transaction.commit()
    return status


async def _draw_pilot(transaction: Transaction, videos: ColumnElement[bool], count: int) -> None:
    unpublished = (
        select(Segment.id).join(Video).join(Job).where(videos, Job.state == "open", ~PUBLISHED, ~EXCLUDED)
    )
    segments = (await transaction.exec(unpublished)).all()
    if not segments:
        raise Conflict("There is no unpublished, unfinished segment to draw a pilot from.")
    transaction.add_all(
        PilotSegment(segment_id=drawn) for drawn in random.sample(segments, min(count, len(segments)))
    )


def _check_gold(project: Project, status: CrowdStatus) -> None:
    if not (project.without_gold or status.gold_segments):
        raise Conflict(
            "This project has no gold segment to test workers with. Make one, or publish without gold."
        )


def _check_budget(project: Project, budget: Budget, jobs: int) -> None:
    if not project.rates.pays:
        return
    if project.crowd.budget_cents is None:
        raise Conflict("Set a budget before you publish paid work.")
    terms = project.crowd.terms(project.rates, on_market=True)
    left = budget.free + budget.listed
    needed = terms.reserve + (jobs - 1) * terms.least_cost
    if jobs and needed > left:
        raise Conflict(
            f"Offering {jobs} segments needs at least {whole_units(needed)} {terms.rates.currency}, and the "
            f"budget has {whole_units(int(max(left, 0)))} left. Raise it, or publish less."
        )
