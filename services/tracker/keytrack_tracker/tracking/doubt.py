"""How likely each box is to be wrong, and how many frames a key frame there is expected to change.

The trellis only doubts between places that it scored, so it is sure of a path that lost the object
altogether. The scores along the path show that, and both are weighed by a logistic regression.
"""

import numpy as np

from keytrack_tracker.tracking.gap import Gap
from keytrack_tracker.tracking.lanes import Doubles
from keytrack_tracker.tracking.search import good_score

# Fitted to whether boxes overlap the truth by under half, over gaps of 20 to 250 frames and open ends.
_BASE, _BY_SCORE, _BY_ELSEWHERE = 0.8, -8.2, 0.61
_NEVER = 0.003
_BRIEF = 3  # frames; a dip in the scores that is shorter does not lose the object

# Fitted so that the frames expected to change are about those that do when suggestions are followed.
_BY_LABEL_CHANGE, _BY_WRONG = 0.4, 1.2
_INFLUENCE = 0.25  # A key frame mends boxes within about this share of its gap.
_UNSEEN, _SEEN = 0.3, 0.5  # shares of the gap's good scores

# Fitted for the least error: a constant, then weights of the mean score, the bend and the stiffness.
_FOR_LINE = (2.0, -18.0, -3.0, 0.7)


def lines_share(gap: Gap, scores: Doubles, stiffness: float) -> float:
    """How far to fall back on the straight line, from 0 to 1.

    In a slow crowd the object is seldom seen, and the best scores belong to whoever walks in front. Poor
    scores alone do not show that; together with key frames that lie in a row, they do.
    """
    shown = scores[[*filter(gap.shows, range(len(gap)))]]
    if not (gap.closed and gap.drawn and len(shown)):
        return 0
    evidence = (1, shown.mean(), np.log(gap.bend + 0.02), np.log(stiffness))
    return float(1 / (1 + np.exp(-np.dot(_FOR_LINE, evidence))))


def chance_wrong(gap: Gap, scores: Doubles, elsewhere: Doubles) -> Doubles:
    """A box is as safe as the worst score on the better way to it from a key frame."""
    scores = np.where(gap.hidden, _UNSEEN * good_score(scores), scores)
    if not gap.drawn:
        scores[0] = scores[1]
    steady = _blurred(scores, _BRIEF)
    worst = np.minimum.accumulate(steady)
    if gap.closed:
        worst = np.maximum(worst, np.minimum.accumulate(steady[::-1])[::-1])
    odds = np.log((elsewhere + _NEVER) / (1 + _NEVER - elsewhere))
    chances: Doubles = 1 / (1 + np.exp(-(_BASE + _BY_SCORE * worst + _BY_ELSEWHERE * odds)))
    chances[gap.known] = 0
    return chances


def expected_change(gap: Gap, scores: Doubles, wrong: Doubles, label_change: Doubles) -> Doubles:
    """Little where the object seems hidden, since a person could only guess; none where it is marked so."""
    frames = np.arange(len(gap))
    bell = np.exp(-((np.arange(1 - len(gap), len(gap)) / (_INFLUENCE * len(gap))) ** 2) / 2)
    # In an open end a change runs on past the frames in hand, so the label change counts in full.
    change = _BY_LABEL_CHANGE * label_change if gap.closed else _blurred(label_change, _BRIEF)
    change += _BY_WRONG * np.convolve(wrong * ~gap.hidden, bell, "valid")
    if gap.closed:  # Beside a key frame, another tells little.
        change *= 2 * np.sqrt(frames * frames[::-1]) / frames[-1]
    # An open end's frames are few, and the object may be hidden on most of them.
    clear = good_score(scores) if gap.closed else 1
    seen = (_blurred(scores, 1) / clear - _UNSEEN) / (_SEEN - _UNSEEN)
    return np.where(gap.hidden, 0, change * np.clip(seen, 0.1, 1))


def _blurred(values: Doubles, frames: float) -> Doubles:
    reach = int(3 * frames)
    bell = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * frames**2))
    padded = values[np.arange(-reach, len(values) + reach).clip(0, len(values) - 1)]
    return np.convolve(padded, bell / bell.sum(), "valid")
