"""What is known about a video besides its pixels and a track's key frames."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Self

import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.matching import iou
from keytrack.domain.tracks import KeyFrame

_SAME_OBJECT = 0.5  # IoU


@dataclass(frozen=True)
class ChunkClues:
    """The part of `Clues` for one chunk, with its frame numbers. Equal content compares equal."""

    detections: Detections = field(compare=False)
    others: Detections = field(compare=False)
    digest: bytes


@dataclass(frozen=True, eq=False)
class Clues:
    """Boxes in source pixels, with frames numbered as the video's."""

    detections: Detections = field(default_factory=Detections.none)  # of this kind of object; scores 0 to 1
    others: Detections = field(default_factory=Detections.none)  # the boxes of other tracks, with their ids

    @classmethod
    def from_file(cls, detections: Detections, label: str) -> Self:
        """Takes a file's detections of this label, or all if it does not know the label.

        Scores on another scale than 0 to 1 are replaced by their ranks.
        """
        if label in detections.labels:
            detections = detections.of_label(label)
        scores = detections.scores
        if ((scores < 0) | (scores > 1)).any():
            ranks = np.sort(scores).searchsorted(scores, "right") / len(scores)
            detections = replace(detections, scores=ranks.astype(np.float32))
        return cls(detections)

    def of_chunk(self, first: int, frames: range, keys: list[KeyFrame]) -> ChunkClues | None:
        """For `frames`, which count from the video's frame `first`. None if nothing is known there.

        A track that lies on one of the `keys` is left out: it has drifted onto this object, or is its double.
        """
        same: list[int] = []
        for key in keys:
            there = self.others.within(range(first + key.frame, first + key.frame + 1))
            same += there.ids[iou(there.xyxy, np.array([key.box])) > _SAME_OBJECT].tolist()
        span = range(first + min(frames), first + max(frames) + 1)
        others = self.others.within(span)
        parts = [
            part[np.flatnonzero((part.xyxy[:, 2:] > part.xyxy[:, :2]).all(axis=1))].shifted(-first)
            for part in (self.detections.within(span), others[~np.isin(others.ids, same)])
        ]
        if not any(map(len, parts)):
            return None
        columns = (column for part in parts for column in (part.frames, part.xyxy, part.scores))
        digest = sha256(b"|".join(column.tobytes() for column in columns)).digest()
        return ChunkClues(parts[0], parts[1], digest)
