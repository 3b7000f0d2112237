"""Noticing numbers that cannot be a box's place and size in pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import VideoMetadata
from keytrack.errors import BadInput
from keytrack.formats.common.input_files import VIDEO_OPTION_HINT

_LARGEST_SHARE = 2  # of a box's far edge: a centre of 1, read as its left edge, and a width of 1
_NEAR_ORIGIN = 20  # pixels, within which any box is larger than its distance from the origin
_SAMPLE_ROWS = 10_000


def are_shares(boxes: NDArray[Any]) -> bool:
    """Whether (n, 4) corners are shares of the picture: all lie within two pixels, and not on whole ones."""
    return bool(len(boxes) and boxes.max() <= _LARGEST_SHARE and boxes.min() >= -1 and (boxes % 1).any())


def scale_shares(boxes: NDArray[Any], video: VideoMetadata | None) -> list[str]:
    """Turn (n, 4) shares of the picture into pixels, in place. Returns a note."""
    if not video:
        raise BadInput(f"its boxes are in shares of the picture, not in pixels; {VIDEO_OPTION_HINT}")
    boxes *= np.array([video.width, video.height] * 2, boxes.dtype)
    return [f"its boxes are in shares of the picture, and were scaled to {video.width}x{video.height}"]


def corners_note(boxes: NDArray[Any]) -> list[str]:
    """A note if what was read as widths and heights looks like right and bottom edges.

    Then every size exceeds its near edge, and along one axis mostly by little.
    """
    sample = boxes[:: len(boxes) // _SAMPLE_ROWS + 1]
    near, sizes = sample[:, :2], sample[:, 2:] - sample[:, :2]
    if (
        not len(sample)
        or (sizes <= near).any()
        or (np.median(2 * near - sizes, axis=0) <= _NEAR_ORIGIN).all()
    ):
        return []
    return [
        "every width and height exceeds the box's left and top, as if they were its right and bottom; "
        "if so, give --columns frame,id,left,top,right,bottom"
    ]
