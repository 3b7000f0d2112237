"""The pixels of an export: JPEG pictures, or an MP4 with the boxes drawn."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.errors import BadInput
from keytrack.formats.common.box_columns import group_by_frame
from keytrack_tracker.export.drawing import draw_boxes, overlays_of
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import Source
from keytrack_tracker.video.stills import jpegs


@dataclass(frozen=True)
class VideoRenderer:
    file: Callable[[], AbstractContextManager[Path]]
    counted: Callable[[Iterable[Picture]], Iterator[Picture]] = iter
    inspect: bool = True  # Not for a stored video: its boxes go by the numbers that ingest gave its frames.

    def jpegs(self, header: Header) -> Iterator[tuple[int, bytes]]:
        with self.file() as path:
            yield from jpegs(
                self._pictures(self._opened(path, header), header.annotated_frames()), header.size
            )

    def write_mp4(self, header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
        """From the first annotated frame to the last, with square pixels. Unannotated ones are dimmed."""
        annotated, video = header.annotated_frames(), header.known_video
        if not len(annotated):
            raise BadInput(f"No frame of {video.name} is annotated, so there is nothing to draw.")
        frames = np.arange(annotated[0], annotated[-1] + 1, header.every)
        with self.file() as path, TemporaryDirectory() as folder:
            source = self._opened(path, header)
            size = (_even(video.width * float(source.info.sample_aspect)), _even(video.height))
            stretch = np.tile(np.divide(size, (video.width, video.height)), 2)
            boxes = group_by_frame(map(int, frames), windows, lambda batch: overlays_of(batch, stretch))
            shown = zip(self._pictures(source, frames), boxes, np.isin(frames, annotated), strict=True)
            pictures = (draw_boxes(picture.bgr(size), own, known) for picture, (_, own), known in shown)
            write_video(Path(folder, "film.mp4"), pictures, source.info.rate / header.every)
            with Path(folder, "film.mp4").open("rb") as film:
                shutil.copyfileobj(film, out)

    def _pictures(self, source: Source, frames: NDArray[np.int64]) -> Iterator[Picture]:
        if not len(frames):
            return
        found, every_one = 0, source.frames(int(frames[0]), int(frames[-1]) + 1)
        for picture in self.counted(p for p in every_one if p.index == frames[found]):
            found += 1
            yield picture
        if found < len(frames):
            raise BadInput(f"The video ends before frame {frames[found]}, which is annotated.")

    def _opened(self, path: Path, header: Header) -> Source:
        return open_source(path, name=header.known_video.name, inspect=self.inspect)


def _even(length: float) -> int:
    return max(round(length / 2), 1) * 2
