"""Annotation files that are brought into a video."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from keytrack.domain.events import DetectionsRead, ImportRead
from keytrack.domain.imports import ImportOptions, ImportSummary
from keytrack.infra.db.columns import id_column, json_column, now, part_of
from keytrack.infra.media import video_key


class Import(SQLModel, table=True):
    """Written by the gateway. The tracker service records its progress through a file of detections."""

    __tablename__ = "imports"

    id: str = id_column()
    video_id: str = part_of("videos")
    account_id: str = Field(foreign_key="accounts.id")
    options: ImportOptions = json_column(ImportOptions)
    parts_filed: int = 0
    skipped: int = 0  # Segments that held work.
    kept: int = 0  # Segments whose work covers frames that the file does not, and so was not replaced.
    empty: int = 0  # Segments that cannot be gold, for want of objects.
    done: bool = False
    created_at: datetime = Field(default_factory=now)

    @property
    def prefix(self) -> str:
        return video_key(self.video_id, f"imports/{self.id}/")

    @property
    def key(self) -> str:
        return self.prefix + "file"

    @property
    def read_event(self) -> ImportRead | DetectionsRead:
        """What follows once the file has been read."""
        return (DetectionsRead if self.options.use == "detections" else ImportRead)(import_id=self.id)


class ImportResult(SQLModel, table=True):
    """Written by the tracker service, once it has read the file or refused it."""

    __tablename__ = "import_results"

    import_id: str = part_of("imports", primary_key=True)
    error: str | None = None
    summary: ImportSummary = json_column(ImportSummary, default=ImportSummary())
    folder: str
    parts: int = 0

    def part_key(self, number: int) -> str:
        return f"{self.folder}{number}.json"


class ImportedSegment(SQLModel, table=True):
    """A segment that got finished work from an import. Written by the gateway."""

    __tablename__ = "imported_segments"

    import_id: str = part_of("imports", primary_key=True)
    segment_id: str = Field(foreign_key="segments.id", ondelete="CASCADE", primary_key=True, index=True)
    submission_id: str = part_of("submissions")
    made_gold: bool = False  # The segment was not gold before.
