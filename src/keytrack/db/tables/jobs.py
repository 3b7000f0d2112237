"""Jobs, which the gateway and the turk service both move through `keytrack.db.jobs`, and their outcome."""

from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, Index, String
from sqlmodel import Field, SQLModel

from keytrack.db.columns import id_column, json_column, now, part_of
from keytrack.pay import Rates
from keytrack.scope import Scope

JobState = Literal["open", "leased", "checking", "accepted", "returned", "withdrawn"]


class Job(SQLModel, table=True):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project_id", "state", "opened_at"), Index(None, "holder_id", "state"))

    id: str = id_column()
    project_id: str = part_of("projects", index=False)
    segment_id: str = part_of("segments")
    state: JobState = Field(default="open", sa_type=String)
    holder_id: str | None = Field(default=None, foreign_key="accounts.id")
    pooled: bool = True  # Offered to workers, rather than opened by an operator for themselves.
    opened_at: datetime = Field(default_factory=now)
    active_at: datetime = Field(default_factory=now)
    # The terms, fixed when the job is leased.
    rates: Rates = json_column(Rates, default=Rates())
    scope: Scope = json_column(Scope, default=Scope())
    revision: int = 0
    last_save: str = ""  # Digest of the save that made this revision, to tell its retry from a rival.
    based_on: str | None = None  # The submission that this job corrects.
    submission_id: str | None = None
    earned_cents: int = Field(default=0, sa_type=BigInteger)
    reason: str | None = None  # Why it was returned.


class CurrentSubmission(SQLModel, table=True):
    """The submission that stands for a segment in stitching and export. Written by the turk service."""

    __tablename__ = "current_submissions"

    segment_id: str = part_of("segments", primary_key=True)
    submission_id: str = part_of("submissions")
