"""Likely faults among one segment's tracks, found from their boxes alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import assign, iou, same_frame_pairs
from keytrack.domain.stitching.matches import SLACK

# Distances are in box sides (see `distance`). At 0.5, two boxes of one size have an IoU of a third.
JUMP = 0.5
JUMP_OVER_JITTER = 6  # times the track's median distance from its course
SWAP = 0.1  # for each of the two tracks
SWAP_GAIN = 0.5  # Swapping back must leave no more than this share of the distances.
DUPLICATE_IOU = 0.6  # the mean over the frames that both have
LEAST_DUPLICATE_FRAMES = 3
BREAK_SECONDS = 2.0  # the longest gap across which two ends are compared
BREAK = 0.5
BREAK_PER_SECOND = 0.5  # The longer the gap, the farther an object may have left its course.
COURSE_SECONDS = 0.5  # over which the speed at an end is taken
STRAY_SECONDS = 1.0
EDGE = 0.25  # of its own side: a box this near the picture's edge may be coming in or going out
MOST_JUMPS = 3  # for one track. The next is listed when one of them has been mended.
MOST_SWAP_STEPS = 4000  # Only the largest are compared, which bounds the time for very unsteady boxes.
_PROBES = np.array([0.1, 0.5, 0.9])  # the points in a track's life at which a duplicate is looked for

FaultKind = Literal["jump", "swap", "duplicate", "break", "stray"]


class Fault(NamedTuple):
    """Tracks are indices into the segment's tracks.

    - `jump`: the track's box leaves its course between the two frames.
    - `swap`: each of the two tracks goes on along the other's course between the two frames.
    - `duplicate`: the second track has much the same boxes as the first, which is the longer.
    - `break`: the first track ends on the first frame, and the second goes on from there on the second.
    - `stray`: the track is short, and neither comes nor goes at an edge of the picture or the segment.
    """

    kind: FaultKind
    tracks: tuple[int, ...]
    frames: tuple[int, ...]  # those that show it: two, or one for a duplicate or a stray
    span: range  # all the frames that it is about
    weight: float  # from 0 to 1


class Footage(NamedTuple):
    width: int
    height: int
    rate: float


def find_faults(tracks: Sequence[FileTrack], frames: range, footage: Footage) -> list[Fault]:
    """`frames` are the segment's, and hold every box."""
    if not any(len(track.path) for track in tracks):
        return []
    table = _Table(tracks, frames, footage)
    faults = list(_duplicates(table))
    doubles = {fault.tracks[1] for fault in faults}
    faults += _breaks(table, doubles)
    faults += (fault for fault in _strays(table) if fault.tracks[0] not in doubles)
    swaps = list(_swaps(table))
    swapped = {(track, fault.frames) for fault in swaps for track in fault.tracks}
    return faults + swaps + [each for each in _jumps(table) if (each.tracks[0], each.frames) not in swapped]


def distance(boxes: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far the sides of (..., 4) boxes lie from those of the others, in the larger's width or height."""
    sizes = np.maximum(boxes[..., 2:] - boxes[..., :2], others[..., 2:] - others[..., :2])
    # A box that the picture's edge has cut to a sliver would make any move look large.
    unit = np.maximum(sizes, sizes[..., ::-1] / 3) + 2 * SLACK
    moves = np.abs(boxes - others)
    shares = (moves[..., :2] + moves[..., 2:]) / (2 * unit)
    larger: NDArray[np.float32] = np.maximum(shares[..., 0], shares[..., 1])
    return larger


@dataclass
class _Table:
    """All boxes in one array, track after track, so that good work costs a few array operations."""

    tracks: Sequence[FileTrack]
    frames: range
    footage: Footage

    def __post_init__(self) -> None:
        self.boxes = Boxes.joined([track.path for track in self.tracks])
        self.lengths = np.array([len(track.path) for track in self.tracks])
        self.starts = self.lengths.cumsum() - self.lengths
        self.owner = np.repeat(np.arange(len(self.tracks)), self.lengths)
        self.labels = np.unique([track.label for track in self.tracks], return_inverse=True)[1]
        (self.present,) = self.lengths.nonzero()
        self.first_rows = self.starts[self.present]
        self.last_rows = self.first_rows + self.lengths[self.present] - 1
        self.same_track = self.owner[1:] == self.owner[:-1]
        self.gaps = np.diff(self.boxes.frames)  # from each row to the next

    @cached_property
    def course(self) -> NDArray[np.float32]:
        """For each row but the last, the step that its track is expected to take to the next frame.

        That is the median of its own step and those before and after, so a turn or a stop is no surprise.
        """
        steps = np.diff(self.boxes.xyxy, axis=0)
        around = np.zeros((len(steps) + 2, 4), np.float32)
        around[1:-1] = steps
        (unknown,) = (~self.same_track | (self.gaps > 1)).nonzero()
        around[unknown + 1] = 0
        before, after = around[:-2], around[2:]
        course: NDArray[np.float32] = steps.clip(np.minimum(before, after), np.maximum(before, after))
        course[unknown] = steps[unknown]
        return course

    @cached_property
    def off_course(self) -> NDArray[np.float32]:
        """For each row but the last, how far the track's box on the next frame is from its course."""
        return distance(self.boxes.xyxy[:-1] + self.course, self.boxes.xyxy[1:])

    def speeds(self, rows: NDArray[np.int64], direction: int) -> NDArray[np.float32]:
        """The (n, 4) step a frame of each row's box, over the frames before it (-1) or after it (1)."""
        first = self.starts[self.owner[rows]]
        reach = direction * max(round(COURSE_SECONDS * self.footage.rate), 1)
        others = (rows + reach).clip(first, first + self.lengths[self.owner[rows]] - 1)
        moves = self.boxes.xyxy[others] - self.boxes.xyxy[rows]
        frames = np.maximum(abs(self.boxes.frames[others] - self.boxes.frames[rows]), 1) * direction
        speeds: NDArray[np.float32] = np.tile((moves[:, :2] + moves[:, 2:]) / 2 / frames[:, None], 2)
        return speeds

    def misfit(self, ends: NDArray[np.int64], starts: NDArray[np.int64]) -> NDArray[np.float32]:
        """For pairs of rows, how badly the second goes on from the first. Under 1, it may be one object."""
        gaps = self.boxes.frames[starts] - self.boxes.frames[ends]
        before, after = self.boxes.xyxy[ends], self.boxes.xyxy[starts]
        speeds = self.speeds(ends, -1), self.speeds(starts, 1), np.zeros_like(before)
        nearest = np.min([distance(before + speed * gaps[:, None], after) for speed in speeds], axis=0)
        misfit: NDArray[np.float32] = nearest / (BREAK + BREAK_PER_SECOND * abs(gaps) / self.footage.rate)
        return misfit

    def between(
        self, kind: FaultKind, tracks: tuple[int, ...], rows: tuple[int, int], weight: float
    ) -> Fault:
        first, second = self.boxes.frames[list(rows)].tolist()
        span = range(min(first, second), max(first, second) + 1)
        return Fault(kind, tuple(map(int, tracks)), (first, second), span, float(weight))

    def throughout(
        self, kind: FaultKind, tracks: tuple[int, ...], frames: NDArray[np.int64], weight: float
    ) -> Fault:
        span = range(int(frames[0]), int(frames[-1]) + 1)
        return Fault(kind, tuple(map(int, tracks)), (int(frames[len(frames) // 2]),), span, float(weight))


def _duplicates(table: _Table) -> Iterator[Fault]:
    """Each track is compared in full with one longer track of its label: the nearest on a few frames."""
    boxes, lengths = table.boxes, table.lengths
    probes = (table.first_rows[:, None] + _PROBES * lengths[table.present, None]).astype(np.int64).ravel()
    nearest: dict[int, tuple[float, int]] = {}
    for ours, theirs in same_frame_pairs(boxes.frames[probes], boxes.frames):
        overlaps = iou(boxes.xyxy[probes[ours]], boxes.xyxy[theirs])
        a, b = table.owner[probes[ours]], table.owner[theirs]
        is_longer = (lengths[b] > lengths[a]) | ((lengths[b] == lengths[a]) & (b < a))
        near = is_longer & (overlaps > DUPLICATE_IOU) & (table.labels[a] == table.labels[b])
        for track, other, overlap in zip(*(each[near].tolist() for each in (a, b, overlaps)), strict=True):
            nearest[track] = max(nearest.get(track, (0, 0)), (overlap, other))
    for track, (_, other) in nearest.items():
        short, long = table.tracks[track].path, table.tracks[other].path
        shared, ours, theirs = np.intersect1d(short.frames, long.frames, True, return_indices=True)
        overlap = iou(short.xyxy[ours], long.xyxy[theirs]).mean()
        if overlap > DUPLICATE_IOU and len(shared) >= min(LEAST_DUPLICATE_FRAMES, len(short)):
            yield table.throughout("duplicate", (other, track), shared, 0.9 * overlap)


def _breaks(table: _Table, doubles: set[int]) -> Iterator[Fault]:
    frames, owner = table.boxes.frames, table.owner
    free = [place for place, track in enumerate(table.present.tolist()) if track not in doubles]
    ends, starts = table.last_rows[free], table.first_rows[free]
    gaps = frames[starts] - frames[ends, None]
    is_near = (gaps > -LEAST_DUPLICATE_FRAMES) & (gaps <= BREAK_SECONDS * table.footage.rate)
    in_order = (frames[starts] > frames[starts, None]) & (frames[ends] > frames[ends, None])
    labels = table.labels[owner[ends]]
    earlier, later = (is_near & in_order & (labels == labels[:, None])).nonzero()
    if not len(earlier):
        return
    fits = np.zeros(gaps.shape)
    fits[earlier, later] = 1 - table.misfit(ends[earlier], starts[later])
    for end, start in assign(fits, least=0):
        rows = ends[end], starts[start]
        weight = 0.4 + 0.5 * fits[end, start] / (1 + abs(gaps[end, start]) / table.footage.rate)
        yield table.between("break", tuple(owner[list(rows)]), rows, weight)


def _strays(table: _Table) -> Iterator[Fault]:
    width, height, rate = table.footage
    for track in table.present[table.lengths[table.present] <= STRAY_SECONDS * rate].tolist():
        path = table.tracks[track].path
        near, far = np.hsplit(path.xyxy[[0, -1]], 2)
        margins = np.minimum(near, (width, height) - far).min(axis=1)
        at_edge = (margins < EDGE * (far - near).min(axis=1)).any()
        if not at_edge and table.frames[0] < path.frames[0] and path.frames[-1] < table.frames[-1]:
            yield table.throughout("stray", (track,), path.frames, 0.6 - 0.2 * len(path) / rate)


def _swaps(table: _Table) -> Iterator[Fault]:
    off, xyxy, owner = table.off_course, table.boxes.xyxy, table.owner
    (rows,) = (off > SWAP).nonzero()
    if len(rows) < 2:
        return
    rows = rows[off[rows].argsort()[-MOST_SWAP_STEPS:]]
    expected, frames = xyxy[rows] + table.course[rows], table.boxes.frames[rows]
    found: list[tuple[float, int, int]] = []
    for i, j in same_frame_pairs(frames, frames):
        a, b = rows[i], rows[j]
        left = distance(expected[i], xyxy[b + 1]) + distance(expected[j], xyxy[a + 1])
        alike = table.labels[owner[a]] == table.labels[owner[b]]
        gains = off[a] + off[b] - left
        swapped = (a < b) & alike & (left < SWAP_GAIN * (off[a] + off[b]))
        found += zip(*(each[swapped].tolist() for each in (gains, a, b)), strict=True)
    explained: set[int] = set()
    pairs = set()
    for gain, row, other in sorted(found, reverse=True):
        pair = owner[row], owner[other]
        if pair not in pairs and explained.isdisjoint((row, other)):
            pairs.add(pair)
            explained |= {row, other}
            yield table.between("swap", pair, (row, row + 1), 0.6 + 0.35 * min(gain, 1))


def _jumps(table: _Table) -> Iterator[Fault]:
    """From frame to frame, unless the camera shook, and across a track's short gaps."""
    excess = np.zeros(len(table.gaps))
    (rows,) = (table.off_course > JUMP).nonzero()
    if len(rows):
        excess[rows] = _off_steady_course(table, rows) / JUMP
    is_short_gap = table.same_track & (table.gaps > 1) & (table.gaps <= BREAK_SECONDS * table.footage.rate)
    if len(gaps := is_short_gap.nonzero()[0]):
        excess[gaps] = table.misfit(gaps, gaps + 1) / 2  # Well past where two tracks would be joined.
    for track in np.unique(table.owner[:-1][excess > 1]).tolist():
        own = slice(table.starts[track], table.starts[track] + table.lengths[track] - 1)
        least = max(JUMP_OVER_JITTER * float(np.median(table.off_course[own])) / JUMP, 1)
        for row in own.start + excess[own].argsort()[::-1][:MOST_JUMPS]:
            if excess[row] > least:
                yield table.between("jump", (track,), (row, row + 1), min(0.3 + 0.2 * excess[row], 0.9))


def _off_steady_course(table: _Table, rows: NDArray[np.int64]) -> NDArray[np.float32]:
    """`off_course` for these rows, without the move that most boxes of their frame have in common."""
    xyxy, frames = table.boxes.xyxy, table.boxes.frames
    (steps,) = (table.same_track & (table.gaps == 1) & np.isin(frames[:-1], frames[rows])).nonzero()
    steps = steps[frames[steps].argsort()]
    expected = xyxy[:-1] + table.course
    for same_frame in np.split(steps, np.flatnonzero(np.diff(frames[steps])) + 1):
        if len(same_frame) > 2:
            expected[same_frame] += np.median(xyxy[same_frame + 1] - expected[same_frame], axis=0)
    return distance(expected[rows], xyxy[rows + 1])
