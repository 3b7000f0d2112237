"""What every writer consumes: batches of boxes as NumPy columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import IGNORED
from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.extreme_boxes import MIN_SIDE
from keytrack.domain.timelines import States, is_set, isin_sorted, state_at
from keytrack.formats.common.row_formatting import BATCH_ROWS

_Item = TypeVar("_Item")


class BoxColumns:
    """The n boxes of some tracks, track after track, each in order of frame.

    `frames`, `ids`, `confidence` and `occluded` have shape (n,). `top_left`, `bottom_right` and `sizes` have
    shape (2, n), x before y, in pixels rounded to two decimals.
    """

    def __init__(self, tracks: Sequence[FileTrack]) -> None:
        self.tracks = tracks
        boxes = Boxes.joined([track.path for track in tracks])
        self.frames, self.confidence = boxes.frames, boxes.confidence
        self.ids = self.per_track(lambda track: track.id)
        corners = np.ascontiguousarray(boxes.xyxy.T, np.float64).round(2)
        self.top_left = corners[:2]
        self.sizes = np.maximum(corners[2:] - self.top_left, MIN_SIDE)
        self.bottom_right = self.top_left + self.sizes
        self.occluded = self.per_box(lambda track: is_set(track.occluded, track.path.frames))

    def per_track(self, value: Callable[[FileTrack], Any]) -> NDArray[Any]:
        """An (n,) column in which each box has its track's `value`."""
        return np.repeat([value(track) for track in self.tracks], [len(track.path) for track in self.tracks])

    def per_box(self, column: Callable[[FileTrack], NDArray[Any]]) -> NDArray[Any]:
        """An (n,) column from a function that gives a value for each box of a track."""
        return np.concatenate([column(track) for track in self.tracks])

    def is_ignored(self) -> NDArray[np.bool_]:
        return self.per_box(lambda track: is_set(track.attributes.get(IGNORED, ()), track.path.frames))

    def is_key_frame(self) -> NDArray[np.bool_]:
        return self.per_box(lambda track: isin_sorted(track.path.frames, track.keys.frames))

    def attribute_texts(self, render: Callable[[FileTrack, States], str]) -> NDArray[np.bytes_]:
        """Each box's attributes as an (n,) column of bytes. `render` is called only where they change."""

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
        """The row indices, sorted by frame and then by track id."""
        return np.lexsort((self.ids, self.frames))


def window_batches(windows: Iterable[Window]) -> Iterator[BoxColumns]:
    """The windows' boxes in batches. Small windows are merged, to spread the overhead of NumPy calls."""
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
    """One track's boxes in batches, each with the first frame of the next batch, or None for the last."""
    for start in range(0, len(track.path), BATCH_ROWS):
        stop = start + BATCH_ROWS
        next_frame = int(track.path.frames[stop]) if stop < len(track.path) else None
        yield BoxColumns([replace(track, path=track.path[start:stop])]), next_frame


def group_by_frame(
    frames: Iterable[int], windows: Iterable[Window], items: Callable[[BoxColumns], Sequence[_Item]]
) -> Iterator[tuple[int, list[_Item]]]:
    """Yield each of the ascending `frames` with the items of its boxes. `items` gives one for each row."""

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
