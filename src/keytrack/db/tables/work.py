"""What annotators save and submit. Written by the gateway."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from keytrack.db.columns import id_column, json_column, now, part_of
from keytrack.tracks import Track


class TrackRow(SQLModel, table=True):
    __tablename__ = "tracks"

    job_id: str = part_of("jobs", primary_key=True)
    id: str = Field(primary_key=True)
    position: int
    track: Track = json_column(Track)
    revision: int  # The job's revision when this track's geometry last changed.
    label: str
    counts: bool  # Whether the job's scope lets it count as an object.


class Submission(SQLModel, table=True):
    """Never changed once written."""

    __tablename__ = "submissions"

    id: str = id_column()
    job_id: str = part_of("jobs")
    revision: int
    created_at: datetime = Field(default_factory=now)


class SubmittedTrack(SQLModel, table=True):
    __tablename__ = "submitted_tracks"

    submission_id: str = part_of("submissions", primary_key=True)
    id: str = Field(primary_key=True)
    position: int
    track: Track = json_column(Track)
    path: bytes  # See keytrack.paths. A row for every frame of the segment.
    tracker_version: str
