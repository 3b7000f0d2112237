"""Plants faults of known kinds in tracks. No track gets more than one."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.faults import FaultKind, Footage
from keytrack.domain.matching import iou

EACH_KIND = 3
LEAST_SECONDS = 1.5  # of a track that gets a fault


class Planted(NamedTuple):
    kind: FaultKind
    tracks: set[int]  # indices
    frames: range


class Planter:
    def __init__(self, tracks: list[FileTrack], frames: range, footage: Footage, seed: int) -> None:
        self.tracks, self.planted = list(tracks), list[Planted]()
        self._frames, self._footage, self._random = frames, footage, np.random.default_rng(seed)
        long = [n for n, track in enumerate(tracks) if len(track.path) >= LEAST_SECONDS * footage.rate]
        self._unused = self._random.permutation(long).tolist()
        for _ in range(EACH_KIND):
            self._stray()
            for plant in (self._swap, self._jump, self._break, self._duplicate):
                if self._unused:
                    plant()

    def _swap(self) -> None:
        """Two tracks that touch change places where they overlap most."""
        for pair in combinations(self._unused, 2):
            a, b = (self.tracks[n].path for n in pair)
            shared, ours, theirs = np.intersect1d(a.frames[2:-2], b.frames[2:-2], return_indices=True)
            overlaps = iou(a.xyxy[ours + 2], b.xyxy[theirs + 2])
            if overlaps.any():
                frame = int(shared[overlaps.argmax()])
                for n, early, late in ((pair[0], a, b), (pair[1], b, a)):
                    self._set(n, Boxes.joined([early[early.frames < frame], late[late.frames >= frame]]))
                    self._unused.remove(n)
                self.planted.append(Planted("swap", set(pair), range(frame - 1, frame + 1)))
                return

    def _jump(self) -> None:
        """For 0.2 to 2 s, the box is 0.5 to 2 of its sides away."""
        path = self.tracks[n := self._unused.pop()].path
        rows, angle = self._rows(path, 0.2, 2), self._random.uniform(0, 2 * np.pi)
        xyxy, size = path.xyxy.copy(), path.xyxy[rows.start, 2:] - path.xyxy[rows.start, :2]
        xyxy[rows] += np.tile(size * (np.cos(angle), np.sin(angle)) * self._random.uniform(0.5, 2), 2)
        self._set(n, replace(path, xyxy=xyxy))
        self.planted.append(Planted("jump", {n}, _span(path[rows.start - 1 : rows.stop + 1])))

    def _break(self) -> None:
        """Up to 1.5 s go missing, and the rest gets a new id."""
        path = self.tracks[n := self._unused.pop()].path
        rows = self._rows(path, 0, 1.5)
        self._set(n, path[: rows.start])
        later = self._add(path[rows.stop :])
        self.planted.append(Planted("break", {n, later}, _span(path[rows.start - 1 : rows.stop + 1])))

    def _duplicate(self) -> None:
        """For 0.3 to 3 s there is a second box, whose sides are off by 7% (one standard deviation)."""
        path = self.tracks[self._unused.pop()].path
        part = path[self._rows(path, 0.3, 3)]
        error = np.tile(part.xyxy[:, 2:] - part.xyxy[:, :2], 2) * self._random.normal(0, 0.07, 4)
        double = self._add(replace(part, xyxy=(part.xyxy + error).astype(np.float32)))
        self.planted.append(Planted("duplicate", {double}, _span(part)))

    def _stray(self) -> None:
        """A box of an object's size stands anywhere for 0.2 to 2 s."""
        width, height, rate = self._footage
        box = self.tracks[self._random.integers(len(self.tracks))].path.xyxy[0]
        corner = self._random.uniform(0, (width, height) - (box[2:] - box[:2]).clip(max=(width, height)))
        length = max(round(self._random.uniform(0.2, 2) * rate), 1)
        frames = self._random.integers(self._frames.start, self._frames.stop - length) + np.arange(length)
        xyxy = np.tile(np.r_[corner, corner + box[2:] - box[:2]], (length, 1)).astype(np.float32)
        stray = Boxes.certain(frames, xyxy)
        self.planted.append(Planted("stray", {self._add(stray)}, _span(stray)))

    def _rows(self, path: Boxes, shortest: float, longest: float) -> slice:
        """So many seconds of the path, with at least two boxes left on either side."""
        length = min(round(self._random.uniform(shortest, longest) * self._footage.rate), len(path) - 5)
        start = int(self._random.integers(2, len(path) - length - 1))
        return slice(start, start + length)

    def _set(self, n: int, path: Boxes) -> None:
        self.tracks[n] = replace(self.tracks[n], path=path)

    def _add(self, path: Boxes) -> int:
        self.tracks.append(FileTrack(len(self.tracks), self.tracks[0].label, path))
        return len(self.tracks) - 1


def _span(path: Boxes) -> range:
    return range(path.frames[0], path.frames[-1] + 1)
