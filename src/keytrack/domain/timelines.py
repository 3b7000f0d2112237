"""Timelines: the changes of one flag or attribute, as (frame, state) pairs in order of frame."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

# None is "untouched": nobody has set it. It holds before the first change, and is not the same as False.
State = bool | str | None
Timeline = tuple[tuple[int, State], ...]
States = Mapping[str, State]  # of a track's attributes on one frame

_FRAME = itemgetter(0)


def state_at(timeline: Timeline, frame: int) -> State:
    """The state on one frame."""
    changes = bisect_right(timeline, frame, key=_FRAME)
    return timeline[changes - 1][1] if changes else None


def isin_sorted(frames: NDArray[np.int64], ascending: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`np.isin(frames, ascending)`, but much quicker on short arrays."""
    return np.less(ascending.searchsorted(frames), ascending.searchsorted(frames, "right"))


def is_set(timeline: Timeline, frames: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A mask of the `frames` on which the state is True."""
    if not timeline:
        return np.zeros(len(frames), bool)
    states = np.array([False, *(state is True for _, state in timeline)])
    return states[np.searchsorted([since for since, _ in timeline], frames, side="right")]


def timeline_from_flags(frames: NDArray[np.int64], flags: NDArray[np.bool_]) -> Timeline:
    """The timeline of a flag that has these values on these frames. It starts as False."""
    changed = flags != np.concatenate([[False], flags[:-1]])
    return tuple(zip(frames[changed].tolist(), flags[changed].tolist(), strict=True))


def timelines_from_states(frames: NDArray[np.int64], rows: Sequence[States]) -> dict[str, Timeline]:
    """A timeline for each attribute, from its states on these frames.

    Some formats list only the flags that are set, so a flag that disappears becomes False.
    """
    changes: dict[str, list[tuple[int, State]]] = {}
    before: States = {}
    for frame, states in zip(frames.tolist(), rows, strict=False):
        if states is not before and states != before:
            for name in {**before, **states}:
                state = states.get(name, False if isinstance(before.get(name), bool) else None)
                changes.setdefault(name, []).append((frame, state))
            before = states
    return {name: timeline for name, line in changes.items() if (timeline := drop_repeats(line))}


def outside_timeline(visible: NDArray[np.int64], keys: NDArray[np.int64], step: int = 1) -> Timeline:
    """The outside timeline of a track that has a box on just the `visible` frames."""
    changes: list[tuple[int, State]] = []
    if len(keys) and (not len(visible) or keys[0] < visible[0]):
        changes.append((int(keys[0]), True))  # a first key frame would otherwise make it visible
    if len(visible):
        changes.append((int(visible[0]), False))
        for last in (visible[1:] - visible[:-1] > step).nonzero()[0].tolist():
            changes += [(int(visible[last]) + 1, True), (int(visible[last + 1]), False)]
        changes.append((int(visible[-1]) + 1, True))
    return tuple(changes)


def drop_repeats(changes: Iterable[tuple[int, State]]) -> Timeline:
    """Drop changes that repeat the previous state. Of two changes on one frame, the later counts."""
    kept: list[tuple[int, State]] = []
    before: State = None
    for frame, state in dict(changes).items():
        if state != before:
            kept.append((frame, state))
        before = state
    return tuple(kept)


def clip_timeline(timeline: Timeline, frames: range) -> Timeline:
    """A timeline with the same states within `frames`, and None on all other frames."""
    if not timeline:
        return ()
    inside = (change for change in timeline if frames.start < change[0] < frames.stop)
    return drop_repeats([(frames.start, state_at(timeline, frames.start)), *inside, (frames.stop, None)])
