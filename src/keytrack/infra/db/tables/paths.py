"""Paths. Written by the tracker service, and by the gateway when it merges newer work into a job."""

from sqlmodel import Field, SQLModel

from keytrack.domain.paths import Advice
from keytrack.infra.db.columns import json_column, part_of


class PathRow(SQLModel, table=True):
    """The latest path of a track."""

    __tablename__ = "paths"

    job_id: str = part_of("jobs", primary_key=True)
    track_id: str = Field(primary_key=True)
    revision: int  # The track's revision that this answers.
    complete: bool
    version: str  # Names exactly this content.
    tracker_version: str
    anchors: tuple[int, ...] = json_column(tuple[int, ...], default=())  # The frames of the track's anchors.
    path: bytes
    suggestions: tuple[Advice, ...] = json_column(tuple[Advice, ...])


class EarlierPath(SQLModel, table=True):
    """Each complete path that a job has had until it is submitted, so that an undo brings its boxes back."""

    __tablename__ = "earlier_paths"

    job_id: str = part_of("jobs", primary_key=True)
    geometry: str = Field(primary_key=True)  # A digest of the key frames and the outside timeline.
    path: bytes
    suggestions: tuple[Advice, ...] = json_column(tuple[Advice, ...])
