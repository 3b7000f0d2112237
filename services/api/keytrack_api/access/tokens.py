"""Secrets that keytrack makes. They are long and random, so a fast digest is enough to store them."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, bindparam, or_
from sqlmodel import col, delete, select

from keytrack.errors import NotSignedIn
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Token, TokenKind

LIFETIMES: dict[TokenKind, timedelta] = {
    "session": timedelta(days=30),
    "setup": timedelta(days=1),
    "link": timedelta(days=1),
    "team": timedelta(days=7),
    "download": timedelta(minutes=5),
}


def new_secret() -> str:
    return "kt_" + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(
    transaction: Transaction, kind: TokenKind, account_id: str | None = None, note: str = ""
) -> tuple[Token, str]:
    """Adds a token, and returns its row and its secret. Only a digest of the secret is stored."""
    secret = new_secret()
    expires_at = now() + LIFETIMES[kind] if kind in LIFETIMES else None
    token = Token(kind=kind, digest=digest(secret), account_id=account_id, note=note, expires_at=expires_at)
    transaction.add(token)
    return token, secret


def is_valid(secret: str, *kinds: TokenKind) -> ColumnElement[bool]:
    return and_(col(Token.digest) == digest(secret), is_current(*kinds))


def is_current(*kinds: TokenKind) -> ColumnElement[bool]:
    """A condition for unexpired tokens of these kinds. It reads the clock each time the query runs."""
    return and_(
        or_(*(col(Token.kind) == kind for kind in kinds)),
        or_(col(Token.expires_at).is_(None), col(Token.expires_at) > bindparam(None, callable_=now)),
    )


async def consume_token(transaction: Transaction, secret: str, kind: TokenKind) -> Token:
    """Deletes a one-time token and returns it. Of two requests that try at once, one gets `NotSignedIn`."""
    token = (await transaction.exec(select(Token).where(is_valid(secret, kind)).with_for_update())).first()
    if token is None:
        remedy = "Ask an operator for" if kind == "team" else "`keytrack link` prints"
        raise NotSignedIn(f"This link has been used or has expired. {remedy} a new one.")
    await transaction.exec(delete(Token).where(col(Token.id) == token.id))
    return token
