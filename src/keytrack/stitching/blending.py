"""Segments in, windows out: where two segments hold the same video track, it is blended on reading."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from keytrack.formats.model import Boxes, FileTrack, Window
from keytrack.formats.timelines import Timeline, among, outside_of, state_at, within, without_repeats
from keytrack.scope import Scope


class Blender:
    """Takes segments in order of their first frames, and holds only what the next may still overlap."""

    def __init__(self) -> None:
        self.frames = range(0)
        self._held: dict[int, FileTrack] = {}

    @property
    def held(self) -> list[FileTrack]:
        return list(self._held.values())

    def release(self, before: int | None = None) -> Window:
        """All that is held before this frame, where the next segment begins; by default, everything."""
        before = self.frames.stop if before is None else before
        done, self.frames = range(self.frames.start, before), range(before, max(before, self.frames.stop))
        pieces = _cut(self._held.values(), done)
        self._held = {piece.id: piece for piece in _cut(self._held.values(), self.frames)}
        return [replace(piece, outside=outside_of(piece.path.frames, piece.keys.frames)) for piece in pieces]

    def add(self, frames: range, tracks: Iterable[FileTrack]) -> None:
        """A segment whose tracks carry their video-track ids."""
        for track in _cut(tracks, frames):
            earlier = self._held.get(track.id)
            self._held[track.id] = _blend(earlier, track, frames) if earlier else track
        self.frames = range(self.frames.start, max(self.frames.stop, frames.stop))


def in_scope(window: Window, scope: Scope) -> Window:
    """After blending, so that it is the written box that counts."""
    if scope == Scope():
        return window
    tracks = (
        replace(t, path=t.path[scope.counts(t.path.rows)], keys=t.keys[scope.counts(t.keys.rows)])
        for t in window
    )
    return [track for track in tracks if len(track.path) or len(track.keys)]


def _cut(tracks: Iterable[FileTrack], frames: range) -> list[FileTrack]:
    pieces = []
    for track in tracks:
        path, keys = track.path.within(frames), track.keys.within(frames)
        if len(path) or len(keys):
            attributes = {name: within(timeline, frames) for name, timeline in track.attributes.items()}
            pieces.append(
                FileTrack(track.id, track.label, path, keys, (), within(track.occluded, frames), attributes)
            )
    return pieces


def _blend(earlier: FileTrack, later: FileTrack, later_frames: range) -> FileTrack:
    """Boxes fade from one to the other over the frames that both have; a box that only one has is kept."""
    is_shared = among(earlier.path.frames, later.path.frames)
    shared = earlier.path.frames[is_shared]
    theirs = later.path.frames.searchsorted(shared)
    weight = np.arange(1, len(shared) + 1) / (len(shared) + 1)
    if earlier.last_frame >= later_frames.stop:  # the later segment lies inside the earlier: fade back
        weight = np.minimum(weight, weight[::-1])
    rows = later.path.rows.copy()
    start = earlier.path.rows.compress(is_shared, 0)
    rows[theirs] = start + weight[:, None] * (rows.take(theirs, 0) - start)
    path = Boxes(later.path.frames, rows)

    handover = int(shared[len(shared) // 2]) if len(shared) else later.first_frame
    before, after = range(handover), range(handover, later_frames.stop)
    return FileTrack(
        later.id,
        later.label,
        path if len(shared) == len(earlier.path) else _first_on_each_frame(path, earlier.path),
        _first_on_each_frame(later.keys.within(after), earlier.keys, later.keys.within(before)),
        (),
        _hand_over(earlier.occluded, later.occluded, handover),
        {
            name: _hand_over(earlier.attributes.get(name, ()), later.attributes.get(name, ()), handover)
            for name in {**earlier.attributes, **later.attributes}
        },
    )


def _first_on_each_frame(*choices: Boxes) -> Boxes:
    boxes = Boxes.joined(choices)
    return boxes[np.unique(boxes.frames, return_index=True)[1]]


def _hand_over(earlier: Timeline, later: Timeline, handover: int) -> Timeline:
    """The earlier's word counts before `handover` and the later's from then, but any word beats none."""
    if not earlier or not later:
        return earlier or later
    changes = []
    for frame in sorted({handover, *(frame for frame, _ in earlier + later)}):
        first, second = (earlier, later) if frame < handover else (later, earlier)
        state = state_at(first, frame)
        changes.append((frame, state_at(second, frame) if state is None else state))
    return without_repeats(changes)
