"""Links across borders, video-track ids, and what a reviewer should look at. Written by the stitcher."""

from typing import Literal

from sqlalchemy import Index, String
from sqlmodel import Field, SQLModel

from keytrack.domain.faults import FaultKind
from keytrack.infra.db.columns import json_column, part_of

Links = tuple[tuple[str, str, float], ...]  # the earlier track's id, the later track's, and their agreement
# A box to show for a question: its frame, whether it is the other track's, and its sides.
Sighting = tuple[int, bool, tuple[float, ...]]
Sightings = tuple[Sighting, ...]
_BorderCause = Literal[
    "weak", "rival", "moved", "unjoined", "ends", "begins", "labels", "attribute", "one_sided"
]
Cause = Literal[_BorderCause, FaultKind, "unsure"]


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
    revision: int = 0  # Of the segment's Restitch.


class Border(SQLModel, table=True):
    """The stitcher's own links between a segment and the one before it, before reviewers' overrule any."""

    __tablename__ = "borders"

    later_segment_id: str = part_of("segments", primary_key=True)
    earlier_submission_id: str = part_of("submissions")
    later_submission_id: str = part_of("submissions")
    links: Links = json_column(Links)


class TrackNumber(SQLModel, table=True):
    """The video track that a track of a stitched submission is part of."""

    __tablename__ = "track_numbers"
    __table_args__ = (Index(None, "video_id", "video_track", "segment_number"),)

    video_id: str = part_of("videos", primary_key=True)
    segment_number: int = Field(primary_key=True)
    track_id: str = Field(primary_key=True)
    video_track: int


class ReplacedNumbers(SQLModel, table=True):
    """The video tracks that a submission had when it was replaced. It gets them back if it is restored."""

    __tablename__ = "replaced_numbers"

    submission_id: str = part_of("submissions", primary_key=True)
    numbers: dict[str, int] = json_column(dict[str, int])


class LinkEndRow(SQLModel, table=True):
    """The stitched track that one end of a reviewer's link holds. A join is in force if both ends hold."""

    __tablename__ = "link_ends"
    __table_args__ = (Index(None, "video_id", "later_segment"),)

    link_id: str = Field(primary_key=True)  # No foreign key: it stays until the stitcher sees the link gone.
    outgoing: bool = Field(primary_key=True)  # The earlier of the two ends.
    video_id: str = part_of("videos", index=False)
    joined: bool
    earlier_segment: int
    later_segment: int
    segment_number: int  # One of those two.
    track_id: str
    label: str
    former_track: int | None = None  # Its video track when the link was made, which an undo gives back.


class Doubt(SQLModel, table=True):
    __tablename__ = "doubts"
    __table_args__ = (Index(None, "video_id", "filed_under"), Index(None, "video_id", "weight"))

    id: str = Field(primary_key=True)  # A digest of what is in doubt, so that a dismissal lasts.
    video_id: str = part_of("videos", index=False)
    filed_under: float  # A segment's number, or half-way between two for their border.
    cause: Cause = Field(sa_type=String)
    weight: float  # From 0 to 1.
    frame: int
    segment_number: int
    track_id: str
    other_track_id: str | None = None  # In the segment after, unless the fault lies inside this one.
    amount: float = 0  # An agreement, or a count of frames.
    attribute: str | None = None
    sightings: Sightings = json_column(Sightings, default=())
