"""Chooses the key frames to learn from, when some are a person's and some are anchors."""

from collections.abc import Sequence

from keytrack_tracker.tracking.kernels.template import correlate
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.colours import Colours
from keytrack_tracker.tracking.methods.auto.config import POSITION_TEMPLATE
from keytrack_tracker.tracking.methods.base import Example

_ALIKE = 0.25  # a score


def trusted(examples: Sequence[Example]) -> Sequence[Example]:
    """Leaves out each anchor that is unlike the boxes that a person placed. It may be on another object."""
    placed = [each for each in examples if not each.anchor]
    if len(placed) in (0, len(examples)):
        return examples
    looks = Appearance(placed, Colours(placed).chances(), POSITION_TEMPLATE)
    return [
        each
        for each in examples
        if not each.anchor
        or correlate(looks.features_around(each.planes, each.box, 1, 1), looks.template).max() > _ALIKE
    ]
