"""A detector's boxes, which belong to no track yet."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

NO_ID = -1
_HEADER = b"KTD1"


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """Arrays with a row for each box, in order of frames. A frame with no row may not have been looked at."""

    labels: tuple[str, ...]
    frames: NDArray[np.int64]  # (n,)
    xyxy: NDArray[np.float32]  # (n, 4): left, top, right, bottom in pixels
    scores: NDArray[np.float32]  # (n,): on any scale, higher where the detector is surer
    classes: NDArray[np.int32]  # (n,): indices into `labels`
    ids: NDArray[np.int64]  # (n,): the track that an online tracker gave the box, or `NO_ID`

    @classmethod
    def of(
        cls, labels: Sequence[str], frames: Any, xyxy: Any, scores: Any, classes: Any = 0, ids: Any = NO_ID
    ) -> Self:
        """From arrays or lists in any order of frames. A single value stands for every row."""
        boxes = np.asarray(xyxy, np.float32).reshape(-1, 4)

        def column(values: Any, dtype: type) -> NDArray[Any]:
            return np.broadcast_to(np.asarray(values, dtype), len(boxes))

        order = column(frames, np.int64).argsort(kind="stable")
        return cls(
            tuple(labels),
            column(frames, np.int64)[order],
            boxes[order],
            column(scores, np.float32)[order],
            column(classes, np.int32)[order],
            column(ids, np.int64)[order],
        )

    @classmethod
    def none(cls, labels: Sequence[str] = ()) -> Self:
        return cls.of(labels, [], [], [])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One or more that have the same labels."""
        return cls.of(
            parts[0].labels, *map(np.concatenate, zip(*(part._columns for part in parts), strict=True))
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        if not blob.startswith(_HEADER):
            raise ValueError(f"unknown detections format {blob[: len(_HEADER)]!r}")
        labels, *columns = np.load(io.BytesIO(blob[len(_HEADER) :])).values()
        return cls.of(labels.tolist(), *columns)

    def to_bytes(self) -> bytes:
        """Detections format version 1: a header, and NumPy's archive of the labels and the five arrays."""
        file = io.BytesIO()
        np.savez(file, np.array(self.labels, str), *self._columns)
        return _HEADER + file.getvalue()

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Detections":
        """Selects by position: a slice, a mask or ascending indices."""
        return Detections(self.labels, *(column[rows] for column in self._columns))

    def within(self, frames: range) -> "Detections":
        """Those on these frames, without copying."""
        return self[slice(*self.frames.searchsorted((frames.start, frames.stop)).tolist())]

    def of_label(self, label: str) -> "Detections":
        return self[self.classes == (self.labels.index(label) if label in self.labels else -1)]

    def shifted(self, frames: int) -> "Detections":
        return replace(self, frames=self.frames + frames)

    @property
    def _columns(self) -> tuple[NDArray[Any], ...]:
        return self.frames, self.xyxy, self.scores, self.classes, self.ids
