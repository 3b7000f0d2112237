"""The person behind a request, and whether they may still work."""

from dataclasses import dataclass

from sqlmodel import col, select

from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account, Invitation, Role

SHUT_OUT = "You can no longer work on this project."
REMOVED = "You have been removed from the team."
ON_THE_TEAM = col(Account.role).in_(("operator", "reviewer")) & ~col(Account.blocked)
# For a query on Account with an outer join to Invitation.
IS_SHUT_OUT = col(Account.blocked) | col(Invitation.revoked).is_(True)


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    role: Role
    project_id: str | None
    # The id of a market worker's assignment. Their own id is only claimed, so a token reaches just that one.
    entry_id: str | None
    shut_out: bool


async def is_shut_out(transaction: Transaction, account_id: str | None) -> bool:
    """Whether the account is blocked, or its invitation revoked.

    Ask under the project's lock before giving out a job, or it may go to someone who cannot do it.
    """
    query = select(Account.id).outerjoin(Invitation).where(Account.id == account_id, IS_SHUT_OUT)
    return (await transaction.exec(query)).first() is not None
