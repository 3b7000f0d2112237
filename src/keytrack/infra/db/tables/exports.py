"""Exports as they are written, and what is kept for them. Written by the tracker service."""

from pydantic import Field as ValueField
from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from keytrack.domain.splits import VideoSplit
from keytrack.domain.tracks import Value
from keytrack.infra.db.columns import json_column, part_of


class ExportGap(Value):
    """Frames that nobody has annotated: unknown, not empty."""

    video: str = ValueField(description="Its name.")
    first: int
    last: int = ValueField(description="Inclusive.")
    reason: str


class ExportLack(Value):
    """Work that was handed in before the export, and had not come to count when it was written."""

    video: str = ValueField(description="Its name.")
    reason: str
    replaces: bool = ValueField(description="The file may hold older work in its place, and not just a gap.")

    def __str__(self) -> str:
        return f"{self.video} lacks work: {self.reason}" + "; older work stands in its place" * self.replaces


class ExportProgress(SQLModel, table=True):
    __tablename__ = "export_progress"

    export_id: str = part_of("exports", primary_key=True)
    share: float


class ExportResult(SQLModel, table=True):
    """An export without this row is still being written."""

    __tablename__ = "export_results"

    export_id: str = part_of("exports", primary_key=True)
    key: str | None = None  # Ends in the file's extension.
    size: int = Field(default=0, sa_type=BigInteger)
    error: str | None = None
    gaps: tuple[ExportGap, ...] = json_column(tuple[ExportGap, ...], default=())
    left_out: tuple[str, ...] = json_column(tuple[str, ...], default=())  # Videos with nothing finished.
    notes: tuple[str, ...] = json_column(tuple[str, ...], default=())
    lacks: tuple[ExportLack, ...] = json_column(tuple[ExportLack, ...], default=())
    version: str | None = None  # Of the work that it holds: see `export_version`.


class SplitRow(SQLModel, table=True):
    """How a project's export split a video. Later exports with the same share keep to it."""

    __tablename__ = "video_splits"

    video_id: str = part_of("videos", primary_key=True)
    share: float = Field(primary_key=True)
    split: VideoSplit = json_column(VideoSplit)


class SummaryRow(SQLModel, table=True):
    __tablename__ = "video_summaries"

    video_id: str = part_of("videos", primary_key=True)
    version: str  # Of the work that it counts: see `work_versions`.
    format: int
    summary: bytes  # See keytrack.domain.summaries.
