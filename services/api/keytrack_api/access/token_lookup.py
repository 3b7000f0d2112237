"""Finding the person that a token belongs to. Requests that arrive together share one query."""

from sqlmodel import bindparam, col, select

from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.access import Account, Invitation, Token
from keytrack.workflow.people import IS_SHUT_OUT, Person
from keytrack_api.access.tokens import digest, is_current
from keytrack_api.batches import Batches

_BY_DIGEST = (
    select(Token.digest, Account, Token.note, IS_SHUT_OUT)
    .join(Account, col(Token.account_id) == Account.id)
    .outerjoin(Invitation, col(Invitation.id) == Account.invitation_id)
    .where(col(Token.digest).in_(bindparam("digests", expanding=True)), is_current("session", "api"))
)


def token_lookup(db: Database) -> Batches[str, Person | None]:
    async def together(secrets: list[str]) -> list[Person | None]:
        digests = [digest(secret) for secret in secrets]
        async with db.single_query() as session:
            found = await session.exec(_BY_DIGEST, params={"digests": digests})
            by_digest = {key: _person(account, note, shut_out) for key, account, note, shut_out in found}
        return [by_digest.get(key) for key in digests]

    async def alone(secret: str) -> Person | None:
        return (await together([secret]))[0]

    return Batches(together, alone)


def _person(account: Account, note: str, shut_out: bool) -> Person:
    entry_id = note if account.market else None
    return Person(account.id, account.name, account.role, account.project_id, entry_id, shut_out)
