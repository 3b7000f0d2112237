"""The log odds that one piece of track goes on as another.

What to expect of a true link is learned from the video: its tracks so far are cut open at random, and the
misses across those cuts give the spread of each measure. Pairs of different tracks give the spread by chance.
"""

import numpy as np

from keytrack.domain.detections import NO_ID
from keytrack_tracker.proposals.linking.geometry import area, touches_edge
from keytrack_tracker.proposals.linking.groups import running_sums
from keytrack_tracker.proposals.linking.misses import Misses, MissMeter
from keytrack_tracker.proposals.linking.observations import Observations, Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_CUTS = 600
_LEAST_MISS = 0.01  # box sizes
# The log of a typical miss where there are no tracks to learn from. The rows follow `Misses.conditions`, and
# the columns are for place, size and speed.
_PRIOR = np.repeat(
    [[-1.5, -2.3, -1.5], [0.3, 0.2, 0.5], [0.4, 0.1, 0.4], [0, 0, 0], [0.5, 0.5, 0.5]], 2, axis=1
)
_PRIOR_CUTS = 5  # It counts as so many cuts.
_WIDER = 2.0  # Tracks break where boxes are poor, so true links miss by more than the cuts do.
_TAILS = 2.5  # Student's degrees of freedom
_SIZE_SPREAD = 0.5  # of the log size of unrelated boxes
_LOST = 0.6  # A likely box that repeats under this IoU was lost by the flow.
_DASHING = 0.03  # Where the flow loses this share of boxes, a dash is as likely as steady motion.
_DASH_SPREAD, _DASH_POWER = 0.5, 0.6  # in box sizes, and of the gap, by which the spread grows
_DASH_SECONDS = 0.15  # The odds of a dash fall by e over this much of a gap.
_BIAS = 2.5
_BY_SPEED, _BY_LOOKS, _BY_CHANCE = 0.5, 0.5, 3.0  # the weights of these log odds
_MOST_LOOKS, _SAME_ID, _OTHER_ID = 4.0, 2.5, -0.5  # log odds


class Evidence:
    """Judges links over gaps of up to `reach` frames. A link goes from an `early` row to a `late` row."""

    def __init__(self, scene: Scene, tracks: Tracks, reach: int) -> None:
        self._scene, self._tracks, self._meter = scene, tracks, MissMeter(scene, tracks, reach)
        seen, random = tracks.seen, np.random.default_rng(0)
        early, late = _cuts(random, tracks, reach)
        shares, others = np.sqrt(random.random((2, len(early)))), _others(random, seen, late)
        differ = tracks.numbers[others] != tracks.numbers[late]
        true = self._meter.measure(early, late, shares)
        false = self._meter.measure(early[differ], others[differ], shares[:, differ])

        self._spreads = _fit_spreads(true, repeats=len(early) / max(len(np.unique(early)), 1))
        self._looks_slope, self._looks_middle = _discriminant(true.unlike, false.unlike)
        self._label_rates = [(each.same_label.sum() + 1) / (len(each.gaps) + 1) for each in (true, false)]
        self._speed_spread: Doubles | float = (
            np.median(abs(false.steady[:, 2]) / false.gaps, axis=0) if differ.any() else 0
        )
        speeds = np.hypot(*np.nan_to_num(seen.ahead).mean(axis=1).T) / np.sqrt(area(seen.boxes))
        self._top_speed = np.quantile(speeds, 0.95, weights=seen.chances + 0.05, method="inverted_cdf")
        lost = np.average(seen.repeats < _LOST, weights=seen.chances**4 + 1e-9)
        self._dash_odds = 2 * np.log(lost / _DASHING + 0.1)

    def log_odds(self, early: Integers, late: Integers) -> Doubles:
        misses, ids = self._meter.measure(early, late), self._tracks.seen.ids[[early, late]]
        looks = _BY_LOOKS * self._looks_slope * (self._looks_middle - misses.unlike)
        true, false = (
            misses.same_label * rate + (1 - misses.same_label) * (1 - rate) + 0.01
            for rate in self._label_rates
        )
        odds: Doubles = (
            _BIAS
            + self._by_motion(misses)
            + looks.clip(-_MOST_LOOKS, _MOST_LOOKS)
            + np.log(true / false)
            + np.where(ids[0] == ids[1], _SAME_ID, _OTHER_ID) * (ids != NO_ID).all(axis=0)
            + _BY_CHANCE * np.log(np.maximum(1 - misses.unequal, 0.05))
            - self._gap_cost(np.array([early, late]))
        )
        return odds

    def _by_motion(self, misses: Misses) -> Doubles:
        """The object either kept its speed and size, or dashed off in any direction."""
        place, size, speed = misses.steady.swapaxes(0, 1)
        by_place, by_size, by_speed = np.hsplit(_WIDER * np.exp(misses.conditions @ self._spreads), 3)
        steady = (
            _log_density(place, by_place)
            + _log_ratio(size, by_size, _SIZE_SPREAD)
            + _BY_SPEED * _log_ratio(speed, by_speed, np.asarray(_WIDER * self._speed_spread * misses.gaps))
        )
        dash = _log_density(
            misses.shifts, np.tile(_DASH_SPREAD + self._top_speed * misses.gaps**_DASH_POWER, 2)
        )
        return np.asarray(
            np.logaddexp(
                steady, dash + self._dash_odds - misses.gaps[:, 0] / (_DASH_SECONDS * self._scene.rate)
            )
        )

    def _gap_cost(self, rows: Integers) -> Doubles:
        """It rises with the frames searched in vain, and more for a short piece or at the edge."""
        tracks = self._tracks
        before, after = self._scene.looked.searchsorted(tracks.seen.frames[rows])
        missed, shorter = after - before - 1, tracks.counts[tracks.numbers[rows]].min(axis=0)
        edges = touches_edge(tracks.seen.boxes[rows], self._scene.size).sum(axis=0)
        return np.asarray(np.log1p(missed) + np.log1p(missed / shorter) + edges * (missed > 0))


def _cuts(random: np.random.Generator, tracks: Tracks, reach: int) -> tuple[Integers, Integers]:
    """Pairs of rows of one track, mostly from tracks that are likely real."""
    weights = (tracks.means(tracks.seen.chances) * (tracks.counts > 1))[tracks.numbers] + 1e-6
    early = random.choice(len(weights), _CUTS, p=weights / weights.sum())
    gaps = np.round(reach ** np.sqrt(random.random(_CUTS))).astype(int)
    late = tracks.rows_from(tracks.numbers[early], tracks.seen.frames[early] + gaps)
    exists = late <= tracks.lasts[tracks.numbers[early]]
    return early[exists], late[exists]


def _others(random: np.random.Generator, seen: Observations, rows: Integers) -> Integers:
    """For each row, one on the same frame, picked by its chance."""
    order = seen.frames.argsort(kind="stable")
    total = running_sums(seen.chances[order] + 1e-6)
    low, high = total[seen.frames[order].searchsorted([seen.frames[rows], seen.frames[rows] + 1])]
    return np.asarray(order[total.searchsorted(random.uniform(low, high), "right") - 1])


def _fit_spreads(true: Misses, repeats: float) -> Doubles:
    """Ridge regression of the log misses on their conditions. Each cut was drawn about `repeats` times."""
    x = true.conditions
    y = np.log(abs(true.steady).reshape(-1, 6) + _LEAST_MISS) - x @ _PRIOR
    return np.asarray(
        _PRIOR + np.linalg.solve(x.T @ x + _PRIOR_CUTS * max(repeats, 1) * np.eye(len(_PRIOR)), x.T @ y)
    )


def _discriminant(true: Doubles, false: Doubles) -> tuple[float, float]:
    """The slope of the log odds of a true link as a distance falls, and the distance at which they are 0."""
    if min(len(true), len(false)) < _PRIOR_CUTS:
        return 0, 0
    slope = max(false.mean() - true.mean(), 0) / ((true.var() + false.var()) / 2 + 1e-3)
    return float(slope), float(true.mean() + false.mean()) / 2


def _log_ratio(misses: Doubles, spreads: Doubles, by_chance: Doubles | float) -> Doubles:
    return _log_density(misses, spreads) - _log_density(misses, np.maximum(spreads, by_chance))


def _log_density(misses: Doubles, spreads: Doubles) -> Doubles:
    """Of Student's distribution in two dimensions."""
    squares = np.vecdot(misses / spreads, misses / spreads)
    return np.asarray(
        -(_TAILS / 2 + 1) * np.log1p(squares / _TAILS) - np.log(2 * np.pi * spreads.prod(axis=1))
    )
