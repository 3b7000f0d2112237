"""The task that the handler gives its child process, and the messages that come back."""

from dataclasses import dataclass
from pathlib import Path

from keytrack.files.remote import Readable


@dataclass(frozen=True)
class Checkpoint:
    """Where the next segment begins. It is stored as JSON in `Ingest.place`, to resume from."""

    frame: int
    number: int = 0
    shot: int = 0
    bookmark: tuple[int, float, int] = (0, 0.0, 0)
    version: int = 1


@dataclass(frozen=True)
class SourceOpened:
    """The first message. The size is upright, in stored pixels, and the rate is in frames a second."""

    width: int
    height: int
    pixel_aspect: float
    rate: float


@dataclass(frozen=True)
class FramesSkipped:
    """Progress in decoding toward the first frame that is wanted."""

    next: Checkpoint


@dataclass(frozen=True)
class SegmentEncoded:
    """A finished segment, with each frame's time in seconds. The last one has no `next`."""

    checkpoint: Checkpoint
    times: tuple[float, ...]
    proxy: Path
    previews: tuple[Path, Path]  # Of the first frame and the last.
    progress: float
    next: Checkpoint | None


IngestMessage = SourceOpened | FramesSkipped | SegmentEncoded


@dataclass(frozen=True)
class IngestTask:
    """Segment `source` from `checkpoint` on. `first_frame` and `last_frame` are the range asked for."""

    source: Readable
    name: str
    folder: Path  # For the proxies.
    checkpoint: Checkpoint
    segment_seconds: float = 10
    overlap_seconds: float = 1
    first_frame: int = 0
    last_frame: int | None = None
