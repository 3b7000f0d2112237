"""A track as arrays of boxes, with frames counted from 0 in the whole video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.paths import BoxPath
from keytrack.domain.timelines import Timeline, without_repeats
from keytrack.domain.tracks import Flip, Geometry, KeyFrame


@dataclass(frozen=True, slots=True, eq=False)
class Boxes:
    """Rows that begin with left, top, right, bottom, on frames that ascend."""

    frames: NDArray[np.int64]
    rows: NDArray[Any]

    @classmethod
    def of_path(cls, path: BoxPath, first: int = 0) -> Self:
        (visible,) = (~np.isnan(path[:, 0])).nonzero()
        return cls(visible + first, path.take(visible, 0))

    @classmethod
    def of_keys(cls, keys: Sequence[KeyFrame], first: int = 0) -> Self:
        frames = np.array([key.frame + first for key in keys], np.int64)
        return cls(frames, np.array([key.box for key in keys], np.float64).reshape(-1, 4))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([p.frames for p in parts]), np.concatenate([p.rows for p in parts]))

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Boxes":
        if isinstance(which, slice):
            return Boxes(self.frames[which], self.rows[which])
        places = np.flatnonzero(which) if which.dtype == bool else which
        return Boxes(self.frames[places], self.rows.take(places, 0))  # several times as fast as indexing

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Boxes)
            and np.array_equal(self.frames, other.frames)
            and np.array_equal(self.rows, other.rows)
        )

    def as_keys(self) -> "Boxes":
        """Of a path. Through text, so that 10.1 stays 10.1 and does not become 10.100000381."""
        return Boxes(self.frames, self.rows[:, :4].astype(str).astype(np.float64))

    def key_frames(self, first: int) -> tuple[KeyFrame, ...]:
        """Of key boxes, with frames counted from `first`."""
        keys = zip(self.frames.tolist(), self.rows.tolist(), strict=True)
        return tuple(KeyFrame(frame=frame - first, box=box) for frame, box in keys)

    def runs(self) -> list["Boxes"]:
        """Each with a box on every frame from its first to its last."""
        starts = np.flatnonzero(np.diff(self.frames, prepend=-2) > 1).tolist()
        return [self[start:stop] for start, stop in pairwise([*starts, len(self)])]

    def within(self, frames: range) -> "Boxes":
        start, stop = self.frames.searchsorted(frames.start), self.frames.searchsorted(frames.stop)
        return Boxes(self.frames[start:stop], self.rows[start:stop])


NO_KEYS = Boxes.of_keys(())


@dataclass(frozen=True, slots=True)
class FileTrack:
    """One object. Labels and attributes go by name."""

    id: int
    label: str
    path: Boxes  # float32, with the confidence as a fifth column; no row where there is no box
    keys: Boxes = field(default_factory=lambda: NO_KEYS)  # float64; none if the format has no key frames
    outside: Timeline = ()
    occluded: Timeline = ()
    attributes: Mapping[str, Timeline] = field(default_factory=dict)

    @property
    def first_frame(self) -> int:
        return int(min(self.keys.frames[:1].tolist() + self.path.frames[:1].tolist()))

    @property
    def last_frame(self) -> int:
        return int(max(self.keys.frames[-1:].tolist() + self.path.frames[-1:].tolist()))

    def geometry(self, first: int = 0) -> Geometry:
        """What to track, with frames counted from `first`. It turns outside after the track's last box.

        Where the file names no key frames, every box is one, and the frames between are to be filled.
        """
        stop = self.last_frame + 1
        outside = (*(change for change in self.outside if change[0] < stop), (stop, True))
        return Geometry(
            keys=self._keys_or_boxes().key_frames(first),
            outside=_flips(outside, first),
            occluded=_flips(self.occluded, first),
        )

    def with_path(self, path: BoxPath, first: int = 0) -> "FileTrack":
        """This track, once `geometry` has been tracked. Row 0 of `path` is frame `first`."""
        return replace(self, keys=self._keys_or_boxes(), path=Boxes.of_path(path, first))

    def scaled(self, x: float, y: float) -> "FileTrack":
        if x == y == 1:
            return self
        path = Boxes(self.path.frames, (self.path.rows * (x, y, x, y, 1)).astype(np.float32))
        return replace(self, path=path, keys=Boxes(self.keys.frames, self.keys.rows * (x, y, x, y)))

    def _keys_or_boxes(self) -> Boxes:
        return self.keys if len(self.keys) else self.path.as_keys()


def _flips(timeline: Timeline, first: int) -> tuple[Flip, ...]:
    states = {max(frame - first, 0): bool(state) for frame, state in timeline}
    return tuple(Flip(frame=frame, value=state) for frame, state in states.items())


# The pieces of all tracks within a run of frames. Writers take windows in order of time, one after
# another, so that a long video never has to be in memory. A track goes on in later windows under its id.
Window = Sequence[FileTrack]


def joined(pieces: Sequence[FileTrack]) -> FileTrack:
    """One track from its pieces, which follow each other in time."""
    last_frame = pieces[-1].last_frame

    def timeline(parts: list[Timeline]) -> Timeline:
        changes = parts[0] if len(parts) == 1 else without_repeats(chain.from_iterable(parts))
        is_closed = changes and changes[-1][1] is None and changes[-1][0] > last_frame
        return changes[:-1] if is_closed else changes  # after the last box there is nothing to leak into

    names = dict.fromkeys(name for piece in pieces for name in piece.attributes)
    attributes = {name: timeline([piece.attributes.get(name, ()) for piece in pieces]) for name in names}
    return FileTrack(
        pieces[0].id,
        pieces[0].label,
        Boxes.joined([piece.path for piece in pieces]),
        Boxes.joined([piece.keys for piece in pieces]),
        timeline([piece.outside for piece in pieces]),
        timeline([piece.occluded for piece in pieces]),
        {name: changes for name, changes in attributes.items() if changes},
    )
