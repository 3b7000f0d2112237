"""What a job gives away for free, without any truth."""

from collections.abc import Sequence

from keytrack.formats.model import FileTrack
from keytrack.matching import iou
from keytrack.stitching.links import link

LEAST_FRAMES = 5  # An object that is in an overlap for less may fairly have been left to the neighbour.
BREAK_FRAMES = 3
BREAK_IOU = 0.3


def middle_keys(tracks: Sequence[FileTrack], frames: range) -> int:
    """Outside the first and the last fifth."""
    fifth = len(frames) // 5
    return sum(len(track.keys.within(frames[fifth : len(frames) - fifth])) for track in tracks)


def breaks(tracks: Sequence[FileTrack]) -> int:
    """Tracks that end just where and when another of the same label begins: one object, paid twice."""
    seen = [track for track in tracks if len(track.path)]
    return sum(
        any(
            other is not track
            and other.label == track.label
            and other.path.frames[0] > track.path.frames[0]
            and abs(other.path.frames[0] - track.path.frames[-1]) <= BREAK_FRAMES
            and iou(track.path.rows[-1:], other.path.rows[:1])[0] >= BREAK_IOU
            for other in seen
        )
        for track in seen
    )


def agreement(ours: Sequence[FileTrack], theirs: Sequence[FileTrack], frames: range) -> tuple[int, int]:
    """How many objects they have on these frames, and how many of those we have too."""
    expected = {
        place
        for place, track in enumerate(theirs)
        if len(track.path.within(frames)) >= min(LEAST_FRAMES, len(frames))
    }
    return len(expected), sum(pair.later in expected for pair in link(ours, theirs, frames))
