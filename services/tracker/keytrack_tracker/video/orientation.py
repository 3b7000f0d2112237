"""Turning a stored picture the way a player shows it."""

import struct
from typing import NamedTuple, Self

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

_FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}


class Orientation(NamedTuple):
    """Steps in this order. Together they give all quarter turns and their mirror images."""

    transpose: bool = False
    mirror: bool = False
    upside_down: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        """From the display matrix, in which the decoder also reports an image's EXIF orientation."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # The matrix sends (x, y) to (a x + c y, b x + d y): ISO 14496-12, section 6.2.2.
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, width: int, height: int) -> tuple[int, int]:
        """Upright from stored, or stored from upright."""
        return (height, width) if self.transpose else (width, height)

    def apply(self, pixels: Pixels) -> Pixels:
        if not any(self):
            return pixels
        import cv2  # Ten times as fast at this as NumPy, but slow to import, and few videos are turned.

        turned = cv2.transpose(pixels) if self.transpose else pixels
        if self.mirror or self.upside_down:
            turned = cv2.flip(turned, _FLIP_CODES[self.mirror, self.upside_down])
        return np.asarray(turned)
