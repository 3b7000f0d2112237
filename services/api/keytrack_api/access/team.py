"""Operators and reviewers, and the one-time links by which they join."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy.exc import IntegrityError
from sqlmodel import col, delete, select

from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict, NotFound
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.access import Account, Token
from keytrack.workflow import shutting_out
from keytrack.workflow.people import ON_THE_TEAM
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.access.passwords import hash_password
from keytrack_api.access.sessions import Session, Setup, commit_session
from keytrack_api.access.throttling import SIGN_INS
from keytrack_api.access.tokens import consume_token, issue_token
from keytrack_api.common import Ctx, Secret, View, example

router = APIRouter(prefix="/team", tags=["access"])

TeamRole = Literal["operator", "reviewer"]

_EXAMPLE = {"id": "3a8d17c5f0e2b946", "role": "reviewer", "expires_at": "2027-01-08T09:00:00Z"}


class NewTeamInvitation(Value):
    model_config = example(role="reviewer")

    role: TeamRole = Field(description="A reviewer can only look at videos, review and correct.")


class TeamInvitation(View):
    model_config = example(**_EXAMPLE)

    id: str
    role: TeamRole
    expires_at: datetime


class IssuedTeamInvitation(TeamInvitation):
    model_config = example(**_EXAMPLE, secret="kt_...", url="http://127.0.0.1:8000/#join=kt_...")

    secret: str = Field(description="Shown only now.")
    url: str


class JoinTeam(Setup):
    model_config = example(secret="kt_...", name="reviewer 1", password="a long passphrase")

    secret: Secret = Field(description="What follows `join=` in the link.")


class MemberView(View):
    model_config = example(
        id="c27f90a4d1b6e385", name="admin", role="operator", you=True, created_at="2027-01-01T09:00:00Z"
    )

    id: str
    name: str
    role: TeamRole
    you: bool
    created_at: datetime


@router.post("/invitations", status_code=201)
async def invite_member(context: Ctx, operator: Operator, body: NewTeamInvitation) -> IssuedTeamInvitation:
    """Make a link by which one person can join, within seven days."""
    async with context.db.write() as transaction:
        row, secret = issue_token(transaction, "team", operator.id, body.role)
        await transaction.commit()
    url = context.settings.link(f"/#join={secret}")
    return IssuedTeamInvitation(**dict(row), role=body.role, secret=secret, url=url)


@router.get("/invitations", dependencies=OPERATORS_ONLY)
async def list_team_invitations(context: Ctx) -> list[TeamInvitation]:
    """The links that can still be used."""
    query = select(Token).where(Token.kind == "team", col(Token.expires_at) > now())
    async with context.db.read() as session:
        rows = await session.exec(query.order_by(col(Token.created_at)))
        return [TeamInvitation.model_validate(dict(row) | {"role": row.note}) for row in rows]


@router.delete("/invitations/{invitation_id}", status_code=204, dependencies=OPERATORS_ONLY)
async def withdraw_team_invitation(context: Ctx, invitation_id: Id) -> None:
    """End a link that has not been used."""
    unused = delete(Token).where(col(Token.id) == invitation_id, col(Token.kind) == "team")
    async with context.db.write() as transaction:
        if not (await transaction.exec(unused)).rowcount:
            raise NotFound(f"There is no unused invitation with the id {invitation_id}.")
        await transaction.commit()


@router.post("", status_code=201, dependencies=SIGN_INS)
async def join_team(context: Ctx, body: JoinTeam) -> Session:
    """Use an invitation. It only ever makes a new account: a name that is taken gets 409."""
    password_hash = await hash_password(body.password)
    person = {"name": body.name, "login": body.name.casefold(), "password_hash": password_hash}
    async with context.db.write() as transaction:
        invitation = await consume_token(transaction, body.secret, "team")
        account = Account.model_validate(person | {"role": invitation.note})
        transaction.add(account)
        try:
            return await commit_session(transaction, account)
        except IntegrityError:
            raise Conflict("That name is taken. Choose another.") from None


@router.get("")
async def list_team(context: Ctx, operator: Operator) -> list[MemberView]:
    """Operators and reviewers, oldest first."""
    async with context.db.read() as session:
        members = await session.exec(select(Account).where(ON_THE_TEAM).order_by(col(Account.created_at)))
        return [MemberView(**dict(member), you=member.id == operator.id) for member in members]


@router.delete("/{member_id}", status_code=204)
async def remove_member(context: Ctx, operator: Operator, member_id: Id) -> None:
    """End someone's password, tokens and unused invitations. What they submitted and decided stays."""
    await shutting_out.remove_member(context, operator, member_id)
