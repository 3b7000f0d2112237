"""Telling the trackers that run detectors that a project has changed."""

from datetime import timedelta

from sqlalchemy import ColumnElement, exists
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import LearningDue, ProposalsDue
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.proposals import ModelRunner

SILENCE = timedelta(seconds=45)  # After it, a runner is taken to be dead, and its work is free.


def is_alive() -> ColumnElement[bool]:
    """A condition on ModelRunner."""
    return col(ModelRunner.seen_at) > now() - SILENCE


async def can_run_detectors(session: AsyncSession) -> bool:
    return (await session.exec(select(exists().where(is_alive())))).one()


async def wake_detectors(transaction: Transaction, project_id: str | None = None) -> None:
    """For one project, or for all. With no runner it does nothing, since one that starts wakes them all."""
    projects = select(Project.id, col(Project.proposing)).where(exists().where(is_alive()))
    for found, proposing in await transaction.exec(
        projects.where(Project.id == project_id) if project_id else projects
    ):
        if proposing.source != "off":
            transaction.emit(LearningDue(project_id=found))
            transaction.emit(ProposalsDue(project_id=found))
