"""What reviewers decide. Written by the gateway."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import id_column, now, part_of


class ReviewLink(SQLModel, table=True):
    """A person's decision that one track goes on as another in a later segment, or that it does not.

    It names the submissions that they saw. The stitcher finds the same tracks in whatever replaces those.
    """

    __tablename__ = "review_links"
    __table_args__ = (Index(None, "video_id", "later_segment"),)

    id: str = id_column()
    video_id: str = part_of("videos", index=False)
    joined: bool
    earlier_segment: int
    earlier_submission_id: str = part_of("submissions")
    earlier_track_id: str
    later_segment: int
    later_submission_id: str = part_of("submissions")
    later_track_id: str
    earlier_video_track: int | None = None  # The ids that the two had when the link was made.
    later_video_track: int | None = None
    frame: int  # Where the later track begins.
    account_id: str = Field(foreign_key="accounts.id")
    imported: bool = False  # It comes from an imported file. Any person's link overrules it.
    dormant: bool = False  # It is imported, and that import's work is not in force at both ends.
    created_at: datetime = Field(default_factory=now)


class Restitch(SQLModel, table=True):
    """Counts the changes that have a segment stitched again although its submission is the same."""

    __tablename__ = "restitches"

    segment_id: str = part_of("segments", primary_key=True)
    revision: int


class Dismissal(SQLModel, table=True):
    """A reviewer has looked at a doubt. It has no foreign key, since stitching writes the doubts afresh."""

    __tablename__ = "dismissals"

    doubt_id: str = Field(primary_key=True)
    video_id: str = part_of("videos")
