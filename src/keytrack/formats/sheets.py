"""What the writers share: the boxes of some tracks as columns, with a row for each box."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.extreme_boxes import SMALLEST_SIDE
from keytrack.domain.timelines import States, among, is_set, state_at
from keytrack.formats.decimals import ROWS_AT_ONCE

_Item = TypeVar("_Item")


class Sheet:
    """Track after track, each in order of frame."""

    def __init__(self, tracks: Sequence[FileTrack]) -> None:
        self.tracks = tracks
        boxes = Boxes.joined([track.path for track in tracks])
        self.frames, self.confidence = boxes.frames, boxes.confidence
        self.ids = self.each(lambda track: track.id)
        corners = np.ascontiguousarray(boxes.xyxy.T, np.float64).round(2)
        self.near = corners[:2]  # left and top
        self.sides = np.maximum(corners[2:] - self.near, SMALLEST_SIDE)
        self.far = self.near + self.sides
        self.occluded = self.joined(lambda track: is_set(track.occluded, track.path.frames))

    def each(self, value: Callable[[FileTrack], Any]) -> NDArray[Any]:
        return np.repeat([value(track) for track in self.tracks], [len(track.path) for track in self.tracks])

    def joined(self, column: Callable[[FileTrack], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([column(track) for track in self.tracks])

    def keyed(self) -> NDArray[np.bool_]:
        return self.joined(lambda track: among(track.path.frames, track.keys.frames))

    def texts(self, render: Callable[[FileTrack, States], str]) -> NDArray[np.bytes_]:
        """`render` is called only where a track's attributes change."""

        def column(track: FileTrack) -> NDArray[np.bytes_]:
            frames, timelines = track.path.frames, track.attributes
            first, last = int(frames[0]), int(frames[-1])
            starts = sorted(
                {first, *(f for line in timelines.values() for f, _ in line if first < f <= last)}
            )
            states = [{name: state_at(line, start) for name, line in timelines.items()} for start in starts]
            texts = np.array([render(track, each).encode() for each in states])
            return texts[np.searchsorted(starts, frames, side="right") - 1]

        return self.joined(column)

    def by_frame(self) -> NDArray[np.intp]:
        return np.lexsort((self.ids, self.frames))


def sheets(windows: Iterable[Window]) -> Iterator[Sheet]:
    """Small windows share a sheet, since each call of NumPy's has its price."""
    tracks, rows = [], 0
    for window in windows:
        tracks += [track for track in window if len(track.path)]
        rows += sum(len(track.path) for track in window)
        if rows >= ROWS_AT_ONCE // 2:
            yield Sheet(tracks)
            tracks, rows = [], 0
    if tracks:
        yield Sheet(tracks)


def slices(track: FileTrack) -> Iterator[tuple[Sheet, int | None]]:
    """A track, which may be hours long, in parts. With each comes the frame that the next begins on."""
    for start in range(0, len(track.path), ROWS_AT_ONCE):
        stop = start + ROWS_AT_ONCE
        following = int(track.path.frames[stop]) if stop < len(track.path) else None
        yield Sheet([replace(track, path=track.path[start:stop])]), following


def on_each_frame(
    frames: Iterable[int], windows: Iterable[Window], items: Callable[[Sheet], Sequence[_Item]]
) -> Iterator[tuple[int, list[_Item]]]:
    """Each of `frames`, which ascend, with the items of its boxes. `items` gives one for each row."""

    def in_order() -> Iterator[tuple[int, _Item]]:
        for sheet in sheets(windows):
            found, order = items(sheet), sheet.by_frame()
            yield from zip(sheet.frames[order].tolist(), map(found.__getitem__, order.tolist()), strict=True)

    rest = in_order()
    ahead = next(rest, None)
    for frame in frames:
        own = []
        while ahead and ahead[0] <= frame:
            if ahead[0] == frame:
                own.append(ahead[1])
            ahead = next(rest, None)
        yield frame, own
