"""Small drawn videos whose truth is known."""

from fractions import Fraction

import cv2
import numpy as np

from keytrack.domain.matching import iou
from keytrack.domain.tracks import Flip, Geometry, KeyFrame
from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.proxy import Proxy


def texture(seed, width, height, grain, low=0, high=256):
    coarse = np.random.default_rng(seed).integers(
        low, high, (height // grain + 2, width // grain + 2, 3), np.uint8
    )
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def boxes_at(x, y, width=32, height=32):
    x, y, width, height = np.broadcast_arrays(x, y, width, height)
    return np.column_stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2]).astype(float)


def weave(frames, size=32):
    """Far from any straight line."""
    t = np.arange(frames)
    return boxes_at(160 + 90 * np.sin(t / 17), 120 + 55 * np.sin(t / 9), size, size)


def film(file, *objects, size=(320, 240), grey=False):
    """Each object is a seed for its looks and a box a frame, NaN when absent. Later ones hide earlier."""
    background = texture(0, *size, grain=12, low=90, high=150)

    def draw(frame):
        picture = background.copy()
        for seed, boxes in objects:
            if not np.isnan(boxes[frame]).any():
                left, top, right, bottom = boxes[frame]
                across, down = (right - left) / 64, (bottom - top) / 64
                place = np.array([[across, 0, left + across / 2 - 0.5], [0, down, top + down / 2 - 0.5]])
                cv2.warpAffine(
                    texture(seed, 64, 64, 16), place, size, picture, borderMode=cv2.BORDER_TRANSPARENT
                )
        return np.repeat(picture[..., 1:2], 3, axis=2) if grey else picture

    write_video(file, map(draw, range(len(objects[0][1]))), Fraction(30))
    return file


def keyed(boxes, *frames, outside=(), occluded=()):
    """Key frames from the truth. A timeline is the frames at which it flips, the first time to true."""

    def flips(at):
        return tuple(Flip(frame=frame, value=n % 2 == 0) for n, frame in enumerate(at))

    keys = tuple(KeyFrame(frame=frame, box=tuple(boxes[frame])) for frame in frames)
    return Geometry(keys=keys, outside=flips(outside), occluded=flips(occluded))


def follow(file, geometry, **options):
    proxy = Proxy(file)
    return track_video(proxy, [TrackRequest(geometry, 0, len(proxy))], **options).tracks[0]


def overlaps(path, boxes):
    return iou(path.boxes, boxes)
