"""A source's pictures as the tracker reads them, decoded once while they are wanted."""

import math
import mmap
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from keytrack.errors import BadInput
from keytrack_tracker.tracking.resample import Plane, Planes, as_planes
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.source import BEGINNING, Source

PICTURE_BYTES = 450 * 2**20  # held at a time
_LARGEST_AREA = 1920 * 1088
_LONGEST_LEG = 600
_NEAR = 8  # Decoding through so many frames of a proxy costs no more than a seek.
_BOOKMARK_EVERY = 250


class Shelf(Protocol):
    """Where pictures are kept, by frame. It may forget them."""

    def get(self, frame: int, /) -> Planes | None: ...
    def __setitem__(self, frame: int, planes: Planes, /) -> None: ...


class Reel:
    """For one thread. `source_size` is the width and height that boxes refer to, if not the source's."""

    def __init__(
        self, source: Source, shelf: Shelf | None = None, source_size: tuple[int, int] | None = None
    ) -> None:
        width, height = source.info.width, source.info.height
        shrink = min(math.sqrt(_LARGEST_AREA / (width * height)), 1)
        self.size = (
            (width, height) if shrink == 1 else (max(int(width * shrink), 2), max(int(height * shrink), 2))
        )
        self.source_size = source_size or (width, height)
        self.longest = min(int(PICTURE_BYTES / (1.5 * math.prod(self.size))), _LONGEST_LEG)
        self._source = source
        self._held: dict[int, Planes] = {}
        self._shelf: Shelf = self._held if shelf is None else shelf
        self._stream: Iterator[Picture] | None = None
        self._next = 0
        self._bookmarks = [BEGINNING]
        self._floor = 0

    def keep_from(self, frame: int) -> None:
        """Lets go of all but the `longest` pictures from this one on, unless a shelf was given."""
        self._floor = frame
        for held in [held for held in self._held if not frame <= held <= frame + self.longest]:
            del self._held[held]

    def picture(self, frame: int) -> Planes:
        return self._shelf.get(frame) or self._decode(frame)

    def _decode(self, frame: int) -> Planes:
        far = isinstance(self._source, Proxy) and frame > self._next + _NEAR
        if self._stream is None or frame < self._next or far:
            self._next = frame if isinstance(self._source, Proxy) else min(frame, self._floor)
            bookmark = max(mark for mark in self._bookmarks if mark.frame <= self._next)
            self._stream = self._source.frames(self._next, None, bookmark)
        for picture in self._stream:
            self._next = picture.index + 1
            if picture.bookmark.frame >= self._bookmarks[-1].frame + _BOOKMARK_EVERY:
                self._bookmarks.append(picture.bookmark)
            if picture.index >= min(frame, self._floor):
                keep = as_planes if self._shelf is self._held else _detached
                planes = self._shelf[picture.index] = keep(*picture.planes(self.size))
                if picture.index == frame:
                    return planes
        require_frame(self._source, frame)
        raise BadInput(f"frame {frame} of the video could not be read")


def _detached(*planes: Plane) -> Planes:
    """A copy whose memory goes back to the system with it.

    A decoder frees none of its pictures while one is held, and malloc keeps a heap for each thread, so
    either would let a long-lived shelf take twice its limit.
    """
    ends = np.cumsum([plane.size for plane in planes])
    parts = np.split(np.frombuffer(mmap.mmap(-1, ends[-1], access=mmap.ACCESS_COPY), np.uint8), ends[:-1])
    copies = [part.reshape(plane.shape) for part, plane in zip(parts, planes, strict=True)]
    for copy, plane in zip(copies, planes, strict=True):
        copy[:] = plane
    return as_planes(*copies)


def require_frame(source: Source, frame: int) -> None:
    count = sum(1 for _ in source.frames(0, frame + 1))
    if count <= frame:
        raise BadInput(f"there is a box on frame {frame}, but the video's frames are 0 to {count - 1}")
