"""Who is calling. A route's signature says who may."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlmodel import col, select

from keytrack.db.tables.access import Account, Invitation, Token
from keytrack.errors import Forbidden, NotSignedIn
from keytrack_api.access.tokens import is_valid
from keytrack_api.common import Ctx

REVOKED = "Your invitation has been withdrawn."

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _anyone(context: Ctx, bearer: Bearer) -> Account:
    if bearer is None:
        raise NotSignedIn("Sign in, and send the token as `Authorization: Bearer TOKEN`.")
    query = (
        select(Account, col(Invitation.revoked))
        .join(Token, col(Token.account_id) == Account.id)
        .outerjoin(Invitation, col(Invitation.id) == Account.invitation_id)
        .where(is_valid(bearer.credentials, "session", "api"))
    )
    async with context.db.read() as session:
        found = (await session.exec(query)).first()
    if found is None:
        raise NotSignedIn("This token is unknown or has expired.")
    account, revoked = found
    if revoked:
        raise Forbidden(REVOKED)
    return account


SignedIn = Annotated[Account, Depends(_anyone)]


async def _operator(account: SignedIn) -> Account:
    if account.role != "operator":
        raise Forbidden("Only an operator may do this.")
    return account


async def _worker(account: SignedIn) -> Account:
    if account.role != "worker":
        raise Forbidden("Only an invited worker may do this. Operators open a segment instead.")
    return account


Operator = Annotated[Account, Depends(_operator)]
Worker = Annotated[Account, Depends(_worker)]
OPERATORS_ONLY = [Depends(_operator)]
