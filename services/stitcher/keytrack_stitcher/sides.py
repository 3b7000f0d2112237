"""A segment's tracks, and what two neighbours have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from keytrack.formats.model import Boxes, FileTrack
from keytrack.stitching.links import LEAST_AGREEMENT, Link, link, overlap
from keytrack.stitching.stored import FrozenTrack, SegmentState


class Piece(NamedTuple):
    """The part of a video track that lies in one segment."""

    segment: int
    track_id: str


@dataclass(frozen=True)
class Side:
    segment: SegmentState
    submission: str
    pieces: list[Piece]
    tracks: list[FileTrack]

    @classmethod
    def of(cls, segment: SegmentState, submission: str, frozen: Sequence[FrozenTrack]) -> Self:
        pieces = [Piece(segment.number, track.id) for track in frozen]
        return cls(segment, submission, pieces, [track.in_video(segment.frames.start) for track in frozen])


@dataclass(frozen=True)
class Seam:
    """The border of two segments of one shot, with the frames on which their tracks can be compared."""

    earlier: Side
    later: Side
    frames: range

    @classmethod
    def between(cls, earlier: Side, later: Side) -> Self | None:
        if earlier.segment.shot == later.segment.shot:
            return cls(earlier, later, overlap(earlier.segment.frames, later.segment.frames))
        if not later.segment.continues:
            return None
        # At a false cut they share no frame, so the earlier's last stands in for the later's first.
        moved = [replace(t, path=Boxes(t.path.frames + 1, t.path.rows)) for t in earlier.tracks]
        return cls(replace(earlier, tracks=moved), later, later.segment.frames[:1])


def by_place(
    ours: Sequence[FileTrack], theirs: Sequence[FileTrack], frames: range, least: float = LEAST_AGREEMENT
) -> list[Link]:
    """Matches tracks whatever their labels."""
    were, are = ([replace(track, label="") for track in tracks] for tracks in (ours, theirs))
    return link(were, are, frames, least)
