"""Invitation links. Everyone who opens one becomes a worker of their own on its project."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import exists
from sqlmodel import col, select

from keytrack.domain.tracks import Id, Value
from keytrack.errors import Forbidden, NotFound
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Invitation, Token
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow import shutting_out
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.access.sessions import Session, commit_session
from keytrack_api.access.throttling import JOINS
from keytrack_api.access.tokens import digest, new_secret
from keytrack_api.common import Ctx, Name, Secret, View, example

router = APIRouter(tags=["workers"])

# An invitation closes once one of its workers is blocked, or they could rejoin under another name.
_IS_CLOSED = exists().where(col(Account.invitation_id) == Invitation.id, col(Account.blocked))

_EXAMPLE = {
    "id": "0b7e55c1d09a4f23",
    "note": "Day shift",
    "revoked": False,
    "closed": False,
    "created_at": "2027-01-01T09:00:00Z",
}


class NewInvitation(Value):
    model_config = example(note="Day shift")

    note: Name = "Workers"


class InvitationView(View):
    model_config = example(**_EXAMPLE)

    id: str
    note: str
    revoked: bool
    closed: bool = Field(description="One of its workers is blocked, so it admits nobody new.")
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


@router.post("/projects/{project_id}/invitations", status_code=201, dependencies=OPERATORS_ONLY)
async def create_invitation(context: Ctx, project_id: Id, body: NewInvitation) -> IssuedInvitation:
    """Make a link that lets workers take this project's jobs."""
    secret = new_secret()
    row = Invitation(project_id=project_id, digest=digest(secret), note=body.note)
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id)
        transaction.add(row)
        await transaction.commit()
    url = context.settings.link(f"/work#invitation={secret}")
    return IssuedInvitation(**row.model_dump(), closed=False, secret=secret, url=url)


@router.get("/projects/{project_id}/invitations", dependencies=OPERATORS_ONLY)
async def list_invitations(context: Ctx, project_id: Id) -> list[InvitationView]:
    """The project's invitations, oldest first."""
    query = select(Invitation, _IS_CLOSED).where(Invitation.project_id == project_id)
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        rows = await session.exec(query.order_by(col(Invitation.created_at)))
        return [InvitationView(**row.model_dump(), closed=closed) for row, closed in rows]


@router.delete("/invitations/{invitation_id}", status_code=204, dependencies=OPERATORS_ONLY)
async def revoke_invitation(context: Ctx, invitation_id: Id) -> None:
    """Shut out everyone who joined by this link. Their submissions stay; jobs in hand go back to the pool."""
    await shutting_out.revoke_invitation(context, invitation_id)


@router.post("/workers", status_code=201, dependencies=JOINS)
async def join(context: Ctx, body: Join) -> Session:
    """Become a worker, or sign in again as one."""
    async with context.db.write() as transaction:
        named = select(Invitation, _IS_CLOSED).where(Invitation.digest == digest(body.invitation))
        invitation, closed = (await transaction.exec(named)).first() or (None, False)
        if invitation is None:
            raise NotFound("This invitation is not known. Check that the whole link was copied.")
        if invitation.revoked:
            raise Forbidden("This invitation has been withdrawn.")
        known = await transaction.exec(
            select(Account)
            .join(Token, col(Token.account_id) == Account.id)
            .where(Token.digest == digest(body.previous_token or ""), Account.invitation_id == invitation.id)
        )
        account = known.first()
        if account is None and closed:
            raise Forbidden("This invitation admits nobody new. Ask whoever sent it for another.")
        account = account or Account(
            role="worker", name=body.name, project_id=invitation.project_id, invitation_id=invitation.id
        )
        transaction.add(account)
        return await commit_session(transaction, account)
