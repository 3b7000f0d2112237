"""What the writers share: the boxes of some tracks as columns, with a row for each box."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.extreme_boxes import MIN_SIDE
from keytrack.domain.timelines import States, is_set, isin_sorted, state_at
from keytrack.formats.common.row_formatting import BATCH_ROWS

_Item = TypeVar("_Item")


class BoxColumns:
    """Track after track, each in order of frame."""

    def __init__(self, tracks: Sequence[FileTrack]) -> None:
        self.tracks = tracks
        boxes = Boxes.joined([track.path for track in tracks])
        self.frames, self.confidence = boxes.frames, boxes.confidence
        self.ids = self.per_track(lambda track: track.id)
        corners = np.ascontiguousarray(boxes.xyxy.T, np.float64).round(2)
        self.top_left = corners[:2]  # left and top
        self.sizes = np.maximum(corners[2:] - self.top_left, MIN_SIDE)
        self.bottom_right = self.top_left + self.sizes
        self.occluded = self.per_box(lambda track: is_set(track.occluded, track.path.frames))

    def per_track(self, value: Callable[[FileTrack], Any]) -> NDArray[Any]:
        return np.repeat([value(track) for track in self.tracks], [len(track.path) for track in self.tracks])

    def per_box(self, column: Callable[[FileTrack], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([column(track) for track in self.tracks])

    def is_key_frame(self) -> NDArray[np.bool_]:
        return self.per_box(lambda track: isin_sorted(track.path.frames, track.keys.frames))

    def attribute_texts(self, render: Callable[[FileTrack, States], str]) -> NDArray[np.bytes_]:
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

        return self.per_box(column)

    def frame_order(self) -> NDArray[np.intp]:
        return np.lexsort((self.ids, self.frames))


def window_batches(windows: Iterable[Window]) -> Iterator[BoxColumns]:
    """Small windows share a batch, since each call of NumPy's has its price."""
    tracks, rows = [], 0
    for window in windows:
        tracks += [track for track in window if len(track.path)]
        rows += sum(len(track.path) for track in window)
        if rows >= BATCH_ROWS // 2:
            yield BoxColumns(tracks)
            tracks, rows = [], 0
    if tracks:
        yield BoxColumns(tracks)


def track_batches(track: FileTrack) -> Iterator[tuple[BoxColumns, int | None]]:
    """A track, which may be hours long, in parts. With each comes the frame that the next begins on."""
    for start in range(0, len(track.path), BATCH_ROWS):
        stop = start + BATCH_ROWS
        next_frame = int(track.path.frames[stop]) if stop < len(track.path) else None
        yield BoxColumns([replace(track, path=track.path[start:stop])]), next_frame


def group_by_frame(
    frames: Iterable[int], windows: Iterable[Window], items: Callable[[BoxColumns], Sequence[_Item]]
) -> Iterator[tuple[int, list[_Item]]]:
    """Each of `frames`, which ascend, with the items of its boxes. `items` gives one for each row."""

    def in_order() -> Iterator[tuple[int, _Item]]:
        for batch in window_batches(windows):
            found, order = items(batch), batch.frame_order()
            yield from zip(batch.frames[order].tolist(), map(found.__getitem__, order.tolist()), strict=True)

    rest = in_order()
    ahead = next(rest, None)
    for frame in frames:
        own = []
        while ahead and ahead[0] <= frame:
            if ahead[0] == frame:
                own.append(ahead[1])
            ahead = next(rest, None)
        yield frame, own
