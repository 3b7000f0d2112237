"""The latest path of each track. Written by the tracker service."""

from sqlmodel import Field, SQLModel

from keytrack.db.columns import json_column, part_of
from keytrack.paths import Suggestion


class PathRow(SQLModel, table=True):
    __tablename__ = "paths"

    job_id: str = part_of("jobs", primary_key=True)
    track_id: str = Field(primary_key=True)
    revision: int  # The track's revision that this answers.
    complete: bool
    version: str  # Names exactly this content.
    tracker_version: str
    path: bytes
    suggestions: tuple[Suggestion, ...] = json_column(tuple[Suggestion, ...])
