"""Locks on a project's row. A transaction takes them before any other lock."""

from sqlmodel import col, select

from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project


async def lock_project(transaction: Transaction, project_id: str) -> Project:
    """Locks the project and reloads it. This orders leasing, settling and spending, and holds up no save."""
    return await transaction.get_one(
        Project, project_id, with_for_update={"key_share": True}, populate_existing=True
    )


async def lock_project_of(transaction: Transaction, job_id: str) -> None:
    if project_id := (await transaction.exec(select(Job.project_id).where(Job.id == job_id))).first():
        await lock_project(transaction, project_id)


async def lock_all_projects(transaction: Transaction) -> None:
    """Takes `lock_project`'s lock on every project, in the order of their ids."""
    await transaction.exec(select(Project.id).order_by(col(Project.id)).with_for_update(key_share=True))


async def lock_project_exclusively(transaction: Transaction, project_id: str) -> None:
    """Waits for the saves and new jobs that are under way, and holds off others until the commit.

    A save takes a shared lock on its project, and so does adding a job, through its foreign key.
    """
    await transaction.exec(select(Project.id).where(Project.id == project_id).with_for_update())
