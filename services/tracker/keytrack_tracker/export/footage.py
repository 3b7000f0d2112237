"""The pixels of an export: pictures, or a film with the boxes drawn."""

import colorsys
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack.errors import BadInput
from keytrack.formats import FileTrack, Header, Window
from keytrack.formats.sheets import Sheet, on_each_frame
from keytrack.formats.timelines import States
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import Source
from keytrack_tracker.video.stills import jpegs

Drawn = tuple[
    int, list[float], bool, bytes
]  # a track's id, its box, whether that is occluded, and its caption

_GOLDEN_TURN = 0.618  # of the circle of hues, from one id to the next


@dataclass(frozen=True)
class VideoFootage:
    file: Callable[[], AbstractContextManager[Path]]
    counted: Callable[[Iterable[Picture]], Iterator[Picture]] = iter

    def jpegs(self, header: Header) -> Iterator[tuple[int, bytes]]:
        with self.file() as path:
            yield from jpegs(self._pictures(_opened(path, header), header.annotated()), header.size)

    def film(self, header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
        """From the first annotated frame to the last, with square pixels. Gaps between say that they are."""
        annotated, video = header.annotated(), header.known_video
        if not len(annotated):
            raise BadInput(f"No frame of {video.name} is annotated, so there is nothing to draw.")
        frames = np.arange(annotated[0], annotated[-1] + 1, header.every)
        with self.file() as path, TemporaryDirectory() as folder:
            source = _opened(path, header)
            size = (_even(video.width * float(source.info.sample_aspect)), _even(video.height))
            stretch = np.tile(np.divide(size, (video.width, video.height)), 2)
            boxes = on_each_frame(map(int, frames), windows, lambda sheet: _to_draw(sheet, stretch))
            shown = zip(self._pictures(source, frames), boxes, np.isin(frames, annotated), strict=True)
            pictures = (_drawn(picture.bgr(size), own, known) for picture, (_, own), known in shown)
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


def _opened(path: Path, header: Header) -> Source:
    return open_source(path, name=header.known_video.name)


def _even(length: float) -> int:
    return max(round(length / 2), 1) * 2


def _to_draw(sheet: Sheet, stretch: NDArray[Any]) -> list[Drawn]:
    boxes = np.vstack([sheet.near, sheet.far]).T * stretch
    columns = (sheet.ids, boxes, sheet.occluded, sheet.texts(_caption))
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _caption(track: FileTrack, states: States) -> str:
    said = [name if state is True else str(state) for name, state in states.items() if state]
    return ", ".join([f"{track.label} {track.id}", *said])


def _drawn(picture: Pixels, boxes: list[Drawn], is_annotated: bool) -> Pixels:
    """An occluded object's line is thin."""
    picture = np.array(picture, order="C")
    line = max(round(len(picture) / 360), 2)
    for track, box, occluded, caption in boxes:
        colour = [255 * share for share in colorsys.hsv_to_rgb(track * _GOLDEN_TURN % 1, 0.7, 1)]
        left, top, right, bottom = map(round, box)
        cv2.rectangle(picture, (left, top), (right, bottom), colour, 1 if occluded else line)
        _write(picture, caption.decode(), left, top, colour)
    if not is_annotated:
        picture //= 2
        _write(picture, "not annotated", 0, 0, [255, 255, 255])
    return picture


def _write(picture: Pixels, text: str, left: int, bottom: int, colour: list[float]) -> None:
    scale = max(len(picture) / 1440, 0.4)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left, bottom = max(min(left, picture.shape[1] - width - 4), 0), max(bottom, height + below + 2)
    cv2.rectangle(
        picture, (left, bottom - height - below - 2), (left + width + 4, bottom), colour, cv2.FILLED
    )
    cv2.putText(
        picture, text, (left + 2, bottom - below), cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), 1, cv2.LINE_AA
    )
