"""Finished exports. Written by the tracker service."""

from sqlmodel import SQLModel

from keytrack.db.columns import json_column, part_of


class ExportResult(SQLModel, table=True):
    """An export without this row is still being written."""

    __tablename__ = "export_results"

    export_id: str = part_of("exports", primary_key=True)
    key: str | None = None  # Ends in the format's extension.
    error: str | None = None
    # First and last frame, inclusive, of each stretch that nobody has annotated.
    gaps: tuple[tuple[int, int], ...] = json_column(tuple[tuple[int, int], ...], default=())
