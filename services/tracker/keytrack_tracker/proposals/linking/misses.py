"""By how much a track, as it is at one row, misses a track at a later row."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.proposals.linking.groups import running_sums
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_FLOW_SECONDS = 0.17  # The flow's speed counts as much as that of detections over about this time.
_LONGEST_MOTION, _LONGEST_LOOKS = 1.0, 2.0  # seconds of a track that give its motion and its looks
_LEAST_WEIGHT = 0.05  # of a detection, which otherwise counts as its chance


class Misses(NamedTuple):
    """A row for each pair. Lengths are in box sizes."""

    gaps: Integers  # (n, 1), in frames
    shifts: Doubles  # (n, 2): from one box to the other, without the camera's
    steady: Doubles  # (n, 3, 2): the miss of a steady speed, of the log size, and of the speed times the gap
    conditions: Doubles  # (n, 5): 1, log gap, log distance, fewness of detections, and their doubt
    unlike: Doubles  # the distance of looks
    same_label: Doubles  # the chance that a detection of each has the same label
    unequal: Doubles  # the difference of their detections' chances


class _Ends(NamedTuple):
    centre: Doubles  # without the camera's shift
    log_size: Doubles
    speed: Doubles  # a frame
    support: Integers  # how many detections these come from
    chance: Doubles
    looks: Doubles  # of unit length
    labels: Doubles  # each label's share


class MissMeter:
    """For gaps of up to `reach` frames. The shorter they are, the less of a track gives its speed."""

    def __init__(self, scene: Scene, tracks: Tracks, reach: int) -> None:
        self._rate, self._tracks, seen = scene.rate, tracks, tracks.seen
        self._motion_frames = min(2 * (reach - scene.step), _LONGEST_MOTION * scene.rate)
        time, weights = seen.frames[:, None], seen.chances[:, None] + _LEAST_WEIGHT
        centres = seen.boxes[:, :2] - scene.camera[seen.frames]
        terms = [np.ones_like(time), time, time**2, centres, time * centres, np.log(seen.boxes[:, 2:])]
        flows = [np.nan_to_num(steps).mean(axis=1) for steps in (seen.ahead, seen.behind)]
        self._motion = running_sums(weights * np.hstack(terms + flows))
        self._looks = running_sums(weights * seen.looks)
        self._labels = running_sums(weights * (np.unique(seen.classes) == seen.classes[:, None]))

    def measure(self, early: Integers, late: Integers, shares: Doubles | tuple[int, int] = (1, 1)) -> Misses:
        """`shares` shortens the stretch of track that is used before and after."""
        a, b = self._ends(early, -1, shares[0]), self._ends(late, 1, shares[1])
        gaps = (self._tracks.seen.frames[late] - self._tracks.seen.frames[early])[:, None]
        side = np.exp((a.log_size + b.log_size).mean(axis=1, keepdims=True) / 2)
        shifts, before, after = (b.centre - a.centre) / side, gaps * a.speed / side, gaps * b.speed / side
        share = 1 / (1 + np.sqrt(b.support / a.support))[:, None]
        steady = shifts - share * before - (1 - share) * after, b.log_size - a.log_size, after - before
        conditions = (
            np.ones(len(gaps)),
            np.log(gaps / self._rate),
            np.log((np.hypot(*before.T) + np.hypot(*after.T)) / 2 + 0.2),
            1 / a.support + 1 / b.support,
            1 - (a.chance + b.chance) / 2,
        )
        return Misses(
            gaps,
            shifts,
            np.stack(steady, axis=1),
            np.column_stack(conditions),
            np.sqrt(np.maximum(1 - np.vecdot(a.looks, b.looks), 0)),
            np.vecdot(a.labels, b.labels),
            abs(a.chance - b.chance),
        )

    def _ends(self, rows: Integers, way: int, shares: Doubles | int) -> _Ends:
        """Fits a line to each row and those of its track that come before it (-1) or after it (1)."""
        numbers, frames = self._tracks.numbers[rows], self._tracks.seen.frames[rows]

        def stretch(length: float) -> tuple[Integers, Integers]:
            far = self._tracks.rows_from(
                numbers, frames + way * np.round(shares * length).astype(int) + (way > 0)
            )
            return (rows, far) if way > 0 else (far, rows + 1)

        start, stop = stretch(self._motion_frames)
        sums, count = self._motion[stop] - self._motion[start], stop - start
        time, square, centre, product, log_size, ahead, behind = np.hsplit(
            sums[:, 1:] / sums[:, :1], [1, 2, 4, 6, 8, 10]
        )
        prior = (_FLOW_SECONDS * self._rate) ** 2 / count[:, None]
        speed = (product - time * centre + prior * (behind if way > 0 else ahead)) / (
            square - time**2 + prior
        )
        start, stop = stretch(_LONGEST_LOOKS * self._rate)
        looks, labels = self._looks[stop] - self._looks[start], self._labels[stop] - self._labels[start]
        return _Ends(
            centre + speed * (frames[:, None] - time),
            log_size,
            speed,
            count,
            labels.sum(axis=1) / (stop - start) - _LEAST_WEIGHT,
            looks / (np.sqrt(np.vecdot(looks, looks))[:, None] + 1e-6),
            labels / labels.sum(axis=1, keepdims=True),
        )
