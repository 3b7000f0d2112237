"""Tracking objects through a video file."""

from collections.abc import Sequence
from typing import NamedTuple

from keytrack.domain.paths import BoxPath, Suggestion, straight_path
from keytrack.domain.tracks import Geometry
from keytrack.errors import BadInput
from keytrack_tracker.tracking.cuts import Region
from keytrack_tracker.tracking.methods import METHODS
from keytrack_tracker.tracking.reel import Reel, require_frame
from keytrack_tracker.tracking.route import Route
from keytrack_tracker.tracking.travel import travel
from keytrack_tracker.video.source import Source

_SUSPECT = 10**6  # A frame this late is worth a pass of its own, in a video that does not state its length.


class Wanted(NamedTuple):
    """A path of so many frames. Its row 0, and the geometry's frame 0, is frame `first` of the video."""

    geometry: Geometry
    first: int
    frames: int


class Tracked(NamedTuple):
    path: BoxPath
    suggestions: list[Suggestion]  # best first, with frames counted as in the geometry


class Result(NamedTuple):
    tracks: list[Tracked]
    seconds: float  # of CPU on all threads, decoding and compiling apart


def track_video(
    source: Source, wanted: Sequence[Wanted], method: str = "auto", threads: int | None = None
) -> Result:
    """Decodes the video once, and holds only the pictures that legs still need."""
    if method not in METHODS:
        raise BadInput(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    reel = Reel(source)
    last = max((track.first + track.frames - 1 for track in wanted), default=0)
    promised = source.info.frames_hint
    if last >= (promised or (0 if method == "linear" else _SUSPECT)):
        # A mistyped frame number is refused before a path of that length is laid out.
        require_frame(source, last)
    if method == "linear":
        return Result([Tracked(straight_path(track.geometry, track.frames), []) for track in wanted], 0)
    routes = [Route(*track, reel.longest) for track in wanted]
    stretches = ((route, legs) for route in routes for legs in route.stretches)
    seconds = sum(arrival.seconds for arrival in travel(stretches, reel, method, threads))
    if not promised:
        reel.keep(last, last)
        reel.cut(last, Region(0, 0, 0, 1, 1))  # It may be a key frame that no leg needed.
    return Result(
        [Tracked(route.path, route.suggestions()) for route in routes], seconds + reel.halving_seconds
    )
