"""Routes that assign segments to a person, and list who has what."""

from typing import Self

from fastapi import APIRouter
from pydantic import Field, model_validator
from sqlalchemy import ColumnElement, func, select
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import Id, Value
from keytrack.errors import NotFound
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Invitation, Role
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.workflow import assigning
from keytrack.workflow.locks import lock_project
from keytrack.workflow.offers import IS_AVAILABLE
from keytrack.workflow.people import IS_SHUT_OUT, ON_THE_TEAM
from keytrack_api.access.callers import OPERATORS_ONLY, Member
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["people"])


class PersonView(View):
    model_config = example(id="6d0f3b82c97a41e5", name="Worker 1", role="worker")

    id: str
    name: str
    role: Role


class Assign(Value):
    """It is about the unfinished segments that meet every condition given."""

    model_config = example(person_id="6d0f3b82c97a41e5", video_id="71e0c9d24ab8f356")

    person_id: Id | None = Field(description="Who gets them. Null frees them for anyone.")
    video_id: Id | None = None
    segment_ids: tuple[Id, ...] | None = Field(default=None, min_length=1, max_length=1000, fail_fast=True)
    from_person_id: Id | None = Field(
        default=None, description="Those that this person is assigned or holds."
    )

    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if not (self.video_id or self.segment_ids or self.from_person_id):
            raise ValueError("give video_id, segment_ids or from_person_id")
        return self


class Assigned(View):
    model_config = example(segments=12, moved_jobs=1, unpublished=0)

    segments: int = Field(description="Finished and excluded ones are passed over.")
    moved_jobs: int = Field(description="Taken out of other people's hands, with their saved tracks.")
    unpublished: int = Field(description="Of the segments, those that a worker gets only once you publish.")


class AssignedWork(View):
    """One person's unfinished segments in one video."""

    model_config = example(
        person_id="6d0f3b82c97a41e5",
        name="Worker 1",
        role="worker",
        video_id="71e0c9d24ab8f356",
        video_name="crossing.mp4",
        segments=12,
        unpublished=0,
        next_segment_id="e84b0d6a17c2f935",
    )

    person_id: str
    name: str
    role: Role
    video_id: str
    video_name: str
    segments: int
    unpublished: int = Field(description="Always 0 for a team member, who needs no publishing.")
    next_segment_id: str


@router.get("/projects/{project_id}/people", dependencies=OPERATORS_ONLY)
async def list_people(context: Ctx, project_id: Id) -> list[PersonView]:
    """Who can be assigned work, by name: the team, and invited workers who are not shut out."""
    invited = (col(Invitation.project_id) == project_id) & ~IS_SHUT_OUT
    query = select(*map(col, (Account.id, Account.name, Account.role))).outerjoin_from(Account, Invitation)
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        rows = await (await session.connection()).execute(query.where(invited | ON_THE_TEAM))
    return sorted(map(PersonView.model_validate, rows), key=lambda person: person.name.casefold())


@router.post("/projects/{project_id}/assigned", dependencies=OPERATORS_ONLY)
async def assign(context: Ctx, project_id: Id, body: Assign) -> Assigned:
    """Set segments aside for one person, or move them. Saved tracks go along. Safe to repeat."""
    which: list[ColumnElement[bool]] = []
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id)
        await lock_project(transaction, project_id)
        if body.video_id:
            if (await get_or_404(transaction, Video, body.video_id)).project_id != project_id:
                raise NotFound(f"This project has no video with the id {body.video_id}.")
            await assigning.require_cut(transaction, body.video_id)
            which.append(col(Segment.video_id) == body.video_id)
        if body.segment_ids:
            await _require_segments(transaction, project_id, body.segment_ids)
            which.append(col(Segment.id).in_(body.segment_ids))
        if body.from_person_id:
            await get_or_404(transaction, Account, body.from_person_id)
            which.append(func.coalesce(Job.assignee_id, Job.holder_id) == body.from_person_id)
        assigned = await assigning.assign(transaction, project_id, body.person_id, *which)
        await transaction.commit()
    return Assigned.model_validate(assigned)


async def _require_segments(session: AsyncSession, project_id: str, ids: tuple[str, ...]) -> None:
    known = select(col(Segment.id)).join(Video).where(col(Video.project_id) == project_id)
    found = await (await session.connection()).scalars(known.where(col(Segment.id).in_(ids)))
    if unknown := set(ids) - set(found):
        raise NotFound(f"This project has no segment with the id {min(unknown)}.")


@router.get("/projects/{project_id}/assigned", dependencies=OPERATORS_ONLY)
async def list_assigned(context: Ctx, project_id: Id) -> list[AssignedWork]:
    """What each person has still to do, by name and video."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return await _assigned_work(session, col(Job.project_id) == project_id)


@router.get("/assigned")
async def list_own_assigned(context: Ctx, member: Member) -> list[AssignedWork]:
    """What you have still to do, in every project. A worker gets no such list, as it would give gold away."""
    async with context.db.read() as session:
        return await _assigned_work(session, col(Job.assignee_id) == member.id)


async def _assigned_work(session: AsyncSession, which: ColumnElement[bool]) -> list[AssignedWork]:
    groups = (
        select(
            col(Account.id).label("person_id"),
            col(Account.name),
            col(Account.role),
            col(Video.id).label("video_id"),
            col(Video.name).label("video_name"),
            col(Video.created_at),
            func.count().label("segments"),
            func.count().filter(col(Account.role) == "worker", ~IS_AVAILABLE).label("unpublished"),
            func.min(Segment.number).label("number"),
        )
        .join_from(Job, Account, col(Account.id) == Job.assignee_id)
        .join_from(Job, Segment)
        .join_from(Segment, Video)
        .where(which, assigning.IS_TO_DO)
        .group_by(col(Account.id), col(Video.id))
        .subquery()
    )
    query = (
        select(groups, col(Segment.id).label("next_segment_id"))
        .where(col(Segment.video_id) == groups.c.video_id, col(Segment.number) == groups.c.number)
        .order_by(groups.c.name, groups.c.person_id, groups.c.created_at)
    )
    return [AssignedWork.model_validate(row) for row in await (await session.connection()).execute(query)]
