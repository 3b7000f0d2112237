"""A track as arrays of boxes, with frames counted from 0 in the whole video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.path_codec import encoded_confidence
from keytrack.domain.paths import BoxPath, Origin, empty_path
from keytrack.domain.timelines import Timeline, drop_repeats
from keytrack.domain.tracks import Flip, Geometry, KeyFrame


@dataclass(frozen=True, slots=True, eq=False)
class Boxes:
    """One object's boxes on some frames. Unlike a `BoxPath`, it has no entry for a frame without a box."""

    frames: NDArray[np.int64]  # (n,), ascending
    xyxy: NDArray[Any]  # (n, 4): left, top, right, bottom in pixels
    confidence: NDArray[np.float32]  # (n,): from 0 to 1, as files state it

    @classmethod
    def certain(cls, frames: NDArray[np.int64], xyxy: NDArray[Any]) -> Self:
        """Boxes with a confidence of 1, such as key frames or ground truth."""
        return cls(frames, xyxy, np.ones(len(frames), np.float32))

    @classmethod
    def of_path(cls, path: BoxPath, first: int = 0) -> Self:
        """The visible boxes of a path that begins on frame `first`."""
        (visible,) = path.visible.nonzero()
        return cls(visible + first, path.boxes.take(visible, 0), encoded_confidence(path)[visible])

    @classmethod
    def of_keys(cls, keys: Sequence[KeyFrame], first: int = 0) -> Self:
        """The boxes of key frames, with `first` added to their frame numbers."""
        frames = np.array([key.frame + first for key in keys], np.int64)
        return cls.certain(frames, np.array([key.box for key in keys], np.float64).reshape(-1, 4))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenates one or more, without sorting."""
        return cls(
            np.concatenate([part.frames for part in parts]),
            np.concatenate([part.xyxy for part in parts]),
            np.concatenate([part.confidence for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Boxes":
        """Selects by position, not by frame number: a slice, a mask or indices. It may share memory."""
        if isinstance(which, slice):
            return Boxes(self.frames[which], self.xyxy[which], self.confidence[which])
        indices = which.nonzero()[0] if which.dtype == bool else which
        if which.dtype == bool and len(indices) == len(self.frames):
            return self
        # `take` is several times as fast as indexing a 2-D array.
        return Boxes(self.frames[indices], self.xyxy.take(indices, 0), self.confidence[indices])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Boxes)
            and np.array_equal(self.frames, other.frames)
            and np.array_equal(self.xyxy, other.xyxy)
            and np.array_equal(self.confidence, other.confidence)
        )

    def as_keys(self) -> "Boxes":
        """Widens float32 boxes to float64 through text, so that 10.1 does not become 10.100000381."""
        return Boxes.certain(self.frames, self.xyxy.astype(str).astype(np.float64))

    def as_path(self, frames: range, placed: NDArray[np.int64]) -> BoxPath:
        """A path over `frames`, which must hold every box. A person placed those on the frames `placed`."""
        path, is_placed = empty_path(len(frames)), np.isin(self.frames, placed)
        confidence = np.where(is_placed, np.float32(1), self.confidence)
        path[self.frames - frames.start] = BoxPath(self.xyxy, confidence, Origin.of(is_placed, confidence))
        return path

    def key_frames(self, first: int) -> tuple[KeyFrame, ...]:
        """Every box as a key frame, with frames counted from `first`."""
        keys = zip(self.frames.tolist(), self.xyxy.tolist(), strict=True)
        return tuple(KeyFrame(frame=frame - first, box=box) for frame, box in keys)

    def runs(self) -> list["Boxes"]:
        """Splits the boxes into runs of consecutive frames."""
        starts = np.flatnonzero(np.diff(self.frames, prepend=-2) > 1).tolist()
        return [self[start:stop] for start, stop in pairwise([*starts, len(self)])]

    def within(self, frames: range) -> "Boxes":
        """The boxes on these frames, without copying."""
        start, stop = self.frames.searchsorted((frames.start, frames.stop)).tolist()
        return self if stop - start == len(self.frames) else self[start:stop]


NO_KEYS = Boxes.of_keys(())


@dataclass(frozen=True, slots=True)
class FileTrack:
    """One object. Labels and attributes go by name."""

    id: int
    label: str
    path: Boxes  # float32; every box of the track
    keys: Boxes = field(default_factory=lambda: NO_KEYS)  # float64; those that a person placed, if known
    outside: Timeline = ()
    occluded: Timeline = ()
    attributes: Mapping[str, Timeline] = field(default_factory=dict)

    @property
    def first_frame(self) -> int:
        return int(min(self.keys.frames[:1].tolist() + self.path.frames[:1].tolist()))

    @property
    def last_frame(self) -> int:
        return int(max(self.keys.frames[-1:].tolist() + self.path.frames[-1:].tolist()))

    def geometry(self, first: int = 0, extend: int = 0) -> Geometry:
        """What to track, with frames counted from `first`. It goes on `extend` frames past the last box.

        Where the file names no key frames, every box is one, and the frames between are to be filled.
        """
        stop = self.last_frame + 1
        outside = (*(change for change in self.outside if change[0] < stop), (stop + extend, True))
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
        path = replace(self.path, xyxy=(self.path.xyxy * (x, y, x, y)).astype(np.float32))
        return replace(self, path=path, keys=replace(self.keys, xyxy=self.keys.xyxy * (x, y, x, y)))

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
        changes = parts[0] if len(parts) == 1 else drop_repeats(chain.from_iterable(parts))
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
