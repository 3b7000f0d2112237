"""Every table, for alembic to compare with the migrations."""

from sqlmodel import SQLModel

from keytrack.db.tables import access, events, exports, ingest, jobs, paths, projects, stitcher, work

__all__ = [
    "METADATA",
    "access",
    "events",
    "exports",
    "ingest",
    "jobs",
    "paths",
    "projects",
    "stitcher",
    "work",
]

METADATA = SQLModel.metadata
