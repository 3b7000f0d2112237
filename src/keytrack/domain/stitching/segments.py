"""Where a segment lies, and the submitted work on it."""

from typing import NamedTuple

from keytrack.domain.boxes import FileTrack
from keytrack.domain.editable import TrackAndPath, as_file_track
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.tracks import Track


class SegmentState(NamedTuple):
    id: str
    number: int
    shot: int
    frames: range
    current: str | None  # submission ids
    stitched: str | None
    continues: bool  # the cut before it is false
    revision: int  # of its Restitch
    stitched_revision: int
    excluded: bool
    known: range  # the frames that the current submission speaks for: all, unless it is a partial import
    stitched_known: range

    @property
    def exported(self) -> range:
        """The frames on which its stitched work counts. An excluded segment stays stitched, but is a gap."""
        return self.stitched_known if self.stitched and not self.excluded else range(0)

    @property
    def is_behind(self) -> bool:
        return self.current != self.stitched or bool(self.current and self.revision != self.stitched_revision)


class FrozenTrack(NamedTuple):
    """As stored, so that it can be parsed off the event loop."""

    id: str
    track: str
    path: bytes

    def parsed(self) -> TrackAndPath:
        return TrackAndPath(Track.model_validate_json(self.track), path_from_bytes(self.path))

    def in_video(self, first: int, video_track: int = 0) -> FileTrack:
        """With frames counted in the whole video. Its label and attributes still go by their ids."""
        return as_file_track(*self.parsed(), first, video_track)


def known_frames(frames: range, first: int | None, last: int | None) -> range:
    """Those of a segment's frames that a submission speaks for."""
    return frames if first is None or last is None else range(first, last + 1)
