"""Proposals and their detectors. Written by the tracker service, and by the gateway for imports and gold."""

from datetime import datetime

from sqlalchemy import String
from sqlmodel import Field, SQLModel

from keytrack.domain.proposals import Question
from keytrack.domain.proposing import DetectorKind
from keytrack.domain.tracks import Track
from keytrack.infra.db.columns import id_column, json_column, now, part_of


class DetectorRow(SQLModel, table=True):
    __tablename__ = "detectors"

    id: str = id_column()
    project_id: str = part_of("projects")
    kind: DetectorKind = Field(sa_type=String)
    name: str
    settings: str = ""  # For a pretrained one, a digest of the labels and options that it was set up with.
    finished: int = 0  # How many segments it could have learned from.
    learned_from: tuple[str, ...] = json_column(tuple[str, ...], default=())  # Segment ids.
    error: str | None = None  # It is not used until the operator or a restart clears this.
    outdated: bool = False  # The operator has asked to learn again.
    created_at: datetime = Field(default_factory=now)


class DetectorWeights(SQLModel, table=True):
    """Kept for a project's newest learned detector."""

    __tablename__ = "detector_weights"

    detector_id: str = part_of("detectors", primary_key=True)
    weights: bytes


class DetectorScore(SQLModel, table=True):
    """The IDF1 of a detector's proposal for a finished segment that it did not learn from."""

    __tablename__ = "detector_scores"

    detector_id: str = part_of("detectors", primary_key=True)
    segment_id: str = Field(foreign_key="segments.id", ondelete="CASCADE", primary_key=True, index=True)
    score: float
    created_at: datetime = Field(default_factory=now)


class ProposalRow(SQLModel, table=True):
    """Never changed once written, apart from being withdrawn."""

    __tablename__ = "proposals"

    id: str = id_column()
    segment_id: str = part_of("segments")
    model: str  # The detector's name, or the imported file's.
    # One of the three made it. They are not foreign keys, because a job's proposal outlives them.
    detector_id: str | None = None
    import_id: str | None = Field(default=None, index=True)
    moved_job_id: str | None = None
    copy_of: str | None = None  # Set on a version that one job alone has, as with planted faults.
    doubt: float = 0
    questions: tuple[Question, ...] = json_column(tuple[Question, ...], default=())
    created_at: datetime = Field(default_factory=now)
    withdrawn_at: datetime | None = None  # No new job begins with it, and it is deleted once none has it.


class ProposedTrackRow(SQLModel, table=True):
    __tablename__ = "proposed_tracks"

    proposal_id: str = part_of("proposals", primary_key=True)
    id: str = Field(primary_key=True)
    position: int
    track: Track = json_column(Track)
    path: bytes


class ProposalDetections(SQLModel, table=True):
    __tablename__ = "proposal_detections"

    proposal_id: str = part_of("proposals", primary_key=True)
    detections: bytes  # See keytrack.domain.detections.


class ModelRunner(SQLModel, table=True):
    """A tracker process that has the `models` extra. It is deleted when it falls silent."""

    __tablename__ = "model_runners"

    id: str = id_column()
    seen_at: datetime = Field(default_factory=now)


class ModelClaim(SQLModel, table=True):
    """What a runner is working on, which other runners leave alone."""

    __tablename__ = "model_claims"

    subject: str = Field(primary_key=True)  # A segment to propose for, or a project to learn.
    runner_id: str = part_of("model_runners")
    project_id: str = part_of("projects")
    activity: str  # For people, such as "Learning from 3 finished segments".
    progress: float | None = None  # From 0 to 1.
