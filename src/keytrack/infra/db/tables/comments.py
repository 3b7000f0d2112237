"""Comments that the team pins to a frame or a box, and their answers. Written by the gateway."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from keytrack.domain.tracks import Box
from keytrack.infra.db.columns import id_column, json_column, now, part_of


class Comment(SQLModel, table=True):
    """It holds a copy of its box, so it stays in place whatever becomes of the track."""

    __tablename__ = "comments"

    id: str = id_column()
    segment_id: str = part_of("segments")
    frame: int  # Counted from the segment's start.
    box: Box | None = json_column(Box, default=None, nullable=True)
    # Whose work it is about. No other worker sees it.
    recipient_id: str | None = Field(default=None, foreign_key="accounts.id", ondelete="CASCADE", index=True)
    resolved: bool = False
    created_at: datetime = Field(default_factory=now)


class CommentMessage(SQLModel, table=True):
    """A comment's own text, or an answer to it."""

    __tablename__ = "comment_messages"

    id: str = id_column()
    comment_id: str = part_of("comments")
    author_id: str = part_of("accounts")
    text: str
    created_at: datetime = Field(default_factory=now)
