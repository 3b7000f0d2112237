"""Remembering the pixels around an object in hand, so that its next edit decodes nothing."""

from keytrack_tracker.paths.cache import Section
from keytrack_tracker.tracking.cuts import Cut, Region, Size
from keytrack_tracker.tracking.reel import Reel
from keytrack_tracker.video.source import Source

# Of a region, on each side. An open end's is a guess, and the next key frame moves it by about so much.
_SLACK = 1 / 2


class ShelvedReel(Reel):
    """Looks on the shelf before it decodes. Only with `stocking` does it put anything there."""

    def __init__(self, source: Source, source_size: Size, shelf: Section[Cut], *, stocking: bool) -> None:
        super().__init__(source, source_size)
        self._shelf, self._stocking = shelf, stocking

    def cut(self, frame: int, region: Region) -> Cut:
        old = self._shelf.get((frame, region.level))
        if old and old.region.covers(region):
            return old
        whole = super().cut(frame, region)
        if not self._stocking:
            return whole
        level, left, top, right, bottom = region
        x, y = _SLACK * (right - left), _SLACK * (bottom - top)
        wider = Region.inside(self.size, level, left - x, top - y, right + x, bottom + y)
        # Two legs meet on a key frame, and both want it. A region far away is that of an earlier object.
        if old and (both := wider.joined(old.region)).area < wider.area + old.region.area:
            wider = both
        cut = self._shelf[frame, level] = whole.copy(wider)
        return cut
