"""A picture at several sizes. The network knows one range of object sizes, and sees each object in it."""

import math

import cv2
import numpy as np

from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import VideoInfo

# An object's size is the square root of its box's area. These are in pixels of the level that finds it.
# The first level also keeps smaller ones.
SMALLEST, LARGEST = 32, 88
GREY = (114, 114, 114)  # what lies beyond a picture


def pyramid(picture: Picture, info: VideoInfo, side: float, levels: int) -> list[Pixels]:
    """BGR. The first level has `side` squared pixels, and each later one is half as wide and high."""
    scale = side / math.sqrt(info.width * info.height)
    pixels = [
        np.ascontiguousarray(picture.bgr((math.ceil(info.width * scale), math.ceil(info.height * scale))))
    ]
    for _ in range(levels - 1):
        height, width = pixels[-1].shape[:2]
        half = cv2.resize(pixels[-1], ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)
        pixels.append(np.asarray(half, np.uint8))
    return pixels
