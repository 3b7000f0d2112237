"""The video that a command's annotation file belongs to."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from keytrack.domain.annotations import Annotations, VideoFacts
from keytrack.formats.fitting import Size, on_video
from keytrack.formats.packs import Footage
from keytrack_cli import activity
from keytrack_cli.output import tell
from keytrack_tracker.export.footage import VideoFootage
from keytrack_tracker.video.picture import Bookmark, Picture
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import BEGINNING, Source


class Followed(Source):
    """Shows on the terminal how far it has been read."""

    def __init__(self, source: Source) -> None:
        self._source, self.info = source, source.info

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        return self.counted(self._source.frames(start, stop, bookmark))

    def counted(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        total = f" of {self.info.frames_hint:,}" if self.info.frames_hint else ""
        for picture in pictures:
            activity.show(f"Frame {picture.index + 1:,}{total}")
            yield picture
        activity.show()


class GivenVideo:
    def __init__(self, path: Path) -> None:
        self.path, self.source = path, Followed(open_source(path))
        self.size = self.source.info.width, self.source.info.height
        self._facts: VideoFacts | None = None

    def facts(self) -> VideoFacts:
        """Only decoding tells how many frames there are, so it waits until someone asks."""
        if self._facts is None:
            times, rate = np.array([picture.time for picture in self.source.frames()]), self.source.info.rate
            self._facts = VideoFacts(self.path.resolve().name, *self.size, len(times), times, float(rate))
        return self._facts

    def fit(self, file: Path, content: Annotations, drawn_on: Size) -> Annotations:
        """The content of `file`, at this video's size and length."""
        fitted = on_video(content, self.facts(), drawn_on)
        for note in fitted.notes[len(content.notes) :]:
            tell(f"{file}: {note}")
        return fitted

    def footage(self) -> Footage:
        return VideoFootage(lambda: nullcontext(self.path), self.source.counted)
