"""Clips in which every object has ground truth, and what the simulated annotator takes to be true."""

import runpy
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.proposals.scenes import peers_python
from benchmarks.report import shared_folder
from keytrack.domain.matching import iou

LEAST_SIDE = 5  # pixels: a thinner part of an object at the picture's edge cannot be drawn


@cache
def _scorer() -> dict:
    # It needs TrackEval. That environment comes last, so keytrack's own libraries are used where it has them.
    sys.path += map(str, peers_python().parents[1].glob("lib/*/site-packages"))
    return runpy.run_path(str(shared_folder() / "score_scenes.py"))


@cache
def _rows(file: Path) -> NDArray[np.float64]:
    return _scorer()["read"](file)


def overlap(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """The IoU of boxes whose shapes broadcast. It is 0 where one is NaN."""
    a, b = np.broadcast_arrays(np.asarray(a, float), np.asarray(b, float))
    return np.nan_to_num(iou(a.reshape(-1, 4), b.reshape(-1, 4))).reshape(a.shape[:-1])


def share_inside(box: ArrayLike, region: ArrayLike) -> float:
    box, region = np.asarray(box), np.asarray(region)
    inside = np.minimum(box[2:], region[2:]) - np.maximum(box[:2], region[:2])
    return float(np.nan_to_num(inside.clip(0).prod() / (box[2:] - box[:2]).prod()))


@dataclass(frozen=True, eq=False)
class TrueObject:
    boxes: NDArray[np.float64]  # (frames, 4): NaN where the data set has no box
    required: NDArray[np.bool_]  # (frames,): False where the data set lets it be boxed or not
    present: NDArray[np.bool_]  # (frames,): it has a box, and is required on or both before and after it


@dataclass(frozen=True)
class Scene:
    folder: Path
    first_frame: int = 0

    @classmethod
    def named(cls, name: str) -> "Scene":
        """`penguins` is a whole scene, and `penguins:100` is the same from frame 100 on."""
        folder, _, first = name.partition(":")
        return cls(shared_folder() / "scenes" / folder, int(first or 0))

    def objects(self, frames: int, size: tuple[int, int]) -> list[TrueObject]:
        """Those that are required on some frame, clipped to the picture."""
        rows = _rows(self.folder / "gt.txt")
        rows = rows[(rows[:, 0] > self.first_frame) & (rows[:, 0] <= self.first_frame + frames)]
        rows[:, 4:6] += rows[:, 2:4]
        rows[:, 2:6] = rows[:, 2:6].clip(0, np.tile(size, 2))
        rows = rows[(rows[:, 4:6] - rows[:, 2:4]).min(axis=1) >= LEAST_SIDE]
        objects = []
        for number in np.unique(rows[rows[:, 6] != 0, 1]):
            own = rows[rows[:, 1] == number]
            at = own[:, 0].astype(int) - 1 - self.first_frame
            boxes, required = np.full((frames, 4), np.nan), np.zeros(frames, bool)
            boxes[at], required[at] = own[:, 2:6], own[:, 6] != 0
            between = np.maximum.accumulate(required) & np.maximum.accumulate(required[::-1])[::-1]
            objects.append(TrueObject(boxes, required, between & ~np.isnan(boxes[:, 0])))
        return objects

    def is_unlabelled(self, box: ArrayLike, frame: int) -> bool:
        """Whether the box lies in a region in which the data set labelled nothing, and so does not count."""
        rows = _rows(self.folder / "ignore.txt")
        regions = rows[rows[:, 0] == frame + 1 + self.first_frame, 2:6]
        return any(share_inside(box, [*near, *near + size]) > 0.5 for near, size in regions.reshape(-1, 2, 2))

    def hota(self, export: Path) -> float:
        return _scorer()["score"](self.folder, _scorer()["read"](export), self.first_frame)["HOTA"]
