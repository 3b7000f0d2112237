"""The log odds that one piece of track goes on as another.

What to expect of a true link is learned from the video: its tracks so far are cut open at random, and the
misses across those cuts give the spread of each measure. Pairs of different tracks give the spread by chance.
"""

from typing import NamedTuple

import numpy as np

from keytrack.domain.detections import NO_ID
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers

_SAMPLES = 600
_FLOW_SECONDS = 0.17  # The flow's speed counts as much as that of detections over about this time.
_LONGEST_MOTION, _LONGEST_LOOKS = 1.0, 2.0  # seconds of a track that give its motion and its looks
_LEAST_MISS = 0.01  # box sizes
_PRIOR_SAMPLES = 5.0
_WIDER = 2.0  # Tracks break where boxes are poor, so true links miss by more than the cuts do.
_TAILS = 4.0  # Student's degrees of freedom
_SIZE_SPREAD = 0.5  # of the log size of unrelated boxes
_LOOKS_WEIGHT, _MOST_LOOKS = 0.5, 4.0
_MOST_AGREEMENT = 2.5
_BIAS, _BY_GAP, _BY_CHANCE, _BY_SPEED, _BY_EDGE = 2.5, 1.0, 2.0, 0.5, 1.0
_BY_SHORT = 1.0
# The log of a typical miss where the video has no tracks to learn from. The columns are x, y, log width,
# log height and the two speeds. The rows follow `_Pairs.conditions`.
_PRIOR = np.array(
    [
        [-1.5, -1.5, -2.3, -2.3, -1.5, -1.5],
        [0.3, 0.3, 0.2, 0.2, 0.5, 0.5],
        [0.4, 0.4, 0.1, 0.1, 0.4, 0.4],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.5, 0.5, 0.5, 0.5, 0.5, 0.5],
    ]
)


class _Ends(NamedTuple):
    """Tracks as they are at some rows, judged from one side."""

    state: Doubles  # (n, 4): the centre without the camera's shift, and the log size
    speed: Doubles  # (n, 4): its change a frame
    count: Doubles  # detections that these come from
    chance: Doubles
    looks: Floats  # of unit length
    labels: Floats  # each label's share


class _Pairs(NamedTuple):
    misses: Doubles  # (n, 6): in x, y, log width, log height and the two speeds
    conditions: Doubles  # (n, 5): what their spread depends on
    unlike: Doubles  # the distance of looks
    same_label: Doubles  # the chance that a detection of each has the same label
    same_chance: Doubles


class Evidence:
    """Judges links over gaps of up to `reach` frames. A link goes from an `early` row to a `late` row."""

    def __init__(self, scene: Scene, tracks: Tracks, reach: int) -> None:
        self._scene, self._tracks, seen = scene, tracks, tracks.seen
        self._motion_frames = min(2 * (reach - scene.step), round(_LONGEST_MOTION * scene.rate))
        self._looks_frames = round(_LONGEST_LOOKS * scene.rate)
        state = np.column_stack([seen.boxes[:, :2] - scene.camera[seen.frames], np.log(seen.boxes[:, 2:])])
        time, weights = seen.frames[:, None].astype(float), seen.chances[:, None] + 0.05
        flows = [np.nan_to_num(steps).mean(axis=1) for steps in (seen.ahead, seen.behind)]
        ones = np.ones_like(time)
        self._motion = _running(weights * np.hstack([ones, time, time**2, state, time * state, *flows]))
        labels = np.unique(seen.classes) == seen.classes[:, None]
        self._looks, self._labels = (_running(weights.astype(np.float32) * x) for x in (seen.looks, labels))

        random = np.random.default_rng(0)
        early, late = self._cuts(random, reach)
        shares = random.random((2, len(early))) ** 0.5
        true = self._pairs(early, late, shares)
        others = self._others(random, late)
        differ = tracks.numbers[others] != tracks.numbers[late]
        false = self._pairs(early[differ], others[differ], shares[:, differ])
        x, y = true.conditions, np.log(abs(true.misses) + _LEAST_MISS) - true.conditions @ _PRIOR
        worth = min(len(np.unique(early)) / max(len(early), 1), 1)
        ridge = _PRIOR_SAMPLES * np.eye(len(_PRIOR))
        self._spreads = _PRIOR + np.linalg.solve(worth * x.T @ x + ridge, worth * x.T @ y)
        self._looks_slope, self._looks_middle = _discriminant(true.unlike, false.unlike)
        self._label_rates = [
            (pairs.same_label.sum() + 1) / (len(pairs.same_label) + 1) for pairs in (true, false)
        ]
        speeds = abs(false.misses[:, 4:]) / np.exp(false.conditions[:, 1:2])
        self._speed_spread = np.median(speeds, axis=0) if len(speeds) else np.zeros(2)

    def log_odds(self, early: Integers, late: Integers) -> Doubles:
        seen, pairs = self._tracks.seen, self._pairs(early, late, np.ones((2, 1)))
        spreads = _WIDER * np.exp(pairs.conditions @ self._spreads)
        place, size, speed = (
            _log_density(pairs.misses[:, n : n + 2], spreads[:, n : n + 2]) for n in (0, 2, 4)
        )
        size -= _log_density(pairs.misses[:, 2:4], np.maximum(spreads[:, 2:4], _SIZE_SPREAD))
        by_chance = _WIDER * self._speed_spread * np.exp(pairs.conditions[:, 1:2])
        speed -= _log_density(pairs.misses[:, 4:], np.maximum(spreads[:, 4:], by_chance))
        looks = _LOOKS_WEIGHT * self._looks_slope * (self._looks_middle - pairs.unlike)
        true, false = (
            pairs.same_label * rate + (1 - pairs.same_label) * (1 - rate) + 0.01 for rate in self._label_rates
        )
        has_ids = (seen.ids[early] != NO_ID) & (seen.ids[late] != NO_ID)
        ids = has_ids * np.where(seen.ids[early] == seen.ids[late], _MOST_AGREEMENT, -0.5)
        missed = np.diff(self._scene.looked.searchsorted(seen.frames[[early, late]]), axis=0)[0]
        edge = sum(
            (np.minimum(box[:, :2], self._scene.size - box[:, :2]) < 0.55 * box[:, 2:]).any(axis=1)
            for box in (seen.boxes[early], seen.boxes[late])
        )
        odds: Doubles = (
            _BIAS
            + place
            + size
            + _BY_SPEED * speed
            + looks.clip(-_MOST_LOOKS, _MOST_LOOKS)
            + np.log(true / false)
            + ids
            + _BY_CHANCE * np.log(pairs.same_chance)
            - _BY_SHORT
            * np.log1p((missed - 1) / self._tracks.counts[self._tracks.numbers[[early, late]]].min(axis=0))
            - _BY_GAP * np.log(missed)
            - _BY_EDGE * edge * (missed > 1)
        )
        return odds

    def _cuts(self, random: np.random.Generator, reach: int) -> tuple[Integers, Integers]:
        """Pairs of rows of one track, mostly from tracks that are likely real."""
        tracks, frames = self._tracks, self._tracks.seen.frames
        weights = (tracks.means(tracks.seen.chances) * (tracks.counts > 1))[tracks.numbers] + 1e-6
        early = random.choice(len(frames), _SAMPLES, p=weights / weights.sum())
        gaps = np.round(reach ** random.random(_SAMPLES) ** 0.5).astype(int)
        late = tracks.rows_from(tracks.numbers[early], frames[early] + gaps)
        exists = late <= tracks.lasts[tracks.numbers[early]]
        return early[exists], late[exists]

    def _others(self, random: np.random.Generator, rows: Integers) -> Integers:
        """For each row, one on the same frame, picked by its chance."""
        seen = self._tracks.seen
        order = seen.frames.argsort(kind="stable")
        total = _running(seen.chances[order] + 1e-6)
        low, high = (
            total[seen.frames[order].searchsorted(seen.frames[rows], side)] for side in ("left", "right")
        )
        return order[total.searchsorted(random.uniform(low, high), "right") - 1]

    def _pairs(self, early: Integers, late: Integers, shares: Doubles) -> _Pairs:
        """`shares` shortens the stretch of track that is used on each side."""
        a, b = self._ends(early, -1, shares[0]), self._ends(late, 1, shares[1])
        frames = self._tracks.seen.frames
        gaps = (frames[late] - frames[early])[:, None]
        side = np.exp((a.state[:, 2:] + b.state[:, 2:]).mean(axis=1, keepdims=True) / 2)
        share = (np.sqrt(a.count) / (np.sqrt(a.count) + np.sqrt(b.count)))[:, None]
        misses = b.state - a.state - gaps * (share * a.speed + (1 - share) * b.speed) * (1, 1, 0, 0)
        misses[:, :2] /= side
        travel = gaps * (np.hypot(*a.speed.T[:2]) + np.hypot(*b.speed.T[:2]))[:, None] / 2 / side
        conditions = np.column_stack(
            [
                np.ones(len(gaps)),
                np.log(gaps / self._scene.rate),
                np.log(travel + 0.2),
                1 / a.count + 1 / b.count,
                1 - (a.chance + b.chance) / 2,
            ]
        )
        return _Pairs(
            np.hstack([misses, gaps * (b.speed - a.speed)[:, :2] / side]),
            conditions,
            np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", a.looks, b.looks), 0)),
            np.einsum("ij,ij->i", a.labels, b.labels),
            np.maximum(1 - abs(a.chance - b.chance), 0.05),
        )

    def _ends(self, rows: Integers, way: int, shares: Doubles) -> _Ends:
        """Fits a line to each row and those of its track that come before it (-1) or after it (1)."""
        tracks = self._tracks
        numbers, frames = tracks.numbers[rows], tracks.seen.frames[rows]

        def stretch(length: int) -> tuple[Integers, Integers]:
            far = tracks.rows_from(numbers, frames + way * np.round(shares * length).astype(int) + (way > 0))
            return (rows, far) if way > 0 else (far, rows + 1)

        start, stop = stretch(self._motion_frames)
        sums = self._motion[stop] - self._motion[start]
        weight, count = sums[:, :1], stop - start
        time, square, state, product, ahead, behind = np.hsplit(sums[:, 1:] / weight, [1, 2, 6, 10, 12])
        prior = (_FLOW_SECONDS * self._scene.rate) ** 2 / count[:, None]
        flow = np.pad(behind if way > 0 else ahead, ((0, 0), (0, 2)))
        speed = (product - time * state + prior * flow) / (square - time**2 + prior)
        start, stop = stretch(self._looks_frames)
        looks, labels = self._looks[stop] - self._looks[start], self._labels[stop] - self._labels[start]
        return _Ends(
            state + speed * (frames[:, None] - time) * (1, 1, 0, 0),
            speed,
            count,
            labels.sum(axis=1) / (stop - start) - 0.05,
            looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6),
            labels / labels.sum(axis=1, keepdims=True),
        )


def _running(values):
    """Sums of the first 0, 1, 2, ... rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def _log_density(misses: Doubles, spreads: Doubles) -> Doubles:
    """Of Student's distribution in two dimensions."""
    squares = ((misses / spreads) ** 2).sum(axis=1)
    return np.asarray(
        -(_TAILS / 2 + 1) * np.log1p(squares / _TAILS) - np.log(2 * np.pi * spreads.prod(axis=1))
    )


def _discriminant(true: Doubles, false: Doubles) -> tuple[float, float]:
    """The slope of the log odds of a true link as a distance falls, and the distance at which they are 0."""
    if min(len(true), len(false)) < 5:
        return 0, 0
    slope = max(false.mean() - true.mean(), 0) / ((true.var() + false.var()) / 2 + 1e-3)
    return float(slope), float(true.mean() + false.mean()) / 2
