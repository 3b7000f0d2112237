"""Splits a track into chunks: runs of frames that a method fills in one call, and that fit in memory.

A gap is the frames between two key frames. An open end has a key frame on one side only. A stretch is either,
and has one chunk or more.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.paths import BoxPath, anchored_spans
from keytrack.domain.tracks import Box, Geometry, KeyFrame
from keytrack_tracker.tracking.engine.clues import ChunkClues
from keytrack_tracker.tracking.methods.base import Memory

OPEN_FRAMES = 30  # With no key frame ahead, so many frames are tracked at a time...
_LOOK_AHEAD = 10  # ...and this many more may show where a hidden object went.
_STEADY_FRAMES = 10  # Speed is measured over at least so many frames, or drawing noise would dominate.


@dataclass(frozen=True)
class Chunk:
    """Everything that these frames' boxes depend on, apart from the pixels. It is also their cache key."""

    frames: range  # Runs backward before a span's first key frame.
    kept: int  # How many of the frames get their box from this chunk. The rest are look-ahead.
    start: Box | None  # None until the chunk before has ended.
    start_key: KeyFrame  # The key frame from which the stretch begins.
    speed: tuple[float, float]  # Pixels a frame at the start. Used only without `end_key`.
    curvature: float | None  # See `Problem`. None with no key frame on either side.
    end_key: KeyFrame | None  # The next key frame, which a long gap's early chunks do not reach.
    examples: tuple[KeyFrame, ...]
    occluded: tuple[bool, ...]
    memory: Memory | None = None  # What the chunk before left. It is compared by identity.
    clues: ChunkClues | None = None

    @property
    def starts_on_key(self) -> bool:
        return self.start_key.frame == self.frames[0]

    @property
    def closed(self) -> bool:
        """Whether the chunk ends on a key frame."""
        return self.end_key is not None and self.end_key.frame == self.frames[-1]

    @property
    def earliest(self) -> int:
        return min(self.frames[0], self.frames[-1])

    @property
    def latest(self) -> int:
        """The last frame that must have been decoded."""
        return max(self.frames[0], self.frames[-1], *(key.frame for key in self.examples))


class ChunkResult(NamedTuple):
    """What tracking a chunk gives, with an entry for each of its frames."""

    path: BoxPath
    expected_change: NDArray[np.float32]  # in frames, were this one to get a key frame
    presence: NDArray[np.uint8]  # values of `Presence`
    memory: Memory | None

    @property
    def nbytes(self) -> int:
        parts = self.path.boxes, self.path.confidence, self.path.origin, self.expected_change, self.presence
        return sum(part.nbytes for part in parts) + (self.memory.nbytes if self.memory else 0)


def plan_chunks(geometry: Geometry, frames: int, max_frames: int) -> list[list[Chunk]]:
    """Returns the chunks of each stretch of a track of `frames` frames. None spans more than `max_frames`."""
    planner = _Planner(geometry, frames, max_frames)
    stretches = []
    for span, keys in anchored_spans(geometry, frames):
        if keys[0].frame in span:
            stretches.append(planner.chunks(keys[0], None, range(keys[0].frame, span.start - 1, -1)))
            stretches += [
                planner.chunks(
                    a,
                    b,
                    range(a.frame, b.frame + 1),
                    curvature=_curvature(keys[max(n - 1, 0) : n + 3], b.frame - a.frame),
                )
                for n, (a, b) in enumerate(pairwise(keys))
            ]
            stretches.append(
                planner.chunks(keys[-1], None, range(keys[-1].frame, span.stop), _last_speed(keys))
            )
    return [chunks for chunks in stretches if chunks]


def speed_between(earlier: Sequence[float], later: Sequence[float], frames: int) -> tuple[float, float]:
    """The (x, y) speed of a box's centre, in pixels a frame, given its corners `frames` apart."""
    left, top, right, bottom = ((b - a) / frames for a, b in zip(earlier, later, strict=True))
    return (left + right) / 2, (top + bottom) / 2


def _last_speed(keys: Sequence[KeyFrame]) -> tuple[float, float]:
    if len(keys) < 2:
        return 0, 0
    return speed_between(keys[-2].box, keys[-1].box, max(keys[-1].frame - keys[-2].frame, _STEADY_FRAMES))


def _curvature(keys: Sequence[KeyFrame], frames: int) -> float | None:
    """How far from a straight line the middle of a gap of `frames` frames may lie, in boxes.

    It assumes the largest acceleration among `keys`. None with fewer than three.
    """
    curvatures = []
    for before, key, after in zip(keys, keys[1:], keys[2:], strict=False):
        x, y = speed_between(before.box, key.box, key.frame - before.frame)
        next_x, next_y = speed_between(key.box, after.box, after.frame - key.frame)
        left, top, right, bottom = key.box
        turn = math.hypot((next_x - x) / max(right - left, 1), (next_y - y) / max(bottom - top, 1))
        curvatures.append(turn / (after.frame - before.frame) * frames**2 / 4)
    return max(curvatures, default=None)


class _Planner:
    def __init__(self, geometry: Geometry, frames: int, max_frames: int) -> None:
        self._max_frames = max_frames
        self._flips = geometry.occluded
        self._flip_frames = [flip.frame for flip in geometry.occluded]
        spans = anchored_spans(geometry, frames)
        used = [key for span, keys in spans for key in keys if key.frame in span]
        self._unoccluded = [key for key in used if not self._is_occluded(key.frame)]
        self._unoccluded_frames = [key.frame for key in self._unoccluded]

    def chunks(
        self,
        start: KeyFrame,
        end_key: KeyFrame | None,
        frames: range,
        speed: tuple[float, float] = (0, 0),
        curvature: float | None = None,
    ) -> list[Chunk]:
        chunks: list[Chunk] = []
        while len(frames) > (2 if end_key and not chunks else 1):
            whole = len(frames) <= (self._max_frames if end_key else OPEN_FRAMES + _LOOK_AHEAD + 1)
            seen = frames if whole else frames[: OPEN_FRAMES + _LOOK_AHEAD + 1]
            kept = len(seen) if whole else OPEN_FRAMES + 1
            examples = self._examples(start, end_key, horizon=min(seen[0], seen[-1]) + self._max_frames)
            occluded = tuple(map(self._is_occluded, seen)) if self._flips else (False,) * len(seen)
            chunks.append(
                Chunk(
                    seen,
                    kept,
                    None if chunks else start.box,
                    start,
                    speed,
                    curvature,
                    end_key,
                    examples,
                    occluded,
                )
            )
            frames = frames[kept - 1 :]
        return chunks

    def _examples(self, start: KeyFrame, end_key: KeyFrame | None, horizon: int) -> tuple[KeyFrame, ...]:
        """Key frames to learn from: the stretch's own and one on either side, unless they are occluded."""
        own = [start, end_key] if end_key else [start]
        before = bisect_left(self._unoccluded_frames, start.frame)
        after = bisect_left(self._unoccluded_frames, own[-1].frame + 1)
        clear = [key for key in own if not self._is_occluded(key.frame)]
        clear += self._unoccluded[max(before - 1, 0) : before] + self._unoccluded[after : after + 1]
        return tuple(key for key in clear if key.frame < horizon or key is start) or (start,)

    def _is_occluded(self, frame: int) -> bool:
        flips = bisect_left(self._flip_frames, frame + 1)
        return flips > 0 and self._flips[flips - 1].value
