"""Who may do what. Written by the gateway. Secrets are stored only as digests."""

from datetime import datetime
from typing import Literal

from sqlalchemy import String
from sqlmodel import Field, SQLModel

from keytrack.db.columns import id_column, now, part_of

Role = Literal["operator", "worker"]
TokenKind = Literal["session", "api", "setup", "link", "download"]


class Invitation(SQLModel, table=True):
    __tablename__ = "invitations"

    id: str = id_column()
    project_id: str = part_of("projects")
    digest: str = Field(unique=True)
    note: str
    revoked: bool = False
    created_at: datetime = Field(default_factory=now)


class Account(SQLModel, table=True):
    __tablename__ = "accounts"

    id: str = id_column()
    role: Role = Field(sa_type=String)
    name: str
    login: str | None = Field(default=None, unique=True)
    password_hash: str | None = None
    invitation_id: str | None = Field(default=None, foreign_key="invitations.id", index=True)
    created_at: datetime = Field(default_factory=now)


class Token(SQLModel, table=True):
    __tablename__ = "tokens"

    id: str = id_column()
    kind: TokenKind = Field(sa_type=String)
    digest: str = Field(unique=True)
    account_id: str | None = Field(default=None, foreign_key="accounts.id", index=True)
    note: str = ""  # An API token's name, or the export that a download link is for.
    expires_at: datetime | None = None
    created_at: datetime = Field(default_factory=now)
