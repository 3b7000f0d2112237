"""Which boxes count. Pay, grading and export all ask here."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from keytrack.tracks import Box, Value

IGNORED_SHARE = 0.5


class Scope(Value):
    """A box does not count if it is too small, or if over half of it lies in one ignore region."""

    ignore_regions: tuple[Box, ...] = Field(default=(), max_length=100)
    least_box: float = Field(default=0, ge=0, le=10_000, description="Pixels, for the box's longer side.")

    def counts(self, boxes: NDArray[np.float32]) -> NDArray[np.bool_]:
        """For rows that begin with left, top, right, bottom. A row of NaN does not count."""
        near, far = boxes[:, 0:2], boxes[:, 2:4]
        sizes = far - near
        counted: NDArray[np.bool_] = sizes.max(axis=1) >= self.least_box
        for region in self.ignore_regions:
            inside = np.clip(np.minimum(far, region[2:]) - np.maximum(near, region[:2]), 0, None)
            counted &= inside.prod(axis=1) <= IGNORED_SHARE * sizes.prod(axis=1)
        return counted
