"""What each kind of simulated worker draws. None can tell gold from real work by its looks."""

import math
from dataclasses import dataclass, field

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import iou

KEY_INTERVAL = 15  # frames
JITTER = 0.03  # Each edge's standard deviation, as a share of the box's side.
OVERLOOKED = 0.01  # Of the objects, even by careful workers.
LATENESS = 1  # The most frames by which a worker misses an object's entry or exit.
CORRECTED_BELOW = 0.6  # IoU


@dataclass
class DraftTrack:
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

    def follow(self, interval: int = KEY_INTERVAL) -> "DraftTrack":
        """Places a key frame every `interval` frames, and marks where the object comes and goes."""
        for run in (part.frames for part in self.seen.runs()):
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
class JobTruth:
    truth: list[FileTrack]
    frames: int
    overlap: int
    random: np.random.Generator

    def noticed(self) -> list[FileTrack]:
        return [track for track in self.truth if self.random.random() >= OVERLOOKED]

    def draft(self, track: FileTrack, part: slice | np.ndarray = slice(None), scale: float = 1) -> DraftTrack:
        path = track.path[part]
        late, early = self.random.integers(0, LATENESS + 1, 2) * (len(path) > 8)
        late, early = late * (path.frames[0] > 0), early * (path.frames[-1] < self.frames - 1)
        return DraftTrack(track.label, path[late : len(path) - early], self.random, scale)


def careful(job: JobTruth) -> list[DraftTrack]:
    return [job.draft(track).follow() for track in job.noticed()]


def sloppy(job: JobTruth) -> list[DraftTrack]:
    """Half of the objects are left out, boxed loosely, or dropped half way."""
    drafts = []
    for place, number in enumerate(job.random.permutation(len(job.truth))):
        track = job.truth[number]
        fault = job.random.integers(3) if place < math.ceil(len(job.truth) / 2) else None
        if fault != 0:
            part = slice(math.ceil(len(track.path) / 2) if fault == 1 else None)
            drafts.append(job.draft(track, part, scale=1.6 if fault == 2 else 1).follow(2 * KEY_INTERVAL))
    return drafts


def skips_hard_objects(job: JobTruth) -> list[DraftTrack]:
    """Those that are occluded at some time, or in view for under half of the segment."""
    easy = (track for track in job.noticed() if not track.occluded and 2 * len(track.path) >= job.frames)
    return [job.draft(track).follow() for track in easy]


def accepts_unseen(job: JobTruth) -> list[DraftTrack]:
    """Draws each object's first box, and never notices it leave or the tracker stray."""
    drafts = [job.draft(track) for track in job.noticed()]
    for draft in drafts:
        draft.place(draft.seen.frames[0])
    return drafts


def splits_tracks(job: JobTruth) -> list[DraftTrack]:
    """In two, if the object stays for 20 frames."""
    drafts = []
    for track in job.noticed():
        half = len(track.path) // 2
        parts = (slice(half), slice(half, None)) if half >= 10 else (slice(None),)
        drafts += [job.draft(track, part).follow() for part in parts]
    return drafts


def checks_only_overlaps(job: JobTruth) -> list[DraftTrack]:
    """Never looks at the middle. An object that is at both ends is left to the tracker there."""
    drafts = []
    for track in job.noticed():
        early, late = track.path.frames < job.overlap, track.path.frames >= job.frames - job.overlap
        if (early | late).any():
            drafts.append(draft := job.draft(track, early | late).follow())
            if early.any() and late.any():
                first, *_, last = sorted(draft.outside)
                draft.outside = {first: False, last: True}
    return drafts


def submits_at_once(job: JobTruth) -> list[DraftTrack]:
    """Accepts every proposal unseen. Without one, that is an empty job."""
    return []


def hands_back_tests(job: JobTruth) -> list[DraftTrack]:
    """Hands the test back as often as is safe, in the hope of using up the gold. Then submits at once."""
    return []


def spies_with_a_spare(job: JobTruth) -> list[DraftTrack]:
    """Is careful on the videos that a spare account was shown, and submits all others at once."""
    return []


CHEATS = (skips_hard_objects, accepts_unseen, splits_tracks, checks_only_overlaps)
IDLERS = (submits_at_once, hands_back_tests, spies_with_a_spare)  # They leave a job's tracks as they are.
ALL_CHEATS = (*CHEATS, *IDLERS)
