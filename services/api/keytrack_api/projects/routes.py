"""Creating and changing projects."""

from fastapi import APIRouter
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.crowd import Crowd
from keytrack.domain.pay import Rates
from keytrack.domain.tracks import Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.workflow.locks import lock_project_exclusively
from keytrack.workflow.proposals.requests import apply_source
from keytrack_api.access.callers import OPERATORS_ONLY, TEAM_ONLY, ForReviewer
from keytrack_api.body_limits import MAX_PROJECT_BYTES
from keytrack_api.common import Ctx, picture_url
from keytrack_api.projects.labels import check_labels_in_use, labels_from
from keytrack_api.projects.schemas import NewProject, ProjectChange, ProjectView
from keytrack_api.projects.terms import check_committed_pay, check_terms, drop_terms_of_removed

router = APIRouter(
    prefix="/projects", tags=["projects"], dependencies=TEAM_ONLY, max_body_size=MAX_PROJECT_BYTES
)


@router.post("", status_code=201, dependencies=OPERATORS_ONLY)
async def create_project(context: Ctx, body: NewProject) -> ProjectView:
    """Start a project. A plain label's id is its name in lower case."""
    project = Project(**{**dict(body), "labels": labels_from(body.labels)})
    check_terms(context.settings, project)
    async with context.db.write() as transaction:
        transaction.add(project)
        view = await _view(transaction, project)
        await transaction.commit()
    return view


@router.get("")
async def list_projects(context: Ctx, for_reviewer: ForReviewer = False) -> list[ProjectView]:
    """Every project, oldest first. For a reviewer, `rates` and `crowd` read as if they had never been set."""
    async with context.db.read() as session:
        first = select(Segment.id).join(Video).where(Video.project_id == Project.id, Segment.number == 0)
        query = select(Project, first.order_by(col(Video.created_at)).limit(1).scalar_subquery())
        return [
            (await _view(session, project, for_reviewer)).model_copy(
                update={"picture_url": segment and picture_url(segment)}
            )
            for project, segment in (await session.exec(query.order_by(col(Project.created_at)))).all()
        ]


@router.get("/{project_id}")
async def show_project(context: Ctx, project_id: Id, for_reviewer: ForReviewer = False) -> ProjectView:
    """One project."""
    async with context.db.read() as session:
        return await _view(session, await get_or_404(session, Project, project_id), for_reviewer)


async def _view(session: AsyncSession, project: Project, for_reviewer: bool = False) -> ProjectView:
    if for_reviewer:
        return ProjectView(**dict(project) | {"rates": Rates(), "crowd": Crowd()}, paid=False)
    payment = select(Payment.id).where(Payment.project_id == project.id).limit(1)
    is_set_up = project.rates.pays or project.crowd.budget_cents is not None
    return ProjectView(**dict(project), paid=is_set_up or (await session.exec(payment)).first() is not None)


@router.patch("/{project_id}", dependencies=OPERATORS_ONLY)
async def change_project(context: Ctx, project_id: Id, body: ProjectChange) -> ProjectView:
    """Change a project. Removing a label, attribute or choice that tracks use gets 409.

    A label that is removed takes its rate, its IoU and its classes with it.
    """
    changes = {name: value for name, value in body if value is not None}
    async with context.db.write() as transaction:
        if body.labels is not None:
            await lock_project_exclusively(transaction, project_id)
        project = await get_or_404(transaction, Project, project_id, lock=True)
        if body.labels is not None:
            changes["labels"] = labels_from(body.labels, project.labels)
            await check_labels_in_use(transaction, project, changes["labels"])
            drop_terms_of_removed(project, changes["labels"])
        for name in changes.keys() & {"schedule", "rates", "crowd", "proposing"}:
            changes[name] = getattr(project, name).updated_with(changes[name])
        currency = project.rates.currency
        project.sqlmodel_update(changes)
        check_terms(context.settings, project)
        await check_committed_pay(transaction, project, currency)
        await apply_source(transaction, project)
        view = await _view(transaction, project)
        await transaction.commit()
    return view
