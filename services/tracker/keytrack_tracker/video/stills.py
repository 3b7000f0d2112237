"""Frames as JPEG files."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from keytrack.errors import BadInput
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import Source

_QUALITY = 95
_THREADS = min(os.cpu_count() or 1, 8)


def jpegs(pictures: Iterable[Picture]) -> Iterator[tuple[int, bytes]]:
    """Each picture's index and its JPEG, in order, compressed on several cores."""
    pending: deque[Future[tuple[int, bytes]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for picture in pictures:
            pending.append(pool.submit(_compress, picture.index, picture.bgr()))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _compress(index: int, bgr: Pixels) -> tuple[int, bytes]:
    return index, cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()


def write_stills(source: Source, folder: Path) -> int:
    """All frames or none, and never over or among other pictures with such names. Returns how many."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".frames-") as hidden:
        for index, jpeg in jpegs(source.frames()):
            Path(hidden, f"{index:06d}.jpg").write_bytes(jpeg)
        for existing in folder.glob("[0-9]" * 6 + "*.jpg"):
            twin = Path(hidden, existing.name)
            if not twin.exists() or twin.read_bytes() != existing.read_bytes():
                raise BadInput(f"{folder} already holds other frames ({existing.name}); name another folder")
        written = list(Path(hidden).iterdir())
        for file in written:
            file.replace(folder / file.name)
    return len(written)
