"""What the operator sets up and asks for. Written by the gateway."""

from datetime import datetime

from sqlalchemy import BigInteger, Index, String
from sqlmodel import Field, SQLModel

from keytrack.domain.crowd import Crowd
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.labels import Label
from keytrack.domain.pay import Rates
from keytrack.domain.proposing import Proposing
from keytrack.domain.schedule import Schedule
from keytrack.domain.scope import Scope
from keytrack.domain.splits import Side
from keytrack.domain.tracks import Box
from keytrack.infra.db.columns import id_column, json_column, now, part_of
from keytrack.infra.media import video_key


class Project(SQLModel, table=True):
    __tablename__ = "projects"

    id: str = id_column()
    name: str
    instructions: str = ""
    labels: tuple[Label, ...] = json_column(tuple[Label, ...], default=())
    schedule: Schedule = json_column(Schedule, default=Schedule())
    rates: Rates = json_column(Rates, default=Rates())
    least_box: float = 0
    crowd: Crowd = json_column(Crowd, default=Crowd())
    proposing: Proposing = json_column(Proposing, default=Proposing())
    without_gold: bool = False  # The operator chose to let workers in untested.
    created_at: datetime = Field(default_factory=now)


class Example(SQLModel, table=True):
    """A picture that goes with a project's instructions."""

    __tablename__ = "examples"

    id: str = id_column()
    project_id: str = part_of("projects")
    caption: str
    media_type: str
    created_at: datetime = Field(default_factory=now)

    @property
    def prefix(self) -> str:
        return f"examples/{self.id}/"

    @property
    def key(self) -> str:
        return self.prefix + "picture"


class Video(SQLModel, table=True):
    __tablename__ = "videos"
    # In the order in which work is listed and handed out, so that its first page needs no sorting.
    __table_args__ = (Index(None, "project_id", "created_at", "id", unique=True),)

    id: str = id_column()
    project_id: str = part_of("projects", index=False)
    name: str  # The user's text: never part of a path.
    source_key: str
    size: int = Field(sa_type=BigInteger)
    sha256: str
    segment_seconds: float = 10
    overlap_seconds: float = 1
    first_frame: int = 0
    last_frame: int | None = None  # Inclusive.
    schedule: Schedule | None = json_column(Schedule, default=None, nullable=True)
    ignore_regions: tuple[Box, ...] = json_column(tuple[Box, ...], default=())
    split: Side | None = Field(default=None, sa_type=String)  # It is pinned to this side of a training set.
    published: bool = False
    paused: bool = False
    without_proposals: bool = False  # The operator has withdrawn them, so no detector makes more.
    created_at: datetime = Field(default_factory=now)


class SegmentMark(SQLModel, table=True):
    __tablename__ = "segment_marks"

    segment_id: str = part_of("segments", primary_key=True)
    excluded: bool = False  # Not worth annotating, so never offered to workers.
    continues: bool = False  # The cut that ingest found before it is false.


class Export(SQLModel, table=True):
    __tablename__ = "exports"

    id: str = id_column()
    project_id: str = part_of("projects")
    video_id: str | None = Field(default=None, foreign_key="videos.id", ondelete="CASCADE", index=True)
    format: str
    options: ExportOptions = json_column(ExportOptions, default=ExportOptions())
    created_at: datetime = Field(default_factory=now)

    @property
    def prefix(self) -> str:
        """It is deleted with its video, or else with its project."""
        name = f"exports/{self.id}/"
        return video_key(self.video_id, name) if self.video_id else project_key(self.project_id, name)


def project_key(project_id: str, name: str = "") -> str:
    return f"projects/{project_id}/{name}"


def schedule_of(project: Project, video: Video) -> Schedule:
    return video.schedule or project.schedule


def scope_of(project: Project, video: Video) -> Scope:
    return Scope(ignore_regions=video.ignore_regions, least_box=project.least_box)
