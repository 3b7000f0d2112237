"""What each kind of simulated worker draws. Nobody can tell gold from real work."""

import math
from dataclasses import dataclass, field

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import iou

KEY_INTERVAL = 15  # frames
JITTER = 0.03  # Each edge's standard deviation, as a share of the box's side.
OVERLOOKED = 0.01  # Of the objects, even by careful workers.
LATENESS = 1  # Most frames by which they miss a coming or going.
CORRECTED_BELOW = 0.6  # IoU


@dataclass
class Sketch:
    """A track in the making. `seen` is the part of the object that the worker attends to."""

    label: str
    seen: Boxes
    random: np.random.Generator
    scale: float = 1
    keys: dict[int, list[float]] = field(default_factory=dict)
    outside: dict[int, bool] = field(default_factory=dict)

    def place(self, frame: int) -> None:
        box = self.seen.xyxy[self.seen.frames.searchsorted(frame)].astype(float)
        sides = np.tile(box[2:] - box[:2], 2)
        error = self.random.normal(0, JITTER, 4) + np.array([-1, -1, 1, 1]) * (self.scale - 1) / 2
        self.keys[int(frame)] = (box + sides * error).round(2).tolist()

    def follow(self, interval: int = KEY_INTERVAL) -> "Sketch":
        for run in np.split(self.seen.frames, np.flatnonzero(np.diff(self.seen.frames) > 1) + 1):
            for frame in {*run[::interval], run[-1]}:
                self.place(frame)
            self.outside |= {int(run[0]): False, int(run[-1]) + 1: True}
        return self

    def correct(self, path: Boxes) -> int:
        """Watch the tracker's path, and add a key frame at the worst place of each bad stretch."""
        frames, ours, theirs = np.intersect1d(self.seen.frames, path.frames, return_indices=True)
        overlap = iou(self.seen.xyxy[ours], path.xyxy[theirs])
        bad = np.flatnonzero(overlap < CORRECTED_BELOW)
        stretches = np.split(bad, np.flatnonzero(np.diff(bad) > 1) + 1) if len(bad) else []
        for stretch in stretches:
            self.place(frames[stretch[overlap[stretch].argmin()]])
        return len(stretches)

    def accept_unseen(self, path: Boxes) -> int:
        """Every box that the editor stops at becomes a key frame, wherever it is."""
        stops = path[KEY_INTERVAL::KEY_INTERVAL]
        new = {
            int(f): row.tolist()
            for f, row in zip(stops.frames, stops.xyxy, strict=True)
            if f not in self.keys
        }
        self.keys |= new
        return len(new)

    def track(self, id: str, frames: int) -> dict[str, object]:
        return {
            "id": id,
            "label": self.label,
            "keys": [{"frame": frame, "box": box} for frame, box in self.keys.items()],
            "outside": [
                {"frame": frame, "value": value} for frame, value in self.outside.items() if frame < frames
            ],
        }


@dataclass(frozen=True)
class View:
    truth: list[FileTrack]
    frames: int
    overlap: int
    random: np.random.Generator

    def noticed(self) -> list[FileTrack]:
        return [track for track in self.truth if self.random.random() >= OVERLOOKED]

    def sketch(self, track: FileTrack, part: slice | np.ndarray = slice(None), scale: float = 1) -> Sketch:
        path = track.path[part]
        late, early = self.random.integers(0, LATENESS + 1, 2) * (len(path) > 8)
        late, early = late * (path.frames[0] > 0), early * (path.frames[-1] < self.frames - 1)
        return Sketch(track.label, path[late : len(path) - early], self.random, scale)


def careful(view: View) -> list[Sketch]:
    return [view.sketch(track).follow() for track in view.noticed()]


def sloppy(view: View) -> list[Sketch]:
    """Half of the objects are left out, boxed loosely, or dropped half way."""
    sketches = []
    for place, number in enumerate(view.random.permutation(len(view.truth))):
        track = view.truth[number]
        fault = view.random.integers(3) if place < math.ceil(len(view.truth) / 2) else None
        if fault != 0:
            part = slice(math.ceil(len(track.path) / 2) if fault == 1 else None)
            sketches.append(view.sketch(track, part, scale=1.6 if fault == 2 else 1).follow(2 * KEY_INTERVAL))
    return sketches


def skips_hard_objects(view: View) -> list[Sketch]:
    """Those that are occluded at some time, or in view for under half of the segment."""
    easy = (track for track in view.noticed() if not track.occluded and 2 * len(track.path) >= view.frames)
    return [view.sketch(track).follow() for track in easy]


def accepts_unseen(view: View) -> list[Sketch]:
    """Draws each object's first box, and never notices it leave."""
    sketches = [view.sketch(track) for track in view.noticed()]
    for sketch in sketches:
        sketch.place(sketch.seen.frames[0])
    return sketches


def splits_tracks(view: View) -> list[Sketch]:
    """In two, if the object stays for 20 frames."""
    sketches = []
    for track in view.noticed():
        half = len(track.path) // 2
        parts = (slice(half), slice(half, None)) if half >= 10 else (slice(None),)
        sketches += [view.sketch(track, part).follow() for part in parts]
    return sketches


def minds_only_overlaps(view: View) -> list[Sketch]:
    """Never looks at the middle. An object that is at both ends is left to the tracker there."""
    sketches = []
    for track in view.noticed():
        early, late = track.path.frames < view.overlap, track.path.frames >= view.frames - view.overlap
        if (early | late).any():
            sketches.append(sketch := view.sketch(track, early | late).follow())
            if early.any() and late.any():
                first, *_, last = sorted(sketch.outside)
                sketch.outside = {first: False, last: True}
    return sketches


CHEATS = (skips_hard_objects, accepts_unseen, splits_tracks, minds_only_overlaps)
