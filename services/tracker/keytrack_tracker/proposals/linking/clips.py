"""Reading a video as overlapping clips of small pictures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Integers, Pixels
from keytrack_tracker.video.picture import Planes
from keytrack_tracker.video.shots import mark_cuts, thumbnail
from keytrack_tracker.video.source import Source

CLIP_FRAMES = 600
_CLIP_BYTES = 300 * 2**20
_OVERLAP = 0.2  # of a clip
_LEAST_AREA, _MOST_AREA = 640 * 360, 1280 * 720
_BOX_SIDE = 16  # pixels that flow needs


@dataclass(frozen=True)
class Clip:
    """The pictures that are linked together."""

    first: int  # The video's number for the first picture. Other frame numbers count from there.
    pictures: list[Planes]
    shared: int  # how many of the last pictures the next clip begins with
    shots: Integers  # (T,): a number that rises at each cut
    rate: float  # frames a second

    @property
    def size(self) -> Doubles:
        return np.array(self.pictures[0].y.shape[::-1], float)


def picture_size(source: Source, box_side: float) -> tuple[int, int]:
    """The even width and height at which to read a source whose smaller objects have this side."""
    width, height = source.info.width, source.info.height
    area = min(max(width * height * (_BOX_SIDE / box_side) ** 2, _LEAST_AREA), _MOST_AREA)
    scale = min(math.sqrt(area / (width * height)), 1)
    return max(round(width * scale / 2), 1) * 2, max(round(height * scale / 2), 1) * 2


def read_clips(source: Source, size: tuple[int, int]) -> Iterator[Clip]:
    """A clip's pictures are dropped when the next is asked for."""
    length = min(int(_CLIP_BYTES / (1.5 * math.prod(size))), CLIP_FRAMES)
    shared, rate = int(_OVERLAP * length), float(source.info.rate)
    first, pictures, cuts = 0, list[Planes](), list[bool]()
    small = (_shrunk(picture.planes(), size) for picture in source.frames())
    for picture, is_cut in mark_cuts((planes, thumbnail(planes)) for planes in small):
        if len(pictures) == length:
            yield Clip(first, pictures, shared, np.cumsum(cuts), rate)
            del pictures[: length - shared], cuts[: length - shared]
            first += length - shared
        pictures.append(picture)
        cuts.append(is_cut)
    if pictures:
        yield Clip(first, pictures, 0, np.cumsum(cuts), rate)


def _shrunk(planes: Planes, size: tuple[int, int]) -> Planes:
    half = size[0] // 2, size[1] // 2
    return Planes(*map(_resized, planes, (size, half, half)))


def _resized(plane: Pixels, size: tuple[int, int]) -> Pixels:
    """Linear resizing is several times as fast as averaging, but skips pixels past a ratio of two."""
    if plane.shape[1] > 2 * size[0]:
        plane = np.asarray(cv2.resize(plane, (2 * size[0], 2 * size[1])), np.uint8)
    return np.asarray(cv2.resize(plane, size), np.uint8)
