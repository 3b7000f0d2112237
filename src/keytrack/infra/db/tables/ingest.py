"""What decoding a video found. Written by the tracker service."""

from typing import Literal

from sqlalchemy import Index, String, UniqueConstraint
from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import id_column, part_of


class Ingest(SQLModel, table=True):
    """A video without this row is still waiting its turn."""

    __tablename__ = "ingests"

    video_id: str = part_of("videos", primary_key=True)
    state: Literal["cutting", "ready", "failed"] = Field(default="cutting", sa_type=String)
    progress: float = 0  # From 0 to 1.
    error: str | None = None
    # Set no later than the first segment.
    width: int = 0
    height: int = 0
    pixel_aspect: float = 1
    rate: float = 0  # Proxy frame i starts at exactly i / rate seconds.
    frames: int = 0  # Where the last segment so far ends.
    place: str | None = None  # JSON: where to go on after a pause or a crash.


class Segment(SQLModel, table=True):
    __tablename__ = "segments"
    # The index spares counts and joins the rows, which their timestamps make large.
    __table_args__ = (
        UniqueConstraint("video_id", "number"),
        Index(None, "video_id", "number", "id", unique=True),
    )

    id: str = id_column()
    video_id: str = part_of("videos", index=False)
    number: int  # From 0, in order of time.
    shot: int
    first_frame: int
    frames: int
    timestamps: bytes  # Seconds from the video's start, a little-endian float64 a frame.
    proxy_key: str

    def thumbnail_key(self, end: Literal["first", "last"]) -> str:
        """A small JPEG of that frame, beside the proxy."""
        return f"{self.proxy_key.rpartition('/')[0]}/{end}.jpg"
