"""What a video's tracks come to: enough to count, split and browse a data set without reading its boxes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

SUMMARY_FORMAT = 1  # A stored summary of another version is made again.
SIZE_EDGES = (8, 16, 32, 64, 128, 256, 512)  # pixels, of the square root of a box's area
PLACE_GRID = (18, 32)  # rows and columns

Spans = NDArray[np.int64]  # (n, 2): first frames and stops, ascending and apart


class LabelSummary(NamedTuple):
    runs: NDArray[Any]  # (n, 3): a track's id, and the first frame and the stop of a run of its boxes
    sizes: NDArray[Any]  # boxes below, between and above `SIZE_EDGES`
    places: NDArray[Any]  # boxes by the cell of `PLACE_GRID` that has their centre
    examples: NDArray[Any]  # (tracks, 6), in order of id: the id, and the frame and corners of a clear box

    def boxes_by_run(self, spans: Spans) -> NDArray[np.int64]:
        """(n,): how many frames of each run lie in the spans."""
        if not len(spans):
            return np.zeros(len(self.runs), np.int64)
        before = np.concatenate([[0], np.cumsum(spans[:, 1] - spans[:, 0])])
        covered = np.interp(self.runs[:, 1:], spans.ravel(), np.repeat(before, 2)[1:-1])
        return np.asarray(np.rint(covered[:, 1] - covered[:, 0]), np.int64)

    def track_lengths(self) -> NDArray[np.int64]:
        """Boxes of each track, in order of id."""
        tracks = self.examples[:, 0].searchsorted(self.runs[:, 0])
        return np.bincount(tracks, self.runs[:, 2] - self.runs[:, 1], len(self.examples)).astype(np.int64)


_STORED = (("<i4", (-1, 3)), ("<i8", (-1,)), ("<i8", PLACE_GRID), ("<f8", (-1, 6)))


@dataclass(frozen=True)
class VideoSummary:
    annotated: Spans
    labels: Mapping[str, LabelSummary]  # by name, those that have a box

    def to_bytes(self) -> bytes:
        labels = {
            name: [array.astype(dtype).tobytes() for array, (dtype, _) in zip(each, _STORED, strict=True)]
            for name, each in self.labels.items()
        }
        return msgspec.msgpack.encode([self.annotated.astype("<i8").tobytes(), labels])

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        annotated, labels = msgspec.msgpack.decode(blob, type=tuple[bytes, dict[str, list[bytes]]])

        def arrays(parts: list[bytes]) -> LabelSummary:
            pairs = zip(parts, _STORED, strict=True)
            return LabelSummary(
                *(np.frombuffer(part, dtype).reshape(shape) for part, (dtype, shape) in pairs)
            )

        spans = np.frombuffer(annotated, "<i8").reshape(-1, 2)
        return cls(spans, {name: arrays(parts) for name, parts in labels.items()})


def spans_of(frames: NDArray[np.int64]) -> Spans:
    """The runs of ascending frames."""
    breaks = np.flatnonzero(np.diff(frames) > 1)
    firsts, lasts = np.append(frames[:1], frames[breaks + 1]), np.append(frames[breaks], frames[-1:])
    return np.column_stack([firsts, lasts + 1])


def frames_of(spans: Spans) -> NDArray[np.int64]:
    lengths = spans[:, 1] - spans[:, 0]
    return np.repeat(spans[:, 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
