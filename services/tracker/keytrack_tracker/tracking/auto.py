"""The default method."""

import numpy as np

from keytrack_tracker.tracking.appearance import Appearance, Detail
from keytrack_tracker.tracking.colours import own_colours
from keytrack_tracker.tracking.gap import Filled, Gap
from keytrack_tracker.tracking.search import Search
from keytrack_tracker.tracking.size import growth

_FOR_PLACE = Detail(cells=6, squareness=0.4, focus=0.6, blur=0.8, reach=14)
_FOR_SIZE = Detail(cells=9, squareness=0.1, focus=0.9, blur=0.8, reach=6)
_LAST_REACH = 3
_TEMPERATURE = 1.0


def fill(gap: Gap) -> Filled:
    own = own_colours(gap.examples)
    look = Appearance(gap.examples, own, _FOR_PLACE)
    search = Search(gap, look)
    rough = search.far_and_wide()
    boxes, _ = search.follow(rough)
    logs, _ = growth(gap, Appearance(gap.examples, own, _FOR_SIZE), boxes)
    boxes[:, 2:] *= np.exp(logs)
    boxes, _ = search.near(boxes, np.full(len(gap), _LAST_REACH))
    doubt = rough.trellis.doubt(look.grid, _TEMPERATURE)
    elsewhere, change = gap.between(rough.frames, np.column_stack(doubt)).T
    return Filled(boxes, 1 - elsewhere, np.where(gap.hidden, 0, change))
