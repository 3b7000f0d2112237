"""The outbox and the dead letters. Every service writes these."""

from datetime import UTC, datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import id_column, now
from keytrack.infra.tracing import trace

# The `due_at` of a row that has gone to the broker, and is kept until it is handled.
RELAYED = datetime(9000, 1, 1, tzinfo=UTC)


class Message(SQLModel):
    """A serialized event."""

    queue: str
    subject: str
    body: str
    failures: int = 0
    due_at: datetime = Field(default_factory=now)
    trace: str = Field(default_factory=lambda: trace.get())


class OutboxRow(Message, table=True):
    __tablename__ = "outbox"
    __table_args__ = (Index(None, "due_at"), Index(None, "queue", "due_at"))

    id: str = id_column()
    restarts: int = 0


class DeadLetter(Message, table=True):
    __tablename__ = "dead_letters"
    __table_args__ = (Index(None, "subject"),)

    id: str = id_column()
    error: str
    failed_at: datetime = Field(default_factory=now)
