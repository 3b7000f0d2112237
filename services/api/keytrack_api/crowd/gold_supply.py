"""Telling the operator when gold runs low."""

from sqlalchemy import func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import GOLD_KINDS
from keytrack.domain.verdict import STRIKES
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.gold import fit_gold, gold_ids


async def gold_warning(session: AsyncSession, project: Project) -> str | None:
    """Gold is low once someone has too few new segments left to be flagged by, a newcomer included."""
    marked = await gold_ids(session, project)
    if not (marked and project.crowd.recheck_share):
        return None
    had = (
        select(func.count(col(Job.segment_id).distinct()).label("had"))
        .join(Account, col(Account.id) == Job.holder_id)
        .where(col(Job.segment_id).in_(marked), col(Job.kind).in_(GOLD_KINDS), ~col(Account.blocked))
        .group_by(col(Job.holder_id))
    )
    left = -max([1, *await session.exec(had)])
    async for _ in fit_gold(session, project, marked):
        left += 1
        if left >= STRIKES:
            return None
    new = ("no unseen segment", "only one unseen segment", "only two unseen segments")[max(left, 0)]
    return f"Gold is running low: some workers have {new} left for rechecks. Mark more."
