"""Webhooks and their deliveries."""

from datetime import datetime
from typing import Literal

from sqlalchemy import Index, String
from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import id_column, now, part_of

NoticeType = Literal["video.finished", "video.failed", "test"]


class Webhook(SQLModel, table=True):
    """Written by the gateway."""

    __tablename__ = "webhooks"

    id: str = id_column()
    project_id: str = part_of("projects")
    url: str
    secret: str  # Signing needs the secret itself, not a digest.
    created_at: datetime = Field(default_factory=now)


class WebhookDelivery(SQLModel, table=True):
    """Written by the stitcher."""

    __tablename__ = "webhook_deliveries"
    __table_args__ = (Index(None, "webhook_id", "created_at"),)

    id: str = Field(primary_key=True)  # A digest of the webhook and the notice, so none is sent twice.
    webhook_id: str = part_of("webhooks", index=False)
    type: NoticeType = Field(sa_type=String)
    body: str  # The same on every attempt.
    attempts: int = 0
    error: str | None = None  # Of the latest attempt.
    gone: bool = False  # The receiver has answered 410, and no test has succeeded since.
    created_at: datetime = Field(default_factory=now)
    delivered_at: datetime | None = None
