"""Deleting media and tokens that nothing needs any more."""

import asyncio
from datetime import timedelta

from sqlmodel import col, delete, select

from keytrack.domain.events import MediaCleanupDue
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.proposals import delete_unused_proposals
from keytrack.infra.db.tables.access import Account, Token
from keytrack.infra.db.tables.imports import Import
from keytrack.infra.db.tables.projects import Example, Video

PAUSE_SECONDS = 3600
STALE = timedelta(days=1)  # No upload or piece of work is silent for so long.


async def schedule_cleanup(context: Context, owner_id: str, prefix: str, key: str) -> None:
    """Call before storing media whose row is written afterwards.

    If it never is, they are deleted in a day.
    """
    async with context.db.write() as transaction:
        transaction.emit(MediaCleanupDue(owner_id=owner_id, prefix=prefix, upload_key=key), after=STALE)
        await transaction.commit()


async def delete_unowned_media(context: Context, event: MediaCleanupDue) -> None:
    """Deletes the event's prefix unless its owner exists.

    Only what an event names is deleted. A sweep would empty a store that was paired with the wrong database.
    """
    async with context.db.read() as session:
        owners = [await session.get(table, event.owner_id) for table in (Video, Example, Import)]
    if not any(owners):
        await context.media.purge(event.prefix, event.upload_key)


async def clean_up(context: Context) -> None:
    """Deletes expired tokens, withdrawn proposals and old scratch files.

    A worker's token stays, since they sign in again with it.
    """
    workers = select(Account.id).where(Account.role == "worker")
    of_no_worker = col(Token.account_id).is_(None) | col(Token.account_id).not_in(workers)
    async with context.db.write() as transaction:
        await transaction.exec(delete(Token).where(col(Token.expires_at) < now(), of_no_worker))
        await delete_unused_proposals(transaction)
        await transaction.commit()
    await asyncio.to_thread(context.media.clear_scratch, STALE.total_seconds())
