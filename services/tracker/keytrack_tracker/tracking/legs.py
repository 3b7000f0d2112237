"""Cutting a track into legs: runs of frames that are tracked in one go, and fit in memory."""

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

OPEN_FRAMES = 30  # With no key frame ahead, the search window is centred anew this often...
_LOOK_AHEAD = 10  # ...after looking this much further, to tell the object from what passes it.
_STEADY_FRAMES = 10  # Over fewer, a move says more about the hand that drew it than about speed.


@dataclass(frozen=True)
class Leg:
    """All that these frames' boxes depend on, apart from the pixels."""

    frames: range  # Runs backward before a span's first key frame.
    kept: int  # The frames after so many are only looked at.
    start: Box | None  # None until the leg before has ended.
    drawn: bool  # Whether the start is a key frame.
    speed: tuple[float, float]  # Pixels a frame on arriving at the start. It counts only with no goal.
    bend: float | None  # See `Gap`. None with no key frame on either side.
    goal: KeyFrame | None  # The next key frame, which a long gap's early legs do not reach.
    examples: tuple[KeyFrame, ...]
    hidden: tuple[bool, ...]

    @property
    def closed(self) -> bool:
        return self.goal is not None and self.goal.frame == self.frames[-1]

    @property
    def earliest(self) -> int:
        return min(self.frames[0], self.frames[-1])

    @property
    def latest(self) -> int:
        """The last frame that must have been decoded."""
        return max(self.frames[0], self.frames[-1], *(key.frame for key in self.examples))


class LegResult(NamedTuple):
    """What tracking a leg gives, with an entry for each of its frames."""

    path: BoxPath
    expected_change: NDArray[np.float32]  # in frames, were this one to get a key frame

    @property
    def nbytes(self) -> int:
        return sum(
            a.nbytes for a in (self.path.boxes, self.path.confidence, self.path.origin, self.expected_change)
        )


def plan_legs(geometry: Geometry, frames: int, longest: int) -> list[list[Leg]]:
    """The legs of each gap and each open end. None looks further than `longest` frames from its start."""
    planner = _Planner(geometry, frames, longest)
    stretches = []
    for span, keys in anchored_spans(geometry, frames):
        if keys[0].frame in span:
            stretches.append(planner.legs(keys[0], None, range(keys[0].frame, span.start - 1, -1)))
            stretches += [
                planner.legs(
                    a,
                    b,
                    range(a.frame, b.frame + 1),
                    bend=_bend(keys[max(n - 1, 0) : n + 3], b.frame - a.frame),
                )
                for n, (a, b) in enumerate(pairwise(keys))
            ]
            stretches.append(
                planner.legs(keys[-1], None, range(keys[-1].frame, span.stop), _last_speed(keys))
            )
    return [legs for legs in stretches if legs]


def speed_between(earlier: Sequence[float], later: Sequence[float], frames: int) -> tuple[float, float]:
    """Of the centre of a box."""
    left, top, right, bottom = ((b - a) / frames for a, b in zip(earlier, later, strict=True))
    return (left + right) / 2, (top + bottom) / 2


def _last_speed(keys: Sequence[KeyFrame]) -> tuple[float, float]:
    if len(keys) < 2:
        return 0, 0
    return speed_between(keys[-2].box, keys[-1].box, max(keys[-1].frame - keys[-2].frame, _STEADY_FRAMES))


def _bend(keys: Sequence[KeyFrame], frames: int) -> float | None:
    """How far the middle of so many frames leaves a straight line, at the key frames' most acceleration."""
    bends = []
    for before, key, after in zip(keys, keys[1:], keys[2:], strict=False):
        x, y = speed_between(before.box, key.box, key.frame - before.frame)
        next_x, next_y = speed_between(key.box, after.box, after.frame - key.frame)
        left, top, right, bottom = key.box
        turn = math.hypot((next_x - x) / max(right - left, 1), (next_y - y) / max(bottom - top, 1))
        bends.append(turn / (after.frame - before.frame) * frames**2 / 4)
    return max(bends, default=None)


class _Planner:
    def __init__(self, geometry: Geometry, frames: int, longest: int) -> None:
        self._longest = longest
        self._flips = geometry.occluded
        self._flip_frames = [flip.frame for flip in geometry.occluded]
        spans = anchored_spans(geometry, frames)
        used = [key for span, keys in spans for key in keys if key.frame in span]
        self._clear = [key for key in used if not self._hidden(key.frame)]
        self._clear_frames = [key.frame for key in self._clear]

    def legs(
        self,
        start: KeyFrame,
        goal: KeyFrame | None,
        frames: range,
        speed: tuple[float, float] = (0, 0),
        bend: float | None = None,
    ) -> list[Leg]:
        legs: list[Leg] = []
        while len(frames) > (2 if goal and not legs else 1):
            whole = len(frames) <= (self._longest if goal else OPEN_FRAMES + _LOOK_AHEAD + 1)
            seen = frames if whole else frames[: OPEN_FRAMES + _LOOK_AHEAD + 1]
            kept = len(seen) if whole else OPEN_FRAMES + 1
            examples = self._examples(start, goal, horizon=min(seen[0], seen[-1]) + self._longest)
            hidden = tuple(map(self._hidden, seen)) if self._flips else (False,) * len(seen)
            legs.append(
                Leg(seen, kept, None if legs else start.box, not legs, speed, bend, goal, examples, hidden)
            )
            frames = frames[kept - 1 :]
        return legs

    def _examples(self, start: KeyFrame, goal: KeyFrame | None, horizon: int) -> tuple[KeyFrame, ...]:
        """The stretch's own key frames and one on either side, but none that shows what hides the object."""
        own = [start, goal] if goal else [start]
        before = bisect_left(self._clear_frames, start.frame)
        after = bisect_left(self._clear_frames, own[-1].frame + 1)
        clear = [key for key in own if not self._hidden(key.frame)]
        clear += self._clear[max(before - 1, 0) : before] + self._clear[after : after + 1]
        return tuple(key for key in clear if key.frame < horizon or key is start) or (start,)

    def _hidden(self, frame: int) -> bool:
        flips = bisect_left(self._flip_frames, frame + 1)
        return flips > 0 and self._flips[flips - 1].value
