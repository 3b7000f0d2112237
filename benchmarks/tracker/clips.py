"""The labelled clips, cut into tracks as score.py cuts them."""

import runpy
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.report import shared_folder
from keytrack.domain.tracks import Flip, Geometry, KeyFrame
from keytrack_tracker.tracking.engine.videos import TrackRequest

OPEN_END = 80  # frames


class Run(NamedTuple):
    first: int
    boxes: np.ndarray

    def every(self, interval: int, phase: int = 0) -> list[int]:
        return sorted({0, *range(phase, len(self.boxes), interval), len(self.boxes) - 1})

    def geometry(self, keys: list[int], shift: int = 0) -> Geometry:
        return Geometry(
            keys=tuple(KeyFrame(frame=key + shift, box=tuple(self.boxes[key])) for key in keys),
            outside=(Flip(frame=max(keys) + shift + 1, value=True),),
        )

    def wanted(self, keys: list[int]) -> TrackRequest:
        return TrackRequest(self.geometry(keys), self.first, len(self.boxes))

    def parts(self, every: int = OPEN_END) -> list["Run"]:
        """Every so many boxes, one with the `OPEN_END` that follow it."""
        starts = range(0, len(self.boxes) - 1, every)
        return [Run(self.first + start, self.boxes[start : start + OPEN_END + 1]) for start in starts]

    def open_end(self, beyond: int = 0) -> TrackRequest:
        """From the first box alone, to so many frames beyond the last."""
        geometry = Geometry(keys=(KeyFrame(frame=0, box=tuple(self.boxes[0])),))
        return TrackRequest(geometry, self.first, len(self.boxes) + beyond)


def load_clips() -> dict[Path, list[Run]]:
    unbroken_runs = runpy.run_path(str(shared_folder() / "score.py"))["unbroken_runs"]
    return {
        truth.with_name("video.mp4"): [
            Run(int(rows[0, 0]), np.hstack([rows[:, 1:3], rows[:, 1:3] + rows[:, 3:]]))
            for rows in unbroken_runs(truth.parent).values()
        ]
        for truth in sorted(shared_folder().glob("clips/*/gt.txt"))
    }
