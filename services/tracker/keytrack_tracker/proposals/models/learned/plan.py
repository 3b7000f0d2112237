"""How closely and how often a learned detector looks, chosen from the sizes and speeds of the examples."""

import math
from collections.abc import Sequence

import numpy as np

from keytrack_tracker.proposals.models.learned.examples import IGNORE, Example, Sample, Truth
from keytrack_tracker.proposals.models.learned.pyramid import LARGEST

_USUAL_SIDE, _LONGEST_SIDE = 680, 1440  # square roots of the first level's area: about 900x510 and 1920x1080
_SMALL_OBJECT = 24, 48  # the range of pixels that a small object may have on the first level
_GROWTH = 3  # Objects are looked for up to this many times the size of the large examples.
_FEWEST_LOOKS = 7.5  # a second


def plan_pyramid(examples: Sequence[Example], truths: Sequence[Truth]) -> tuple[float, int]:
    """The first level's side, and the number of levels. They serve the label that is hardest to serve."""
    sizes = np.concatenate([truth.sizes for truth in truths])
    classes = np.concatenate([truth.classes for truth in truths])
    ranges = np.array([np.percentile(sizes[classes == each], (5, 98)) for each in set(classes) - {IGNORE}])
    small, large = ranges[:, 0].min(), ranges[:, 1].max()
    source = max(math.sqrt(math.prod(example.source_size)) for example in examples)
    side = min(np.clip(min(source, _USUAL_SIDE), *(_SMALL_OBJECT / small)), _LONGEST_SIDE)
    return float(side), 1 + max(math.ceil(math.log2(min(_GROWTH * large, 1) * side / LARGEST)), 0)


def plan_looks(samples: Sequence[Sample]) -> float:
    """Looks a second: so many that a fast object moves by at most its own width or height between two."""
    speeds = np.concatenate([s.truth.speeds[s.truth.classes != IGNORE] * s.rate for s in samples])
    return max(float(np.percentile(speeds, 95)), _FEWEST_LOOKS)
