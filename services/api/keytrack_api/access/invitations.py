"""How invited workers come to be: by opening a project's link, or by being named."""

from datetime import datetime
from itertools import chain, count
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import ColumnElement, exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict, Forbidden, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Invitation, Token
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow import shutting_out
from keytrack.workflow.locks import lock_project
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.access.personal_links import LINK_EXAMPLE, PersonalLink, issue_link
from keytrack_api.access.sessions import Session, commit_session
from keytrack_api.access.throttling import JOINS
from keytrack_api.access.tokens import digest, new_secret
from keytrack_api.common import Ctx, Name, Secret, View, example

router = APIRouter(tags=["workers"])

# An invitation closes once one of its workers is blocked, or they could rejoin under another name.
_IS_CLOSED = exists().where(col(Account.invitation_id) == Invitation.id, col(Account.blocked))
_JOINED = select(func.count()).where(Account.invitation_id == Invitation.id).scalar_subquery()

Seats = Annotated[
    int | None, Field(ge=0, le=1_000_000, description="How many it admits in all. Null for any number.")
]

_EXAMPLE = {
    "id": "0b7e55c1d09a4f23",
    "note": "Day shift",
    "revoked": False,
    "closed": False,
    "named": False,
    "seats": 5,
    "joined": 2,
    "created_at": "2027-01-01T09:00:00Z",
}


class NewInvitation(Value):
    model_config = example(note="Day shift", seats=5)

    note: Name = "Workers"
    seats: Seats = None


class InvitationChange(Value):
    model_config = example(seats=8)

    seats: Seats


class InvitationView(View):
    model_config = example(**_EXAMPLE)

    id: str
    note: str
    revoked: bool
    closed: bool = Field(description="One of its workers is blocked, so it admits nobody new.")
    named: bool = Field(description="It is one worker's, who comes in by their personal link.")
    seats: int | None
    joined: int
    created_at: datetime


class IssuedInvitation(InvitationView):
    model_config = example(**_EXAMPLE, secret="kt_...", url="http://127.0.0.1:8000/work#invitation=kt_...")

    secret: str = Field(description="Shown only now.")
    url: str


class Join(Value):
    model_config = example(invitation="kt_...", name="Worker 1")

    invitation: Secret
    name: Name
    previous_token: Secret | None = Field(
        default=None,
        description="A token from this invitation, even an expired one, to stay the same worker.",
    )
    if_name_taken: Literal["number", "refuse"] = Field(
        default="number", description='Whether a second Ann becomes "Ann (2)", or gets 409.'
    )


class Joined(Session):
    model_config = example(token="kt_...", name="Worker 1", role="worker", link=LINK_EXAMPLE)

    link: PersonalLink | None = Field(description="A new worker's own way back in.")


class NewWorker(Value):
    model_config = example(name="Worker 1")

    name: Name


class InvitedWorker(PersonalLink):
    model_config = example(**LINK_EXAMPLE, id="6d0f3b82c97a41e5", name="Worker 1")

    id: str
    name: str


@router.post("/projects/{project_id}/invitations", status_code=201, dependencies=OPERATORS_ONLY)
async def create_invitation(context: Ctx, project_id: Id, body: NewInvitation) -> IssuedInvitation:
    """Make a link that lets workers take this project's jobs."""
    secret = new_secret()
    row = Invitation(project_id=project_id, digest=digest(secret), note=body.note, seats=body.seats)
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id)
        transaction.add(row)
        await transaction.commit()
    url = context.settings.link(f"/work#invitation={secret}")
    return IssuedInvitation(**row.model_dump(), closed=False, joined=0, secret=secret, url=url)


@router.get("/projects/{project_id}/invitations", dependencies=OPERATORS_ONLY)
async def list_invitations(context: Ctx, project_id: Id) -> list[InvitationView]:
    """The project's invitations, oldest first."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return await _views(session, col(Invitation.project_id) == project_id)


async def _views(session: AsyncSession, which: ColumnElement[bool]) -> list[InvitationView]:
    query = select(Invitation, _IS_CLOSED, _JOINED).where(which).order_by(col(Invitation.created_at))
    rows = await session.exec(query.execution_options(populate_existing=True))
    return [InvitationView(**row.model_dump(), closed=closed, joined=joined) for row, closed, joined in rows]


@router.patch("/invitations/{invitation_id}", dependencies=OPERATORS_ONLY)
async def change_invitation(context: Ctx, invitation_id: Id, body: InvitationChange) -> InvitationView:
    """Change its seats. Those who have joined stay, so 0 closes it to newcomers alone."""
    async with context.db.write() as transaction:
        (await get_or_404(transaction, Invitation, invitation_id)).seats = body.seats
        (view,) = await _views(transaction, col(Invitation.id) == invitation_id)
        await transaction.commit()
    return view


@router.delete("/invitations/{invitation_id}", status_code=204, dependencies=OPERATORS_ONLY)
async def revoke_invitation(context: Ctx, invitation_id: Id) -> None:
    """Shut out everyone who joined by this link. Their submissions stay; jobs in hand go back to the pool."""
    await shutting_out.revoke_invitation(context, invitation_id)


@router.post("/projects/{project_id}/workers", status_code=201, dependencies=OPERATORS_ONLY)
async def invite_worker(context: Ctx, project_id: Id, body: NewWorker) -> InvitedWorker:
    """Make one named worker, and their personal link. They can be assigned work before they open it."""
    invitation = Invitation(project_id=project_id, digest=digest(new_secret()), note=body.name, named=True)
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id, lock=True)
        if await _free_name(transaction, project_id, body.name) != body.name:
            raise Conflict(
                f"This project has a worker called {body.name}. Give them a new link, or add to this name."
            )
        transaction.add(invitation)
        await transaction.flush()
        account = await _add_worker(transaction, invitation, body.name)
        link = issue_link(context, transaction, account.id)
        await transaction.commit()
    return InvitedWorker(**dict(link), id=account.id, name=account.name)


@router.post("/workers", status_code=201, dependencies=JOINS)
async def join(context: Ctx, body: Join) -> Joined:
    """Become a worker, or sign in again as one."""
    async with context.db.write() as transaction:
        named = select(Invitation).where(Invitation.digest == digest(body.invitation))
        invitation = (await transaction.exec(named)).first()
        if invitation is None:
            raise NotFound("This invitation is not known. Check that the whole link was copied.")
        await lock_project(transaction, invitation.project_id)
        (view,) = await _views(transaction, col(Invitation.id) == invitation.id)
        if view.revoked:
            raise Forbidden("This invitation has been withdrawn.")
        known = await transaction.exec(
            select(Account)
            .join(Token, col(Token.account_id) == Account.id)
            .where(Token.digest == digest(body.previous_token or ""), Account.invitation_id == invitation.id)
        )
        account, link = known.first(), None
        if account is None:
            name = await _free_name(transaction, invitation.project_id, body.name)
            _require_room(view, body, name)
            account = await _add_worker(transaction, invitation, name)
            link = issue_link(context, transaction, account.id)
        return Joined(**dict(await commit_session(transaction, account)), link=link)


def _require_room(invitation: InvitationView, newcomer: Join, free_name: str) -> None:
    if free_name != newcomer.name and newcomer.if_name_taken == "refuse":
        raise Conflict(
            f"Someone called {newcomer.name} has joined already. If that is you, open your personal link, or "
            "ask whoever invited you for a new one. If not, add to your name."
        )
    if invitation.closed:
        raise Forbidden("This invitation admits nobody new. Ask whoever sent it for another.")
    if invitation.seats is not None and invitation.joined >= invitation.seats:
        raise Forbidden("Every seat of this invitation is taken. Ask whoever sent it for another.")


async def _free_name(session: AsyncSession, project_id: str, name: str) -> str:
    """The name, with a number after it if a worker has it in any case. Hold the project's lock."""
    names = await session.exec(select(Account.name).where(Account.project_id == project_id))
    taken = {each.casefold() for each in names}
    candidates = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in candidates if each.casefold() not in taken)


async def _add_worker(transaction: Transaction, invitation: Invitation, name: str) -> Account:
    account = Account(role="worker", name=name, project_id=invitation.project_id, invitation_id=invitation.id)
    transaction.add(account)
    await transaction.flush()
    return account
