"""Which boxes are in scope. Pay, grading and export all use this rule."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from keytrack.domain.tracks import Box, Geometry, Value

IGNORED_SHARE = 0.5
MAX_REGIONS = 100
MAX_LEAST_BOX = 10_000


class Scope(Value):
    """A box does not count if it is too small, or if over half of it lies in one ignore region."""

    ignore_regions: tuple[Box, ...] = Field(default=(), max_length=MAX_REGIONS)
    least_box: float = Field(
        default=0, ge=0, le=MAX_LEAST_BOX, description="Pixels, for the box's longer side."
    )
    picture: tuple[int, int] | None = Field(
        default=None,
        exclude_if=lambda picture: picture is None,
        description="Width and height, in a worker's job. A box that lies wholly outside does not count.",
    )

    def includes(self, boxes: NDArray[np.float32]) -> NDArray[np.bool_]:
        """A mask of the boxes in scope.

        Takes (n, 4): left, top, right, bottom. A row of NaN is not in scope.
        """
        near, far = boxes[:, :2], boxes[:, 2:]
        sizes = far - near
        counted: NDArray[np.bool_] = sizes.max(axis=1) >= self.least_box
        if self.picture:
            counted &= (far > 0).all(axis=1) & (near < self.picture).all(axis=1)
        for region in self.ignore_regions:
            inside = np.clip(np.minimum(far, region[2:]) - np.maximum(near, region[:2]), 0, None)
            counted &= inside.prod(axis=1) <= IGNORED_SHARE * sizes.prod(axis=1)
        return counted

    def includes_track(self, geometry: Geometry, frames: int) -> bool:
        """Whether any visible key frame is in scope.

        Tracked boxes are ignored, so pay depends only on the person.
        """
        visible = {frame for span in geometry.visible_spans(frames) for frame in span}
        boxes = [key.box for key in geometry.keys if key.frame in visible]
        return bool(self.includes(np.array(boxes, np.float32).reshape(-1, 4)).any())
