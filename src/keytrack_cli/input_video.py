"""The video that a command's annotation file belongs to."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from keytrack.domain.annotations import Annotations, VideoMetadata
from keytrack.formats.common.bundles import Footage
from keytrack.formats.common.rescaling import Size, rescale_to_video
from keytrack_cli import status_line
from keytrack_cli.output import print_note
from keytrack_tracker.export.rendering import VideoRenderer
from keytrack_tracker.video.picture import Bookmark, Picture
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import BEGINNING, Source


class ProgressSource(Source):
    """Wraps a video source, and shows the current frame on the status line."""

    def __init__(self, source: Source) -> None:
        self._source, self.info = source, source.info

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        return self.show_progress(self._source.frames(start, stop, bookmark))

    def show_progress(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        total = f" of {self.info.frames_hint:,}" if self.info.frames_hint else ""
        for picture in pictures:
            status_line.set_text(f"Frame {picture.index + 1:,}{total}")
            yield picture
        status_line.set_text()


class InputVideo:
    """A video that was named on the command line."""

    def __init__(self, path: Path) -> None:
        self.path, self.source = path, ProgressSource(open_source(path))
        self.size = self.source.info.width, self.source.info.height
        self._metadata: VideoMetadata | None = None

    @property
    def uncounted(self) -> VideoMetadata:
        """What is known without decoding. Its number of frames is 0."""
        return VideoMetadata(self.path.resolve().name, *self.size, 0, rate=float(self.source.info.rate))

    def metadata(self) -> VideoMetadata:
        """The video's size, length and timestamps. The first call decodes all of it, to count the frames."""
        if self._metadata is None:
            times = np.array([picture.time for picture in self.source.frames()])
            self._metadata = replace(self.uncounted, frames=len(times), timestamps=times)
        return self._metadata

    def rescale(self, file: Path, content: Annotations, drawn_on: Size) -> Annotations:
        """Scale the annotations of `file` to this video, and print any new notes."""
        rescaled = rescale_to_video(content, self.metadata(), drawn_on)
        for note in rescaled.notes[len(content.notes) :]:
            print_note(f"{file}: {note}")
        return rescaled

    def footage(self) -> Footage:
        return VideoRenderer(lambda: nullcontext(self.path), self.source.show_progress)
