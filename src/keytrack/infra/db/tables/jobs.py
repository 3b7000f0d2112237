"""Jobs and their outcome. The gateway and the turk service change them through `keytrack.workflow`."""

from datetime import datetime

from sqlalchemy import BigInteger, Index, String
from sqlmodel import Field, SQLModel, col

from keytrack.domain.jobs import JobKind, JobState
from keytrack.domain.pay import Terms
from keytrack.domain.scope import Scope
from keytrack.infra.db.columns import EnumText, id_column, json_column, now, part_of


class Job(SQLModel, table=True):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project_id", "state"), Index(None, "holder_id", "state"))

    id: str = id_column()
    project_id: str = part_of("projects", index=False)
    segment_id: str = part_of("segments")
    kind: JobKind = Field(default=JobKind.POOL, sa_type=EnumText(JobKind))
    state: JobState = Field(default="open", sa_type=String)
    holder_id: str | None = Field(default=None, foreign_key="accounts.id")
    # The only person who gets this pool job. Not a foreign key, so that a join to Account finds the holder.
    assignee_id: str | None = Field(default=None, index=True)
    opened_at: datetime = Field(default_factory=now)
    leased_at: datetime | None = None
    active_at: datetime = Field(default_factory=now)
    seconds: float = 0  # Spent at work, pauses apart.

    # Fixed by the lease.
    terms: Terms = json_column(Terms, default=Terms())
    scope: Scope = json_column(Scope, default=Scope())
    entry_id: str | None = Field(default=None, foreign_key="entries.id", index=True)  # Its Assignment.
    reserved_cents: int = Field(default=0, sa_type=BigInteger)  # Until it is settled or given up.

    revision: int = 0
    last_save: str = ""  # Digest of the save that made this revision, to recognise a repeat of it.
    based_on: str | None = None  # The submission that this job corrects.
    proposal_id: str | None = None  # The proposal that it began with, if it corrects nothing.
    submission_id: str | None = None
    # Its pay is booked and its work counts: at once, or on a market when that confirms the assignment.
    settled: bool = False
    reason: str | None = None  # Why it was returned, discarded, or sent back by checking.
    handed_back: bool = False  # It was returned by its worker's own choice.


# A segment has at most one such job, and exactly one while it has no current submission.
IS_LIVE = (col(Job.kind) == JobKind.POOL) & (
    col(Job.state).in_(("open", "leased", "checking")) | ((col(Job.state) == "accepted") & ~col(Job.settled))
)


class CurrentSubmission(SQLModel, table=True):
    """The submission that counts for a segment in stitching and export. See `keytrack.workflow.current`."""

    __tablename__ = "current_submissions"

    segment_id: str = part_of("segments", primary_key=True)
    submission_id: str = part_of("submissions")
