"""Who may do what. Written by the gateway. Secrets are stored only as digests."""

from datetime import datetime
from typing import Literal

from sqlalchemy import String, UniqueConstraint
from sqlmodel import Field, SQLModel

from keytrack.domain.markets import MarketName
from keytrack.infra.db.columns import id_column, now, part_of

Role = Literal["operator", "reviewer", "worker"]
TokenKind = Literal["session", "api", "setup", "link", "download", "team", "personal"]
LOCAL_TOKEN = "Commands on the server's own machine"  # The name of the API token in serving.json.


class Invitation(SQLModel, table=True):
    __tablename__ = "invitations"

    id: str = id_column()
    project_id: str = part_of("projects")
    digest: str = Field(unique=True)
    note: str
    revoked: bool = False
    named: bool = False  # It was made for one worker, and has no link of its own.
    seats: int | None = None  # How many workers it admits in all.
    created_at: datetime = Field(default_factory=now)


class Account(SQLModel, table=True):
    __tablename__ = "accounts"
    __table_args__ = (UniqueConstraint("project_id", "market", "name"),)

    id: str = id_column()
    role: Role = Field(sa_type=String)
    name: str
    login: str | None = Field(default=None, unique=True)
    password_hash: str | None = None
    # A worker belongs to one project, and came by an invitation or from a market, whose id is their name.
    project_id: str | None = Field(default=None, foreign_key="projects.id", ondelete="CASCADE")
    invitation_id: str | None = Field(default=None, foreign_key="invitations.id", index=True)
    market: MarketName | None = Field(default=None, sa_type=String)
    blocked: bool = False  # Or, of an operator or reviewer, removed.
    created_at: datetime = Field(default_factory=now)


class Token(SQLModel, table=True):
    __tablename__ = "tokens"

    id: str = id_column()
    kind: TokenKind = Field(sa_type=String)
    digest: str = Field(unique=True)
    account_id: str | None = Field(default=None, foreign_key="accounts.id", ondelete="CASCADE", index=True)
    note: str = (
        ""  # An API token's name, a download's export, a market assignment's id, or an invitation's role.
    )
    expires_at: datetime | None = None
    created_at: datetime = Field(default_factory=now)
