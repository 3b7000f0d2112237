"""Undoing links that took the wrong one of two objects, now that whole tracks show who is who."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.proposals.linking.evidence import Evidence
from keytrack_tracker.proposals.linking.geometry import overlap
from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.proposals.linking.joining import longest_gap
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_CLOSE = 0.15  # IoU
_LEAST_GAIN = 1.0
_ROUNDS = 3


class Swaps(NamedTuple):
    """Places at which two tracks could exchange all that follows."""

    pairs: Integers  # (n, 2) tracks
    cuts: Integers  # (n, 2): each track's first row after the place, which may be one past its last
    gains: Doubles  # in log odds


def mend_swaps(scene: Scene, tracks: Tracks) -> Tracks:
    for _ in range(_ROUNDS):
        pairs, cuts, gains = find_swaps(scene, tracks, Evidence(scene, tracks, longest_gap(scene)))
        numbers, changed = tracks.numbers.copy(), np.zeros(len(tracks), bool)
        for n in np.argsort(-gains)[: np.count_nonzero(gains > _LEAST_GAIN)]:
            if not changed[pairs[n]].any():
                changed[pairs[n]] = True
                for own, other, cut in zip(pairs[n], pairs[n, ::-1], cuts[n], strict=True):
                    numbers[cut : tracks.lasts[own] + 1] = other
        if not changed.any():
            break
        tracks = Tracks(tracks.seen, numbers)
    return tracks


def find_swaps(scene: Scene, tracks: Tracks, evidence: Evidence) -> Swaps:
    pairs, cuts = _places(scene, tracks)
    has_before, has_after = cuts > tracks.firsts[pairs], cuts <= tracks.lasts[pairs]
    gains = np.zeros(pairs.shape)
    for sign, order in ((-1, [0, 1]), (1, [1, 0])):
        exists = has_before & has_after[:, order]
        gains[exists] += sign * evidence.log_odds(cuts[exists] - 1, cuts[:, order][exists])
    return Swaps(pairs, cuts, gains.sum(axis=1))


def _places(scene: Scene, tracks: Tracks) -> tuple[Integers, Integers]:
    """After each detection that overlaps the next one of another track."""
    frames, boxes = tracks.seen.frames, tracks.seen.boxes
    order, margin = frames.argsort(kind="stable"), max(round(scene.rate / 2), scene.step)
    starts, ends, places = frames[tracks.firsts], frames[tracks.lasts], [np.zeros((4, 0), int)]
    for run in runs(frames[order]):
        rows, frame = order[run], frames[order[run.start]]
        others = np.flatnonzero((starts <= frame + margin) & (ends > frame))
        others = others[scene.shots[ends[others]] == scene.shots[frame]]
        nexts = tracks.rows_from(others, frame + 1)
        near = (overlap(boxes[rows, None], boxes[nexts]) > _CLOSE) & (frames[nexts] <= frame + margin)
        own, other = (near & (tracks.numbers[rows, None] != others)).nonzero()
        places.append(np.array([tracks.numbers[rows[own]], others[other], rows[own] + 1, nexts[other]]))
    found = np.hstack(places).T
    return found[:, :2], found[:, 2:]
