"""One track on its way from key frames to a path."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.paths import BoxPath, Suggestion, anchored_spans, straight_path
from keytrack.tracks import Geometry
from keytrack_tracker.tracking.legs import OPEN_FRAMES, Leg, plan_legs, speed_between


class Route:
    """Row 0 of `path` is frame `first` of the video. Legs count frames as the geometry does."""

    def __init__(self, geometry: Geometry, first: int, frames: int, longest: int) -> None:
        self.geometry, self.first = geometry, first
        self.stretches = plan_legs(geometry, frames, longest)
        self.path = straight_path(geometry, frames)
        self._change = np.zeros(frames, np.float32)
        self._waiting = {id(leg) for legs in self.stretches for leg in legs}

    @property
    def complete(self) -> bool:
        return not self._waiting

    def waits_for(self, leg: Leg) -> bool:
        return id(leg) in self._waiting

    def started(self, leg: Leg) -> Leg:
        """With the box at which the leg before it ended."""
        if leg.start:
            return leg
        earlier, start = self.path[
            [leg.frames[0] - OPEN_FRAMES * leg.frames.step, leg.frames[0]], :4
        ].tolist()
        return replace(leg, start=tuple(start), speed=speed_between(earlier, start, OPEN_FRAMES))

    def record(self, leg: Leg, rows: BoxPath) -> None:
        """`rows` are a path's, with the expected change as a sixth column, for each of the leg's frames."""
        frames = _tracked_frames(leg)
        found = rows[1 : len(frames) + 1]
        self.path[frames], self._change[frames] = found[:, :5], found[:, 5]
        self._waiting.discard(id(leg))

    def partial_path(self, stand_in: BoxPath) -> BoxPath:
        """The path so far, with `stand_in`'s rows where legs still wait."""
        path = self.path.copy()
        for leg in (leg for legs in self.stretches for leg in legs if self.waits_for(leg)):
            path[_tracked_frames(leg)] = stand_in[_tracked_frames(leg)]
        return path

    def suggestions(self) -> list[Suggestion]:
        """One for each gap, open end and span without a key frame, best first, as far as they are tracked."""
        return sorted(self._suggestions(), key=lambda suggestion: -suggestion.expected_change)

    def _suggestions(self) -> Iterator[Suggestion]:
        for legs in self.stretches:
            tracked = [_tracked_frames(leg) for leg in legs if not self.waits_for(leg)]
            best = [frames[self._change[frames].argmax()] for frames in tracked if len(frames)]
            if best:
                changes = self._change[best]
                yield Suggestion(
                    frame=int(best[changes.argmax()]), expected_change=round(float(changes.sum()), 2)
                )
        for span, keys in anchored_spans(self.geometry, len(self.path)):
            if keys[0].frame not in span:
                yield Suggestion(frame=span.start, expected_change=len(span))


def _tracked_frames(leg: Leg) -> NDArray[np.int64]:
    frames = leg.frames[1 : leg.kept - leg.closed]
    return np.arange(frames.start, frames.stop, frames.step)
