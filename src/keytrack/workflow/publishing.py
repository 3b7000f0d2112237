"""Putting segments on offer to workers, and taking them off. Callers hold the project's lock."""

import random
from typing import Literal

from sqlalchemy import ColumnElement
from sqlmodel import col, delete, select, update

from keytrack.domain.currencies import format_amount
from keytrack.errors import Conflict, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.crowd import PilotSegment
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.workflow.budget import Budget, cost_of_a_job
from keytrack.workflow.gold import find_test
from keytrack.workflow.offers import EXCLUDED, PUBLISHED

PublishAction = Literal["publish", "pilot", "pause", "resume", "withdraw"]


def offers_more(action: PublishAction) -> bool:
    return action not in ("pause", "withdraw")


async def change_offers(
    transaction: Transaction,
    project: Project,
    action: PublishAction,
    video_id: str | None,
    pilot_size: int,
    without_gold: bool,
) -> None:
    """Applies the action to one video, or to all of the project's."""
    videos = col(Video.project_id) == project.id
    if video_id:
        if (await get_or_404(transaction, Video, video_id)).project_id != project.id:
            raise NotFound("That video belongs to another project.")
        videos &= col(Video.id) == video_id
    switched = videos
    if action == "pilot":  # It resumes nothing that was published.
        switched &= ~col(Video.published) & col(Video.id).not_in(select(Segment.video_id).join(PilotSegment))
    await transaction.exec(update(Video).where(switched).values(paused=action == "pause"))
    if action in ("publish", "withdraw"):
        await transaction.exec(update(Video).where(videos).values(published=action == "publish"))
        segments = select(Segment.id).join(Video).where(videos)
        await transaction.exec(delete(PilotSegment).where(col(PilotSegment.segment_id).in_(segments)))
    elif action == "pilot":
        await _draw_pilot(transaction, videos, pilot_size)
    project.without_gold |= offers_more(action) and without_gold


async def _draw_pilot(transaction: Transaction, videos: ColumnElement[bool], count: int) -> None:
    unpublished = (
        select(Segment.id).join(Video).join(Job).where(videos, Job.state == "open", ~PUBLISHED, ~EXCLUDED)
    )
    segments = (await transaction.exec(unpublished.where(~col(Video.paused)))).all()
    if not segments:
        raise Conflict(
            "There is no unpublished, unfinished segment to draw a pilot from, outside paused videos."
        )
    transaction.add_all(
        PilotSegment(segment_id=drawn) for drawn in random.sample(segments, min(count, len(segments)))
    )


async def check_may_publish(transaction: Transaction, project: Project, budget: Budget, jobs: int) -> None:
    """Raises `Conflict` if new workers could not be tested, or the budget cannot pay for this many jobs."""
    if not (project.without_gold or await find_test(transaction, project)):
        raise Conflict(
            "This project has no gold segment to test workers with. Make one, or publish without gold."
        )
    if not project.rates.pays:
        return
    if project.crowd.budget_cents is None:
        raise Conflict("Set a budget before you publish paid work.")
    terms = project.crowd.terms(project.rates, on_market=True)
    left = budget.unspent
    needed = await cost_of_a_job(transaction, project.id, terms) + (jobs - 1) * terms.least_cost
    if jobs and needed > left:
        currency = terms.rates.currency
        raise Conflict(
            f"Offering {jobs} segments needs at least {format_amount(needed, currency)} {currency}, "
            f"and the budget has {format_amount(int(max(left, 0)), currency)} left. "
            "Raise it, or publish less."
        )
