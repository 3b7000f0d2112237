"""Telling a market which of its workers are qualified or blocked."""

from functools import partial

from sqlalchemy import case, exists
from sqlmodel import col, select, update

from keytrack.infra.context import Context
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Reputation
from keytrack_turk.market_calls import CallScheduler, Markets
from keytrack_turk.providers.interface import Group


async def grant_groups(context: Context, scheduler: CallScheduler) -> None:
    wanted = case((col(Account.blocked), "blocked"), (col(Reputation.qualified), "qualified"), else_="")
    is_confirmed = exists().where(col(Job.holder_id) == Account.id, col(Job.settled))
    query = (
        select(Account)
        .join(Reputation)
        .where(col(Account.market).is_not(None), wanted != Reputation.granted, is_confirmed)
    )
    async with context.db.read() as session:
        accounts = (await session.exec(query)).all()
    await scheduler.run(
        {f"Granting a group to {account.id}": partial(_grant, context, account) for account in accounts}
    )


async def _grant(context: Context, account: Account, markets: Markets) -> None:
    group: Group = "blocked" if account.blocked else "qualified"
    await (await markets.get(account.market)).grant(str(account.project_id), account.name, group)
    async with context.db.write() as transaction:
        await transaction.exec(
            update(Reputation).where(col(Reputation.account_id) == account.id).values(granted=group)
        )
        await transaction.commit()
