"""Setting up, signing in and signing out."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, delete, select

from keytrack.domain.tracks import Value
from keytrack.errors import NotSignedIn
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Role, Token
from keytrack_api.access.callers import Authenticated, Bearer
from keytrack_api.access.links import end_token
from keytrack_api.access.passwords import hash_password, password_matches
from keytrack_api.access.throttling import SIGN_INS
from keytrack_api.access.tokens import consume_token, issue_token
from keytrack_api.common import Ctx, Name, Secret, View, example

router = APIRouter(tags=["access"])


class Setup(Value):
    model_config = example(secret="kt_...", name="admin", password="a long passphrase")

    secret: Secret = Field(description="What follows `setup=` in the link that the server printed.")
    name: Name
    password: str = Field(min_length=8, max_length=200)


class SignIn(Value):
    model_config = example(name="admin", password="a long passphrase")

    name: Name
    password: Secret


class Link(Value):
    model_config = example(secret="kt_...")

    secret: Secret


class Caller(View):
    model_config = example(name="admin", role="operator")

    name: str
    role: Role


class Session(Caller):
    model_config = example(token="kt_...", name="admin", role="operator")

    token: str = Field(description="Lasts 30 days.")


async def commit_session(transaction: Transaction, account: Account, entry_id: str = "") -> Session:
    """Issues a session token for the account, and commits. A market's worker gets one for one assignment."""
    await transaction.flush()
    _, secret = issue_token(transaction, "session", account.id, entry_id)
    await transaction.commit()
    return Session(token=secret, name=account.name, role=account.role)


@router.post("/setup", status_code=201, dependencies=SIGN_INS)
async def set_up(context: Ctx, body: Setup) -> Session:
    """Create an operator. If the name is taken, set that person's password and end their sessions."""
    password_hash = await hash_password(body.password)
    login = body.name.casefold()
    # The operator that `keytrack annotate` made has no name yet, and keeps their work when given one.
    unnamed = (col(Account.role) == "operator") & col(Account.login).is_(None) & ~col(Account.blocked)
    existing = select(Account).where((col(Account.login) == login) | unnamed).order_by(unnamed)
    async with context.db.write() as transaction:
        await consume_token(transaction, body.secret, "setup")
        account = (await transaction.exec(existing)).first() or Account(role="operator", name=body.name)
        account.name, account.login, account.password_hash = body.name, login, password_hash
        transaction.add(account)
        stale = (col(Token.account_id) == account.id) & (col(Token.kind) == "session")
        await transaction.exec(delete(Token).where(stale | (col(Token.kind) == "setup")))
        return await commit_session(transaction, account)


@router.post("/sessions", status_code=201, dependencies=SIGN_INS)
async def sign_in(context: Ctx, body: SignIn) -> Session:
    """Sign in as an operator or a reviewer."""
    async with context.db.read() as session:
        account = (await session.exec(select(Account).where(Account.login == body.name.casefold()))).first()
    if not await password_matches(body.password, account.password_hash if account else None) or not account:
        raise NotSignedIn("Wrong name or password.")
    async with context.db.write() as transaction:
        return await commit_session(transaction, account)


@router.post("/sessions/link", status_code=201, dependencies=SIGN_INS)
async def sign_in_by_link(context: Ctx, body: Link) -> Session:
    """Sign in with the one-time link that `keytrack annotate` printed."""
    async with context.db.write() as transaction:
        token = await consume_token(transaction, body.secret, "link")
        return await commit_session(
            transaction, await get_or_404(transaction, Account, str(token.account_id))
        )


@router.get("/sessions/current")
async def show_caller(account: Authenticated) -> Caller:
    """Whose token this is."""
    return Caller.model_validate(account)


@router.delete("/sessions/current", status_code=204)
async def sign_out(context: Ctx, _: Authenticated, bearer: Bearer) -> None:
    """End the token that makes this call."""
    assert bearer is not None
    await end_token(context, bearer.credentials)
