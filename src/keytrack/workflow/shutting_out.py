"""Ending someone's access, and taking back the jobs that they hold."""

from sqlalchemy import ColumnElement
from sqlmodel import col, delete, select, update

from keytrack.domain.events import WorkerBlocked
from keytrack.errors import Conflict, NotFound, NotSignedIn
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Invitation, Token
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.locks import lock_all_projects, lock_project
from keytrack.workflow.people import ON_THE_TEAM, REMOVED, Person
from keytrack.workflow.reputation import clear_flags
from keytrack.workflow.transitions import BLOCKED, return_job


async def block_worker(context: Context, worker_id: str) -> None:
    """Blocks the worker and ends their leases. The turk service then discards their accepted jobs."""
    async with context.db.write() as transaction:
        account = await _locked_worker(transaction, worker_id)
        account.blocked = True
        await _return_jobs_of(transaction, col(Account.id) == worker_id, BLOCKED)
        transaction.emit(WorkerBlocked(account_id=worker_id))
        await transaction.commit()


async def clear_worker(context: Context, worker_id: str) -> None:
    """Lets a flagged worker go on."""
    async with context.db.write() as transaction:
        await _locked_worker(transaction, worker_id)
        await clear_flags(transaction, worker_id)
        await transaction.commit()


async def _locked_worker(transaction: Transaction, worker_id: str) -> Account:
    """The worker's account, with their project locked."""
    account = await get_or_404(transaction, Account, worker_id)
    if account.project_id is None:
        raise NotFound("That is an operator, not a worker.")
    await lock_project(transaction, account.project_id)
    return account


async def revoke_invitation(context: Context, invitation_id: str) -> None:
    """Shuts out everyone who joined by the invitation. Their submissions stay."""
    async with context.db.write() as transaction:
        invitation = await get_or_404(transaction, Invitation, invitation_id)
        await lock_project(transaction, invitation.project_id)
        invitation.revoked = True
        await _return_jobs_of(
            transaction, col(Account.invitation_id) == invitation_id, "The invitation was revoked."
        )
        await transaction.commit()


async def remove_member(context: Context, operator: Person, member_id: str) -> None:
    """Deletes the password and tokens of an operator or a reviewer. Their submissions stay."""
    if member_id == operator.id:
        raise Conflict("You cannot remove yourself. Another operator can.")
    # Both are locked, so that two who remove each other at once cannot leave nobody.
    both = select(Account).where(col(Account.id).in_((member_id, operator.id)), ON_THE_TEAM)
    async with context.db.write() as transaction:
        await lock_all_projects(transaction)  # A member can hold jobs in any of them.
        locked = await transaction.exec(both.order_by(col(Account.id)).with_for_update())
        found = {account.id: account for account in locked}
        if operator.id not in found:
            raise NotSignedIn(REMOVED)
        if member_id not in found:
            raise NotFound(f"Nobody on the team has the id {member_id}.")
        found[member_id].sqlmodel_update({"blocked": True, "login": None, "password_hash": None})
        await transaction.exec(delete(Token).where(col(Token.account_id) == member_id))
        await _return_jobs_of(
            transaction, col(Account.id) == member_id, "Its holder was removed from the team."
        )
        await transaction.commit()


async def _return_jobs_of(transaction: Transaction, holders: ColumnElement[bool], reason: str) -> None:
    """Ends every lease that one of these accounts holds, and frees the segments assigned to them."""
    assigned = col(Job.assignee_id).in_(select(Account.id).where(holders)), col(Job.state) == "open"
    await transaction.exec(update(Job).where(*assigned).values(assignee_id=None))
    in_hand = select(Job).join(Account).where(holders, Job.state == "leased")
    for job in (await transaction.exec(in_hand)).all():
        await return_job(transaction, job, reason)
