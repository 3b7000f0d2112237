"""Links across borders, and video-track ids. Written by the stitcher."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from keytrack.db.columns import json_column, part_of

Links = tuple[tuple[str, str, float], ...]  # the earlier track's id, the later track's, and their agreement


class StitchedVideo(SQLModel, table=True):
    __tablename__ = "stitched_videos"

    video_id: str = part_of("videos", primary_key=True)
    revision: int  # Every change is a compare-and-set on this, so replicas cannot undo each other.
    next_track: int  # Ids only grow, so the smaller of two is the older, and none is used twice.


class StitchedSegment(SQLModel, table=True):
    """The stitcher is behind wherever this differs from the segment's current submission."""

    __tablename__ = "stitched_segments"

    segment_id: str = part_of("segments", primary_key=True)
    submission_id: str = part_of("submissions")


class Border(SQLModel, table=True):
    """Between a segment and the one before it, once both are stitched. It has no links at a cut."""

    __tablename__ = "borders"

    later_segment_id: str = part_of("segments", primary_key=True)
    earlier_submission_id: str = part_of("submissions")
    later_submission_id: str = part_of("submissions")
    links: Links = json_column(Links)


class TrackNumber(SQLModel, table=True):
    """The video track that a track of a stitched submission is part of."""

    __tablename__ = "track_numbers"
    __table_args__ = (Index(None, "video_id", "video_track"),)

    video_id: str = part_of("videos", primary_key=True)
    segment_number: int = Field(primary_key=True)
    track_id: str = Field(primary_key=True)
    video_track: int
