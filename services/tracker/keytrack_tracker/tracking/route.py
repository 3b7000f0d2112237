"""One track on its way from key frames to a path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.paths import BoxPath, Suggestion, anchored_spans, empty_path, straight_path
from keytrack.domain.tracks import Geometry
from keytrack_tracker.tracking.legs import OPEN_FRAMES, Leg, LegResult, plan_legs, speed_between


class Route:
    """Row 0 of `path` is frame `first` of the video. Legs count frames as the geometry does."""

    def __init__(self, geometry: Geometry, first: int, frames: int, longest: int) -> None:
        self.geometry, self.first = geometry, first
        self.stretches = plan_legs(geometry, frames, longest)
        self.path = straight_path(geometry, frames)
        self._change = np.zeros(frames, np.float32)
        self._waiting = {id(leg) for legs in self.stretches for leg in legs}
        self._kept_suggestions: list[Suggestion] = []

    @property
    def complete(self) -> bool:
        return not self._waiting

    def waits_for(self, leg: Leg) -> bool:
        return id(leg) in self._waiting

    def started(self, leg: Leg) -> Leg:
        """With the box at which the leg before it ended."""
        if leg.start:
            return leg
        earlier, start = self.path.boxes[
            [leg.frames[0] - OPEN_FRAMES * leg.frames.step, leg.frames[0]]
        ].tolist()
        return replace(leg, start=tuple(start), speed=speed_between(earlier, start, OPEN_FRAMES))

    def record(self, leg: Leg, result: LegResult) -> None:
        """Copies a leg's result into the path, without its known boxes and its look-ahead."""
        frames = _tracked_frames(leg)
        new = slice(1, len(frames) + 1)
        self.path[frames], self._change[frames] = result.path[new], result.expected_change[new]
        self._waiting.discard(id(leg))

    def stretch_frames(self) -> list[tuple[range, bool]]:
        """The frames of each gap, open end and span without a key frame, and whether it has a key frame."""
        return [(_frames_of(legs), True) for legs in self.stretches] + [
            (span, False) for span in self._unkeyed_spans()
        ]

    def keep(self, frames: range, rows: BoxPath, suggestions: Sequence[Suggestion]) -> None:
        """Take these rows for one of `stretch_frames`, in place of tracking it."""
        self.path[frames.start : frames.stop] = rows
        for legs in self.stretches:
            if _frames_of(legs) == frames:
                self.stretches.remove(legs)
                self._waiting -= {id(leg) for leg in legs}
                self._kept_suggestions += [each for each in suggestions if each.frame in frames]
                break

    def partial_path(self) -> BoxPath:
        """The path so far, with no box where legs still wait."""
        path = self.path.copy()
        for leg in (leg for legs in self.stretches for leg in legs if self.waits_for(leg)):
            frames = _tracked_frames(leg)
            path[frames] = empty_path(len(frames))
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
        yield from self._kept_suggestions
        for span in self._unkeyed_spans():
            yield Suggestion(frame=span.start, expected_change=len(span))

    def _unkeyed_spans(self) -> list[range]:
        return [
            span for span, keys in anchored_spans(self.geometry, len(self.path)) if keys[0].frame not in span
        ]


def _frames_of(legs: Sequence[Leg]) -> range:
    """Ascending, with the key frames at its ends."""
    first, last = sorted((legs[0].frames[0], legs[-1].frames[-1]))
    return range(first, last + 1)


def _tracked_frames(leg: Leg) -> NDArray[np.int64]:
    frames = leg.frames[1 : leg.kept - leg.closed]
    return np.arange(frames.start, frames.stop, frames.step)
