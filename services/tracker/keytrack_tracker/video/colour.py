"""YUV colour matrices. Sources and proxies go through the same rules, so their colours agree."""

from enum import IntEnum
from functools import cache

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray


class Matrix(IntEnum):
    """Numbered as in ITU-T H.273, which FFmpeg's frames and its scaler both follow for these three."""

    BT709 = 1
    BT601 = 6
    BT2020 = 9

    @classmethod
    def of(cls, frame: VideoFrame) -> "Matrix":
        """Untagged video is BT.601, as FFmpeg and OpenCV read it. Anything rarer is converted to that."""
        return cls(frame.colorspace) if frame.colorspace in (cls.BT709, cls.BT2020) else cls.BT601


_RED_AND_BLUE_WEIGHTS = {
    Matrix.BT709: (0.2126, 0.0722),
    Matrix.BT601: (0.299, 0.114),
    Matrix.BT2020: (0.2627, 0.0593),
}


@cache
def yuv_to_rgb(matrix: Matrix) -> NDArray[np.float32]:
    """3x4: red, green and blue from 0 to 255 (not clipped) are this times limited-range (y, u, v, 1)."""
    red, blue = _RED_AND_BLUE_WEIGHTS[matrix]
    to_luma = np.array([red, 1 - red - blue, blue])
    to_u = (np.array([0, 0, 1]) - to_luma) / (2 - 2 * blue)
    to_v = (np.array([1, 0, 0]) - to_luma) / (2 - 2 * red)
    inverse = np.linalg.inv(np.stack([219 * to_luma, 224 * to_u, 224 * to_v]) / 255)
    return np.column_stack([inverse, -inverse @ [16, 128, 128]]).astype(np.float32)
