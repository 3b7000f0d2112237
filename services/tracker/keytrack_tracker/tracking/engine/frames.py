"""Reads a source's frames for the tracker, and holds decoded pictures while they are needed."""

import math
import time
from collections.abc import Iterator

from keytrack.errors import BadInput
from keytrack_tracker.tracking.engine.crops import Crop, Region, Size
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.source import BEGINNING, Source

PICTURE_BYTES = 450 * 2**20  # held at a time
_LARGEST_AREA = 1920 * 1088
_MAX_CHUNK_FRAMES = 600
_NEAR = 8  # Decoding through so many frames of a proxy costs no more than a seek.
_BOOKMARK_EVERY = 250


class FrameReader:
    """Not thread-safe. `source_size` is the (width, height) that boxes refer to, if not the source's own."""

    def __init__(self, source: Source, source_size: Size | None = None) -> None:
        width, height = source.info.width, source.info.height
        shrink = min(math.sqrt(_LARGEST_AREA / (width * height)), 1)
        self.size = (
            (width, height) if shrink == 1 else (max(int(width * shrink), 2), max(int(height * shrink), 2))
        )
        self.source_size = source_size or (width, height)
        self.max_frames = min(int(PICTURE_BYTES / (1.5 * math.prod(self.size))), _MAX_CHUNK_FRAMES)
        self.halving_seconds = 0.0  # of CPU
        self._source = source
        self._held: dict[int, list[Crop]] = {}  # each picture, and as many halvings as were asked for
        self._stream: Iterator[Picture] | None = None
        self._next = 0
        self._bookmarks = [BEGINNING]
        self._wanted_later = 0

    def keep(self, now: int, later: int) -> None:
        """Drops pictures outside `now` to `now + max_frames`, and holds new ones from `later` on."""
        self._wanted_later = max(now, later)
        for held in [held for held in self._held if not now <= held <= now + self.max_frames]:
            del self._held[held]

    def crop(self, frame: int, region: Region) -> Crop:
        """Returns a crop of this frame that covers `region`, and may be larger."""
        levels = self._held.get(frame) or self._decode(frame)
        began = time.thread_time()
        while len(levels) <= region.level:
            levels.append(levels[-1].smaller())
        self.halving_seconds += time.thread_time() - began
        return levels[region.level]

    def _decode(self, frame: int) -> list[Crop]:
        if self._next <= self._wanted_later:
            self._held.pop(self._next - 1, None)  # It was held only for being the last.
        far = isinstance(self._source, Proxy) and frame > self._next + _NEAR
        if self._stream is None or frame < self._next or far:
            self._next = frame if isinstance(self._source, Proxy) else min(frame, self._wanted_later)
            bookmark = max(mark for mark in self._bookmarks if mark.frame <= self._next)
            self._stream = self._source.frames(self._next, None, bookmark)
        for picture in self._stream:
            self._next = picture.index + 1
            if picture.bookmark.frame >= self._bookmarks[-1].frame + _BOOKMARK_EVERY:
                self._bookmarks.append(picture.bookmark)
            if picture.index >= min(frame, self._wanted_later):
                levels = self._held[picture.index] = [Crop.whole(picture.planes(self.size))]
                if picture.index == frame:
                    return levels
        require_frame(self._source, frame)
        raise BadInput(f"frame {frame} of the video could not be read")


def require_frame(source: Source, frame: int) -> None:
    """Decodes up to `frame`, and raises BadInput if the video ends before it."""
    count = sum(1 for _ in source.frames(0, frame + 1))
    if count <= frame:
        raise BadInput(f"there is a box on frame {frame}, but the video's frames are 0 to {count - 1}")
