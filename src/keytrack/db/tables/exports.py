"""Exports as they are written. Written by the tracker service."""

from pydantic import Field as ValueField
from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from keytrack.db.columns import json_column, part_of
from keytrack.tracks import Value


class ExportGap(Value):
    """Frames that nobody has annotated: unknown, not empty."""

    video: str = ValueField(description="Its name.")
    first: int
    last: int = ValueField(description="Inclusive.")
    reason: str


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
