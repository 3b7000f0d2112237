"""The choices that were nearly made the other way."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from keytrack_tracker.proposals.linking.evidence import Evidence
from keytrack_tracker.proposals.linking.geometry import overlap
from keytrack_tracker.proposals.linking.joining import candidates, longest_gap
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.swapping import find_swaps
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_LEAST_CHANCE = 0.1
_LEAST_GAIN = 3  # boxes, times the chance
_APART = 0.05  # IoU
_LEAST_GAP, _LONGEST_MEETING = 0.2, 2.0  # seconds
# The log odds of a fault are a constant, plus a share of the evidence for it.
_JOIN, _SPLIT, _SWAP = (0.4, 0.45), (-0.3, 0.55), (-1.4, 0.35)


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
        *_swaps(scene, tracks, paths, evidence),
        *_reals(tracks, paths, real),
    ]
    return [
        each for each in doubts if each.chance >= _LEAST_CHANCE and each.chance * each.boxes >= _LEAST_GAIN
    ]


def _joins(scene: Scene, tracks: Tracks, paths: Paths, evidence: Evidence) -> list[Doubt]:
    """The likeliest pairs first, with one question for each end of a track."""
    firsts, seconds = candidates(scene, tracks, longest_gap(scene))
    early, late = tracks.lasts[firsts], tracks.firsts[seconds]
    chances, counts = _chances(_JOIN, evidence.log_odds(early, late)), paths.visible.sum(axis=1)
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
    chances = _chances(_SPLIT, -evidence.log_odds(early, early + 1))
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


def _swaps(scene: Scene, tracks: Tracks, paths: Paths, evidence: Evidence) -> list[Doubt]:
    """One question for each time that two tracks meet, between frames on which they are apart."""
    pairs, cuts, gains = find_swaps(scene, tracks, evidence)
    chances, longest = _chances(_SWAP, gains), round(_LONGEST_MEETING * scene.rate)
    doubts, asked = [], defaultdict[tuple[int, ...], set[int]](set)
    for n in np.argsort(-chances)[: np.count_nonzero(chances >= _LEAST_CHANCE)]:
        pair, frame = tuple(sorted(pairs[n])), tracks.seen.frames[cuts[n, 0] - 1]
        both = np.flatnonzero(paths.visible[pair, :].all(axis=0))
        before, after = both[both <= frame][::-1], both[both > frame]
        if len(before) and len(after) and frame not in asked[pair]:
            first, last = (_first_apart(paths, pair, frames[: longest + 1]) for frames in (before, after))
            asked[pair].update(range(first, last + 1))
            boxes = sum(_lesser_side(paths, number, frame) for number in pair)
            doubts.append(Doubt("swap", pair, (first, last), chances[n], boxes))
    return doubts


def _first_apart(paths: Paths, pair: tuple[int, ...], frames: Integers) -> int:
    """Or else the frame on which they overlap least."""
    overlaps = overlap(paths.boxes[pair[0], frames], paths.boxes[pair[1], frames])
    return int(frames[np.maximum(overlaps, _APART).argmin()])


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
