"""Caches the pixels around the object that is being edited, so that its next edit decodes nothing."""

from keytrack_tracker.paths.cache import CacheView
from keytrack_tracker.tracking.engine.crops import Crop, Region, Size
from keytrack_tracker.tracking.engine.frames import FrameReader
from keytrack_tracker.video.source import Source

# The share of a region that is cached beyond each side. The next key frame moves an open end's by about this.
_SLACK = 1 / 2


class CachingFrameReader(FrameReader):
    """Looks in the cache before it decodes. With `store`, it also adds what it decodes."""

    def __init__(self, source: Source, source_size: Size, crops: CacheView[Crop], *, store: bool) -> None:
        super().__init__(source, source_size)
        self._crops, self._store = crops, store

    def crop(self, frame: int, region: Region) -> Crop:
        old = self._crops.get((frame, region.level))
        if old and old.region.covers(region):
            return old
        whole = super().crop(frame, region)
        if not self._store:
            return whole
        level, left, top, right, bottom = region
        x, y = _SLACK * (right - left), _SLACK * (bottom - top)
        wider = Region.inside(self.size, level, left - x, top - y, right + x, bottom + y)
        # Two chunks meet on a key frame, and both want it. A region far away is that of an earlier object.
        if old and (both := wider.joined(old.region)).area < wider.area + old.region.area:
            wider = both
        crop = self._crops[frame, level] = whole.copy(wider)
        return crop
