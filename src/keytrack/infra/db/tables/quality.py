"""What is known of workers' quality. Written by the turk service; no worker is shown any of it."""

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
    created_at: datetime = Field(default_factory=now)


class Appraisal(SQLModel, table=True):
    """What a settled job shows by itself."""

    __tablename__ = "appraisals"

    job_id: str = part_of("jobs", primary_key=True)
    objects: int
    boxes: int  # On all frames.
    keys: int
    middle_keys: int  # Away from the ends, where no neighbour can check.
    breaks: int  # Tracks that end where another of the same label begins.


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
    flags: tuple[str, ...] = json_column(tuple[str, ...], default=())  # Why the operator should look.
    wants_recheck: bool = False
    granted: str = ""  # The group that the worker's market was last told of.
