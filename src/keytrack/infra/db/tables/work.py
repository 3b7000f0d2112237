"""What annotators save and submit. Written by the gateway."""

from datetime import datetime

from sqlalchemy import BigInteger, String
from sqlmodel import Field, SQLModel, col

from keytrack.domain.pay import Donation
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Neighbour
from keytrack.domain.tracks import Track
from keytrack.infra.db.columns import id_column, json_column, now, part_of

# The revision of a track that the job began with, and has not moved. It keeps the path that it came with.
UNEDITED = 0


class TrackRow(SQLModel, table=True):
    __tablename__ = "tracks"

    job_id: str = part_of("jobs", primary_key=True)
    id: str = Field(primary_key=True)
    position: int = Field(sa_type=BigInteger)
    track: Track = json_column(Track)
    revision: int = UNEDITED  # The job's revision when this track's geometry last changed.
    # Taken from the track, so that a save can total the job without parsing all of it.
    label: str = ""
    counts: bool = False
    has_placed_box: bool = True

    def fill(self, track: Track, scope: Scope, frames: int) -> None:
        self.track, self.label, self.counts = track, track.label, scope.includes_track(track, frames)
        self.has_placed_box = track.has_placed_box


# A track that the job began with earns no object pay until its worker has placed a box of it.
IS_OWN_WORK = (col(TrackRow.revision) != UNEDITED) & col(TrackRow.has_placed_box)


class Submission(SQLModel, table=True):
    """Never changed once written. The base of a correction is stored as one too."""

    __tablename__ = "submissions"

    id: str = id_column()
    job_id: str = part_of("jobs")
    revision: int
    donation: Donation = Field(default="none", sa_type=String)
    # The import that made it. Not a foreign key, because finished work outlives the import's record.
    import_id: str | None = None
    # Set if it speaks for only these frames, counted in the whole video. The segment's others are unknown.
    known_first: int | None = None
    known_last: int | None = None
    neighbours: tuple[Neighbour, ...] = json_column(tuple[Neighbour, ...], default=())
    # By track id, the numbers that a member saw or a file gave. The stitcher keeps them where it can.
    numbers: dict[str, int] = json_column(dict[str, int], default_factory=dict)
    boxes: int = 0  # On all frames, if a person submitted it.
    created_at: datetime = Field(default_factory=now)

    @property
    def known_frames(self) -> tuple[int, int] | None:
        first, last = self.known_first, self.known_last
        return None if first is None or last is None else (first, last)


IS_PARTIAL = col(Submission.known_first).is_not(None)


class SubmittedTrack(SQLModel, table=True):
    __tablename__ = "submitted_tracks"

    submission_id: str = part_of("submissions", primary_key=True)
    id: str = Field(primary_key=True)
    position: int = Field(sa_type=BigInteger)
    track: Track = json_column(Track)
    path: bytes  # See keytrack.domain.paths. A row for every frame of the segment.
    tracker_version: str
