"""What every format is read into and written from. Frames count from 0, in the whole video."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import FileTrack
from keytrack.domain.file_names import shorten_stem
from keytrack.domain.scope import Scope
from keytrack.errors import BadInput

GAPS_STEM = "unannotated"  # of the file that lists a bundle's gaps, so no video may have this stem
IGNORED = "ignored"  # the attribute of boxes that scoring leaves out; in MOT, a 0 in the seventh column
MAX_FRAMES = 20_000_000  # in one video, for the formats that list frames: a week at 30 a second


@dataclass(frozen=True, slots=True)
class FileLabel:
    """A label, with attributes by name as files have them."""

    name: str
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # its choices; none for a flag


@dataclass(frozen=True, slots=True)
class Gap:
    """Frames that nobody has annotated, both ends included. They are not known to be empty."""

    first: int
    last: int
    reason: str


@dataclass(frozen=True, slots=True, eq=False)
class VideoMetadata:
    """What an annotation file can say about its video. Sizes are in pixels."""

    name: str
    width: int  # 0 if it is not known
    height: int
    frames: int
    timestamps: NDArray[np.float64] | None = None  # seconds, one a frame; NaN where it is not known
    rate: float | None = None  # frames a second

    @property
    def stem(self) -> str:
        return safe_stem(self.name)


def safe_stem(name: str) -> str:
    """A video's name without its folder and extension, fit to be part of a path."""
    stem = re.sub(r"[^\w.-]+", "_", PurePosixPath(name).stem).strip("._-")
    return shorten_stem(stem) + "_" * (stem.casefold() == GAPS_STEM) or "video"


@dataclass(frozen=True, slots=True)
class Header:
    """Everything in a file but its tracks."""

    labels: tuple[FileLabel, ...] = ()
    video: VideoMetadata | None = None
    gaps: tuple[Gap, ...] = ()
    scope: Scope = field(default_factory=Scope)
    every: int = 1  # only frames offset, offset + every, ... are annotated
    offset: int = 0
    picked: NDArray[np.int64] | None = field(default=None, compare=False)  # If set, only these frames count.

    @property
    def known_video(self) -> VideoMetadata:
        """The video, for writers, whose header always has one."""
        assert self.video
        return self.video

    @property
    def size(self) -> tuple[int, int] | None:
        video = self.video
        return (video.width, video.height) if video and video.width and video.height else None

    def annotated_frames(self, span: range | None = None) -> NDArray[np.int64]:
        """The annotated frames in `span` or in the whole video, ascending.

        On these, no box means no object.
        """
        span = range(self.known_video.frames) if span is None else span
        first = span.start + (self.offset - span.start) % self.every
        if len(range(first, span.stop, self.every)) > MAX_FRAMES:
            raise BadInput(f"this format lists every frame, and there are over {MAX_FRAMES:,}")
        frames = np.arange(first, span.stop, self.every)
        known = np.ones(len(frames), bool) if self.picked is None else np.isin(frames, self.picked)
        for gap in self.gaps:
            if gap.first < span.stop and gap.last >= span.start:
                known[frames.searchsorted(gap.first) : frames.searchsorted(gap.last + 1)] = False
        return frames[known]


@dataclass(frozen=True, slots=True)
class Annotations:
    """A whole file, in memory."""

    header: Header
    tracks: Sequence[FileTrack]
    notes: tuple[str, ...] = ()  # what the reader had to decide or leave out, for the user to see
    frame_span: range | None = (
        None  # from the first to the last frame that has a row, even of an absent object
    )
