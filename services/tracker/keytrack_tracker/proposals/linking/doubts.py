"""The choices that were nearly made the other way."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from keytrack_tracker.proposals.linking.evidence import Evidence
from keytrack_tracker.proposals.linking.geometry import overlap
from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.proposals.linking.joining import candidates, longest_gap
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_LEAST_CHANCE = 0.1
_LEAST_GAIN = 3  # boxes, times the chance
_CLOSE = 0.3  # IoU
_LEAST_GAP = 0.2  # seconds
# The log odds of a fault are a constant, plus a share of the evidence for it.
JOIN, SPLIT, SWAP = (0.0, 0.5), (-1.0, 0.5), (-1.0, 0.3)


class Doubt(NamedTuple):
    """A `Question` about tracks by their numbers."""

    kind: Literal["join", "split", "swap", "real"]
    tracks: tuple[int, ...]
    frames: tuple[int, ...]
    chance: float
    boxes: int


def find_doubts(scene: Scene, tracks: Tracks, paths: Paths, real: Doubles) -> list[Doubt]:
    """Those that are worth a person's time, in no order."""
    evidence = Evidence(scene, tracks, longest_gap(scene))
    doubts = [
        *_joins(scene, tracks, paths, evidence),
        *_splits(scene, tracks, paths, evidence),
        *_swaps(tracks, paths, evidence),
        *_reals(tracks, paths, real),
    ]
    return [
        each for each in doubts if each.chance >= _LEAST_CHANCE and each.chance * each.boxes >= _LEAST_GAIN
    ]


def _joins(scene: Scene, tracks: Tracks, paths: Paths, evidence: Evidence) -> list[Doubt]:
    """The likeliest pairs first, with one question for each end of a track."""
    firsts, seconds = candidates(scene, tracks, longest_gap(scene))
    early, late = tracks.lasts[firsts], tracks.firsts[seconds]
    chances, counts = _chances(JOIN, evidence.log_odds(early, late)), paths.visible.sum(axis=1)
    doubts, ended, started = [], set(), set()
    for n in np.argsort(-chances):
        if firsts[n] not in ended and seconds[n] not in started:
            ended.add(firsts[n])
            started.add(seconds[n])
            pair, frames = [firsts[n], seconds[n]], tracks.seen.frames[[early[n], late[n]]]
            doubts.append(Doubt("join", tuple(pair), tuple(frames), chances[n], counts[pair].min()))
    return doubts


def _splits(scene: Scene, tracks: Tracks, paths: Paths, evidence: Evidence) -> list[Doubt]:
    frames, numbers = tracks.seen.frames, tracks.numbers
    is_gap = np.diff(frames) > max(_LEAST_GAP * scene.rate, scene.step)
    early = np.flatnonzero(is_gap & (np.diff(numbers) == 0))
    chances = _chances(SPLIT, -evidence.log_odds(early, early + 1))
    return [
        Doubt(
            "split",
            (numbers[row],),
            tuple(frames[row : row + 2]),
            chance,
            _lesser_side(paths, numbers[row], frames[row]),
        )
        for row, chance in zip(early, chances, strict=True)
    ]


def _swaps(tracks: Tracks, paths: Paths, evidence: Evidence) -> list[Doubt]:
    meetings = _meetings(paths)
    pairs = meetings[:, :2]
    early, late = tracks.rows_from(pairs, meetings[:, 2:3]) - 1, tracks.rows_from(pairs, meetings[:, 3:] + 1)
    passes = ((early >= tracks.firsts[pairs]) & (late <= tracks.lasts[pairs])).all(axis=1)
    pairs, early, late = pairs[passes], early[passes], late[passes]
    kept, swapped = (
        evidence.log_odds(early.ravel(), rows.ravel()).reshape(-1, 2).sum(axis=1)
        for rows in (late, late[:, ::-1])
    )
    return [
        Doubt(
            "swap",
            tuple(pair),
            (first - 1, last + 1),
            chance,
            sum(_lesser_side(paths, each, first) for each in pair),
        )
        for (*pair, first, last), chance in zip(meetings[passes], _chances(SWAP, swapped - kept), strict=True)
        if paths.visible[np.ix_(pair, (first - 1, last + 1))].all()
    ]


def _meetings(paths: Paths) -> Integers:
    """A row for each time that two tracks overlap: their numbers, and the first and last frame."""
    close = []
    for frame, visible in enumerate(paths.visible.T):
        numbers = np.flatnonzero(visible)
        boxes = paths.boxes[numbers, frame]
        pairs = numbers[np.argwhere(np.triu(overlap(boxes[:, None], boxes) > _CLOSE, 1))]
        close.append(np.column_stack([pairs, np.full(len(pairs), frame)]))
    rows = np.unique(np.vstack(close), axis=0)
    starts = (np.diff(rows, axis=0, prepend=-2) != (0, 0, 1)).any(axis=1)
    return np.array(
        [(*rows[run.start], rows[run.stop - 1, 2]) for run in runs(starts.cumsum())], int
    ).reshape(-1, 4)


def _reals(tracks: Tracks, paths: Paths, real: Doubles) -> list[Doubt]:
    """Each is asked at the track's best detection."""
    best = np.lexsort((tracks.seen.chances + np.nan_to_num(tracks.seen.repeats), tracks.numbers))[
        tracks.lasts
    ]
    return [
        Doubt("real", (number,), (frame,), 1 - real[number], paths.visible[number].sum())
        for number, frame in enumerate(tracks.seen.frames[best])
    ]


def _chances(weights: tuple[float, float], evidence: Doubles) -> Doubles:
    return np.asarray(expit(weights[0] + weights[1] * evidence))


def _lesser_side(paths: Paths, number: int, frame: int) -> int:
    return int(min(side.sum() for side in np.split(paths.visible[number], [frame + 1])))
