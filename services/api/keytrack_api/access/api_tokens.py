"""Tokens for programs. They act as the operator who made them, until deleted."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, delete, select

from keytrack.domain.tracks import Id, Value
from keytrack.errors import NotFound
from keytrack.infra.db.tables.access import Token
from keytrack_api.access.callers import Operator
from keytrack_api.access.tokens import issue_token
from keytrack_api.common import Ctx, Name, View, example

router = APIRouter(prefix="/tokens", tags=["access"])

_EXAMPLE = {"id": "5f1c0a9be2d34c77", "note": "nightly upload", "created_at": "2027-01-01T09:00:00Z"}


class NewToken(Value):
    model_config = example(note="nightly upload")

    note: Name


class TokenView(View):
    model_config = example(**_EXAMPLE)

    id: str
    note: str
    created_at: datetime


class IssuedToken(TokenView):
    model_config = example(**_EXAMPLE, token="kt_...")

    token: str = Field(description="Shown only now.")


@router.post("", status_code=201)
async def create_token(context: Ctx, operator: Operator, body: NewToken) -> IssuedToken:
    """Make an API token."""
    async with context.db.write() as transaction:
        row, secret = issue_token(transaction, "api", operator.id, body.note)
        await transaction.commit()
    return IssuedToken(id=row.id, note=row.note, created_at=row.created_at, token=secret)


@router.get("")
async def list_tokens(context: Ctx, operator: Operator) -> list[TokenView]:
    """Your API tokens."""
    query = select(Token).where(Token.account_id == operator.id, Token.kind == "api")
    async with context.db.read() as session:
        return [
            TokenView.model_validate(row) for row in await session.exec(query.order_by(col(Token.created_at)))
        ]


@router.delete("/{token_id}", status_code=204)
async def delete_token(context: Ctx, operator: Operator, token_id: Id) -> None:
    """End one of your API tokens."""
    yours = delete(Token).where(col(Token.id) == token_id, col(Token.account_id) == operator.id)
    async with context.db.write() as transaction:
        if not (await transaction.exec(yours)).rowcount:
            raise NotFound(f"You have no token with the id {token_id}.")
        await transaction.commit()
