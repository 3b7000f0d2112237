"""Whose token this is. Every request asks, so those that arrive together share a query."""

from dataclasses import dataclass

from sqlmodel import bindparam, col, select

from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.access import Account, Invitation, Role, Token
from keytrack_api.access.tokens import digest, is_current
from keytrack_api.batches import Batches

_HOLDERS = (
    select(Token.digest, Account, Token.note, col(Invitation.revoked))
    .join(Account, col(Token.account_id) == Account.id)
    .outerjoin(Invitation, col(Invitation.id) == Account.invitation_id)
    .where(col(Token.digest).in_(bindparam("digests", expanding=True)), is_current("session", "api"))
)


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    role: Role
    project_id: str | None
    # A market's worker id is only claimed, not proved, so their token reaches the one slot that it came with.
    entry_id: str | None
    shut_out: bool


def people(db: Database) -> Batches[str, Person | None]:
    async def holders(secrets: list[str]) -> list[Person | None]:
        digests = [digest(secret) for secret in secrets]
        async with db.single_query() as session:
            found = await session.exec(_HOLDERS, params={"digests": digests})
            by_digest = {key: _person(account, note, revoked) for key, account, note, revoked in found}
        return [by_digest.get(key) for key in digests]

    async def holder(secret: str) -> Person | None:
        return (await holders([secret]))[0]

    return Batches(holders, holder)


def _person(account: Account, note: str, revoked: bool | None) -> Person:
    entry_id, shut_out = note if account.market else None, account.blocked or bool(revoked)
    return Person(account.id, account.name, account.role, account.project_id, entry_id, shut_out)
