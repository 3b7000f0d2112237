"""Who is calling. A route's signature says who may."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlmodel import bindparam, col, select

from keytrack.db.tables.access import Account, Invitation, Role, Token
from keytrack.errors import Forbidden, NotSignedIn
from keytrack_api.access.tokens import digest, is_current
from keytrack_api.common import Ctx

SHUT_OUT = "You can no longer work on this project. What you have earned stays owed to you."

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]

# Built once, since every request runs it.
_HOLDER = (
    select(Account, Token.note, col(Invitation.revoked))
    .join(Token, col(Token.account_id) == Account.id)
    .outerjoin(Invitation, col(Invitation.id) == Account.invitation_id)
    .where(Token.digest == bindparam("digest"), is_current("session", "api"))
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


async def _known(context: Ctx, bearer: Bearer) -> Person:
    if bearer is None:
        raise NotSignedIn("Sign in, and send the token as `Authorization: Bearer TOKEN`.")
    async with context.db.glance() as session:
        found = (await session.exec(_HOLDER, params={"digest": digest(bearer.credentials)})).first()
    if found is None:
        raise NotSignedIn("This token is unknown or has expired.")
    account, note, revoked = found
    entry_id = note if account.market else None
    return Person(
        account.id, account.name, account.role, account.project_id, entry_id, account.blocked or bool(revoked)
    )


Known = Annotated[Person, Depends(_known)]


async def _admitted(person: Known) -> Person:
    if person.shut_out:
        raise Forbidden(SHUT_OUT)
    return person


SignedIn = Annotated[Person, Depends(_admitted)]


async def _operator(person: SignedIn) -> Person:
    if person.role != "operator":
        raise Forbidden("Only an operator may do this.")
    return person


async def _member(person: SignedIn) -> Person:
    if person.role not in ("operator", "reviewer"):
        raise Forbidden("Only an operator or a reviewer may do this.")
    return person


async def _is_reviewer(person: SignedIn) -> bool:
    return person.role == "reviewer"


async def _worker(person: SignedIn) -> Person:
    if person.role != "worker":
        raise Forbidden("Only a worker may do this. Operators open a segment instead.")
    return person


Operator = Annotated[Person, Depends(_operator)]
Member = Annotated[Person, Depends(_member)]
Worker = Annotated[Person, Depends(_worker)]
ForReviewer = Annotated[bool, Depends(_is_reviewer)]  # Then leave out money, workers and settings.
OPERATORS_ONLY = [Depends(_operator)]
TEAM_ONLY = [Depends(_member)]
