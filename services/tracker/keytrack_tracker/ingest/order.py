"""What the handler and its child process say to each other. Light to import, for both."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from keytrack.files.remote import Readable


@dataclass(frozen=True)
class Place:
    """Where the next segment begins, and all that is needed to go on from there."""

    frame: int
    number: int = 0
    shot: int = 0
    bookmark: tuple[int, float, int] = (0, 0.0, 0)
    version: int = 1


@dataclass(frozen=True)
class Opened:
    width: int
    height: int
    pixel_aspect: float
    rate: float


@dataclass(frozen=True)
class Skipped:
    """Still on the way to the first frame that is wanted."""

    next: Place


@dataclass(frozen=True)
class Cut:
    """A finished segment. The last has no `next`."""

    place: Place
    times: tuple[float, ...]
    proxy: Path
    previews: tuple[Path, Path]  # Of the first frame and the last.
    progress: float
    next: Place | None


Report = Opened | Skipped | Cut


@dataclass(frozen=True)
class Order:
    source: Readable
    name: str
    folder: Path  # For the proxies.
    place: Place
    segment_seconds: float = 10
    overlap_seconds: float = 1
    first_frame: int = 0
    last_frame: int | None = None

    def carry_out(self) -> Iterator[Report]:
        from keytrack_tracker.ingest.cutter import cut_video  # Only the child loads the codecs.

        return cut_video(self)
