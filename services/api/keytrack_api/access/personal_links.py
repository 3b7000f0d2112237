"""An invited worker's own link, which signs them in on any computer. They have one at a time."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, delete, select

from keytrack.domain.tracks import Id
from keytrack.errors import Conflict, NotFound, NotSignedIn
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Token
from keytrack.workflow.locks import lock_project
from keytrack_api.access.callers import OPERATORS_ONLY, Bearer, Worker
from keytrack_api.access.sessions import Link, Session, commit_session
from keytrack_api.access.throttling import JOINS
from keytrack_api.access.tokens import is_valid, issue_token
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["workers"])

LINK_EXAMPLE = {"secret": "kt_...", "url": "http://127.0.0.1:8000/work#worker=kt_..."}
ENDED = "This personal link has been replaced or ended. Ask whoever invited you for a new one."


class PersonalLink(View):
    model_config = example(**LINK_EXAMPLE)

    secret: str = Field(description="Shown only now. Whoever has it can work as this person.")
    url: str


def issue_link(context: Context, transaction: Transaction, worker_id: str) -> PersonalLink:
    _, secret = issue_token(transaction, "personal", worker_id)
    return PersonalLink(secret=secret, url=context.settings.link(f"/work#worker={secret}"))


async def _lock_invited_worker(transaction: Transaction, worker_id: str) -> Account:
    """Locks their project, so that nobody signs in by a link while it is being ended."""
    account = await get_or_404(transaction, Account, worker_id)
    if account.project_id is None:
        raise NotFound("That is a team member, who signs in with a password.")
    if account.market:
        raise Conflict("A market's worker comes in through the market, and has no personal link.")
    await lock_project(transaction, account.project_id)
    return account


async def _require_token(transaction: Transaction, secret: str) -> Token:
    token = (await transaction.exec(select(Token).where(is_valid(secret, "personal")))).first()
    if token is None:
        raise NotSignedIn(ENDED)
    return token


async def _end_tokens(transaction: Transaction, worker_id: str) -> None:
    await _lock_invited_worker(transaction, worker_id)
    await transaction.exec(delete(Token).where(col(Token.account_id) == worker_id))


@router.post("/sessions/personal", status_code=201, dependencies=JOINS)
async def sign_in_worker(context: Ctx, body: Link) -> Session:
    """Sign in with what follows `worker=` in a personal link. It can be used any number of times."""
    async with context.db.write() as transaction:
        token = await _require_token(transaction, body.secret)
        account = await _lock_invited_worker(transaction, str(token.account_id))
        await _require_token(transaction, body.secret)
        return await commit_session(transaction, account)


@router.post("/work/link", status_code=201)
async def replace_own_link(context: Ctx, worker: Worker, bearer: Bearer) -> PersonalLink:
    """Make yourself a new personal link. The old one stops working, and you stay signed in."""
    assert bearer is not None
    async with context.db.write() as transaction:
        await _lock_invited_worker(transaction, worker.id)
        if not (
            await transaction.exec(select(Token.id).where(is_valid(bearer.credentials, "session")))
        ).first():
            raise NotSignedIn(ENDED)
        old = col(Token.account_id) == worker.id, col(Token.kind) == "personal"
        await transaction.exec(delete(Token).where(*old))
        link = issue_link(context, transaction, worker.id)
        await transaction.commit()
    return link


@router.post("/workers/{worker_id}/link", status_code=201, dependencies=OPERATORS_ONLY)
async def reissue_link(context: Ctx, worker_id: Id) -> PersonalLink:
    """Make a worker a new personal link. The old one stops working, and they are signed out everywhere."""
    async with context.db.write() as transaction:
        await _end_tokens(transaction, worker_id)
        link = issue_link(context, transaction, worker_id)
        await transaction.commit()
    return link


@router.delete("/workers/{worker_id}/link", status_code=204, dependencies=OPERATORS_ONLY)
async def end_link(context: Ctx, worker_id: Id) -> None:
    """End a worker's link and sign them out everywhere. Their work stays, and a new link lets them go on."""
    async with context.db.write() as transaction:
        await _end_tokens(transaction, worker_id)
        await transaction.commit()
