"""The entry point for commands: tracks objects through a whole video in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

from keytrack.domain.paths import Absence, BoxPath, Suggestion, straight_path
from keytrack.domain.tracks import Geometry
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.engine.clues import Clues
from keytrack_tracker.tracking.engine.crops import Region
from keytrack_tracker.tracking.engine.frames import FrameReader, require_frame
from keytrack_tracker.tracking.engine.runner import run_chunks
from keytrack_tracker.tracking.engine.state import TrackState
from keytrack_tracker.video.source import Source

# In a video that does not state its length, a frame this late is checked by a pass of its own.
_IMPLAUSIBLE_FRAME = 10**6


class TrackRequest(NamedTuple):
    """One track to fill, over `frames` frames. The geometry's frame 0 is frame `first` of the video."""

    geometry: Geometry
    first: int
    frames: int
    clues: Clues | None = None


class TrackResult(NamedTuple):
    path: BoxPath
    suggestions: list[Suggestion]  # best first, with frames counted as in the geometry
    absences: list[Absence]  # in order of frames


class VideoResult(NamedTuple):
    tracks: list[TrackResult]
    seconds: float  # of CPU on all threads, decoding and compiling apart


def track_video(
    source: Source,
    requests: Sequence[TrackRequest],
    method: str = methods.DEFAULT.name,
    threads: int | None = None,
) -> VideoResult:
    """Returns a path and suggestions for each request, in order.

    The video is decoded once, and only the pictures that chunks still need are held. `threads` defaults to
    one for each core. Raises BadInput for an unknown method or a frame past the video's end.
    """
    chosen = methods.named(method)
    reader = FrameReader(source)
    last = max((track.first + track.frames - 1 for track in requests), default=0)
    stated_frames = source.info.frames_hint
    if last >= (stated_frames or (0 if chosen is None else _IMPLAUSIBLE_FRAME)):
        # A mistyped frame number is refused before a path of that length is laid out.
        require_frame(source, last)
    if chosen is None:
        return VideoResult(
            [TrackResult(straight_path(track.geometry, track.frames), [], []) for track in requests], 0
        )
    states = [
        TrackState(geometry, first, frames, reader.max_frames, clues)
        for geometry, first, frames, clues in requests
    ]
    stretches = ((state, chunks) for state in states for chunks in state.stretches)
    seconds = sum(finished.seconds for finished in run_chunks(stretches, reader, chosen, threads))
    if not stated_frames:
        reader.keep(last, last)
        reader.crop(last, Region(0, 0, 0, 1, 1))  # It may be a key frame that no chunk needed.
    return VideoResult(
        [TrackResult(state.path, state.suggestions(), state.absences()) for state in states],
        seconds + reader.halving_seconds,
    )
