"""What is known of workers' quality. No worker is shown any of it.

Written by the turk service, and reputations also by the gateway, through `keytrack.workflow.reputation`.
"""

from datetime import datetime

from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import json_column, now, part_of


class Grading(SQLModel, table=True):
    """One attempt at a gold segment."""

    __tablename__ = "gradings"

    submission_id: str = part_of("submissions", primary_key=True)
    job_id: str = part_of("jobs")
    truth_id: str = part_of("submissions")
    passed: bool
    score: float
    failed_tracks: tuple[str, ...] = json_column(tuple[str, ...])  # Of the truth.
    answer: str | None = None  # A digest of the boxes that the worker placed.
    copied: bool = False  # This attempt, or an earlier one in its job, had another job's answer.
    created_at: datetime = Field(default_factory=now)


class Appraisal(SQLModel, table=True):
    """What a settled job shows by itself."""

    __tablename__ = "appraisals"

    job_id: str = part_of("jobs", primary_key=True)
    objects: int
    boxes: int  # On all frames.


class Agreement(SQLModel, table=True):
    """How many of the objects that a neighbouring job has in their overlap this job has too."""

    __tablename__ = "agreements"

    job_id: str = part_of("jobs", primary_key=True)
    other_job_id: str = part_of("jobs", primary_key=True)
    expected: int
    found: int


class Reputation(SQLModel, table=True):
    __tablename__ = "reputations"

    account_id: str = part_of("accounts", primary_key=True)
    qualified: bool = False
    score: float | None = None  # From 0 to 1.
    flags: tuple[str, ...] = json_column(tuple[str, ...], default=())  # With any, they get no new job.
    wants_recheck: bool = False  # They have a strike.
    cleared_at: datetime | None = None  # When the operator last let them go on. Earlier jobs do not count.
    granted: str = ""  # The group that the worker's market was last told of.
