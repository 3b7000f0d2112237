"""The changes of one flag or attribute, as plain values."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# None is "untouched": nobody said. It holds before the first change, and is not the same as False.
State = bool | str | None
Timeline = tuple[tuple[int, State], ...]


def state_at(timeline: Timeline, frame: int) -> State:
    return next((state for since, state in reversed(timeline) if since <= frame), None)


def is_set(timeline: Timeline, frames: NDArray[np.int64]) -> NDArray[np.bool_]:
    states = np.array([False, *(state is True for _, state in timeline)])
    return states[np.searchsorted([since for since, _ in timeline], frames, side="right")]


def from_flags(frames: NDArray[np.int64], flags: NDArray[np.bool_]) -> Timeline:
    changed = np.diff(flags, prepend=False)
    return tuple(zip(frames[changed].tolist(), flags[changed].tolist(), strict=True))


def without_repeats(changes: Iterable[tuple[int, State]], before: State = None) -> Timeline:
    kept = []
    for frame, state in changes:
        if state != before:
            kept.append((frame, state))
        before = state
    return tuple(kept)


def within(timeline: Timeline, frames: range, default: State = None) -> Timeline:
    """The part inside `frames`. It opens with the state on their first, so nothing earlier leaks in."""
    opening = state_at(timeline, frames.start)
    later = (change for change in timeline if frames.start < change[0] < frames.stop)
    return ((frames.start, default if opening is None else opening), *later)
