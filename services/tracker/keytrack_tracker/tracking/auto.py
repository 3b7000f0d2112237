"""The default method: place, then size, then place again at that size."""

import numpy as np

from keytrack_tracker.tracking import doubt
from keytrack_tracker.tracking.appearance import Appearance
from keytrack_tracker.tracking.colours import own_colours
from keytrack_tracker.tracking.detail import FOR_PLACE, FOR_SIZE
from keytrack_tracker.tracking.gap import Filled, Gap
from keytrack_tracker.tracking.lanes import Doubles, Floats
from keytrack_tracker.tracking.search import Search
from keytrack_tracker.tracking.silhouette import silhouettes
from keytrack_tracker.tracking.size import growth, steadied

_GOOD_SCORE, _POOR_SCORE = 0.7, 0.4  # Between these the silhouette gets a say.
_STIFF = 0.1  # What moves this steadily and scores poorly is more likely hidden than changed.
_SILHOUETTE_PLACE, _SILHOUETTE_SIZE = 0.4, 0.7
_SILHOUETTE_RIGIDITY = 10.0
_NOTABLE = 0.1  # a change of size, as a logarithm, that is worth another search


def fill(gap: Gap) -> Filled:
    own = own_colours(gap)
    look = Appearance(gap.examples, own, FOR_PLACE)
    search = Search(gap, look)
    rough, by_sample = search.far_and_wide()
    boxes, scores = search.follow(rough)

    logs = growth(gap, Appearance(gap.examples, own, FOR_SIZE), boxes)
    corrections, say = _ask_silhouettes(gap, own, boxes, scores, search.stiffness)
    logs += steadied(gap, _SILHOUETTE_SIZE * say * (corrections[:, 2:] - logs), _SILHOUETTE_RIGIDITY)
    centres = boxes[:, :2] + corrections[:, :2] * boxes[:, 2:]
    boxes[:, 2:] *= np.exp(logs)
    if abs(logs).max() > _NOTABLE:
        boxes, scores = search.again(boxes, centres, _SILHOUETTE_PLACE * say)

    boxes += doubt.lines_share(gap, scores, search.stiffness) * (gap.line - boxes)

    elsewhere, change = gap.between(rough.frames, np.column_stack(by_sample)).T
    wrong = doubt.chance_wrong(gap, scores, elsewhere)
    return Filled(boxes, 1 - wrong, doubt.expected_change(gap, scores, wrong, change))


def _ask_silhouettes(
    gap: Gap, own: Floats, boxes: Doubles, scores: Doubles, stiffness: float
) -> tuple[Doubles, Doubles]:
    """Their corrections, and a column of how much say each has, from 0 to 1."""
    need = np.clip((_GOOD_SCORE - scores) / (_GOOD_SCORE - _POOR_SCORE), 0, 1) * ~gap.hidden
    need /= 1 + stiffness / _STIFF
    corrections, clearness = silhouettes(gap, own, boxes, wanted=need > 0.1)
    return corrections, (need * clearness**2)[:, None]
