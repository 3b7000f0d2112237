"""Searching a project's jobs."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement, select, tuple_
from sqlmodel import col

from keytrack.domain.jobs import JobState
from keytrack.domain.tracks import Frame, Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import Project, Video
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, JobKindField, Name, View, example
from keytrack_api.money.payments import Limit
from keytrack_api.money.totals import EARNED_BY_JOB

router = APIRouter(tags=["crowd"], dependencies=OPERATORS_ONLY)

_ORDER = (col(Video.created_at), col(Video.id), col(Segment.number), col(Job.opened_at), col(Job.id))


class JobSearch(Value):
    video_id: Id | None = None
    frame: Frame | None = Field(default=None, description="Jobs whose segment has this frame of its video.")
    worker_id: Id | None = None
    state: JobState | None = None
    market_id: Name | None = Field(default=None, description="The id of a HIT, study or assignment.")
    after: Id | None = Field(default=None, description="The last job of the page before.")
    limit: Limit = 100


class FoundJob(View):
    model_config = example(
        id="4c9a1be07d52f368",
        kind="pool",
        state="accepted",
        video_id="71e0c9d24ab8f356",
        video_name="crossing.mp4",
        segment_id="e84b0d6a17c2f935",
        first_frame=0,
        frames=250,
        worker_id="6d0f3b82c97a41e5",
        worker="Worker 1",
        market_id=None,
        assignment=None,
        seconds=410,
        earned_cents=95,
        reason=None,
        active_at="2027-01-01T09:00:00Z",
    )

    id: str
    kind: JobKindField
    state: JobState
    video_id: str
    video_name: str
    segment_id: str
    first_frame: int
    frames: int
    worker_id: str | None
    worker: str | None
    market_id: str | None = Field(description="Of the HIT or study.")
    assignment: str | None
    seconds: float
    earned_cents: int
    reason: str | None = Field(description="Why it was returned, discarded or sent back.")
    active_at: datetime


def _conditions(search: JobSearch) -> list[ColumnElement[bool]]:
    equal = (
        (Segment.video_id, search.video_id),
        (Job.holder_id, search.worker_id),
        (Job.state, search.state),
    )
    conditions = [col(column) == value for column, value in equal if value is not None]
    if search.frame is not None:
        conditions.append((search.frame - col(Segment.first_frame)).between(0, Segment.frames - 1))
    if search.market_id is not None:
        conditions.append(
            (col(Listing.market_id) == search.market_id) | (col(Assignment.assignment) == search.market_id)
        )
    return conditions


@router.get("/projects/{project_id}/jobs")
async def find_jobs(context: Ctx, project_id: Id, search: Annotated[JobSearch, Query()]) -> list[FoundJob]:
    """Jobs that meet every condition given, in the order of their videos and segments."""
    query = (
        select(
            *map(col, (Job.id, Job.kind, Job.state, Job.segment_id, Job.seconds, Job.reason, Job.active_at)),
            *map(col, (Segment.video_id, Segment.first_frame, Segment.frames)),
            *map(col, (Listing.market_id, Assignment.assignment)),
            col(Video.name).label("video_name"),
            col(Account.id).label("worker_id"),
            col(Account.name).label("worker"),
            EARNED_BY_JOB.label("earned_cents"),
        )
        .join_from(Job, Segment)
        .join_from(Segment, Video)
        .outerjoin_from(Job, Account)
        .outerjoin_from(Job, Assignment)
        .outerjoin_from(Assignment, Listing)
        .where(col(Video.project_id) == project_id, *_conditions(search))
        .order_by(*_ORDER)
    )
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        connection = await session.connection()
        if search.after:
            await get_or_404(session, Job, search.after)
            sort_key = select(*_ORDER).join_from(Job, Segment).join_from(Segment, Video)
            last = (await connection.execute(sort_key.where(col(Job.id) == search.after))).one()
            # The first condition follows from the second, but lets the index begin there.
            query = query.where(col(Video.created_at) >= last[0], tuple_(*_ORDER) > tuple(last))
        rows = await connection.execute(query.limit(search.limit))
        return [FoundJob.model_validate(row) for row in rows]
