"""Frames as JPEG files."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from keytrack.errors import BadInput
from keytrack_tracker.cores import cores
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import Source

_THREADS = min(cores(), 8)


def jpegs(pictures: Iterable[Picture], size: tuple[int, int] | None = None) -> Iterator[tuple[int, bytes]]:
    """Each picture's index and its JPEG, in order, compressed on several cores."""
    pending: deque[tuple[int, Future[bytes]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for picture in pictures:
            pending.append((picture.index, pool.submit(jpeg, picture.bgr(size))))
            if len(pending) > _THREADS:
                index, future = pending.popleft()
                yield index, future.result()
        yield from ((index, future.result()) for index, future in pending)


def jpeg(bgr: Pixels, quality: int = 95) -> bytes:
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def write_stills(source: Source, folder: Path) -> int:
    """Writes every frame as a numbered JPEG, and returns how many.

    It writes all or none, and refuses a folder that holds other pictures with such names.
    """
    folder.mkdir(parents=True, exist_ok=True)
    others = {file.name for file in folder.glob("[0-9]" * 6 + "*.jpg")}
    names = []
    with TemporaryDirectory(dir=folder, prefix=".frames-") as hidden:
        for index, content in jpegs(source.frames()):
            name = f"{index:06d}.jpg"
            if name in others and (folder / name).read_bytes() != content:
                break
            Path(hidden, name).write_bytes(content)
            others.discard(name)
            names.append(name)
        if others:
            raise BadInput(f"{folder} already holds other frames ({min(others)}); name another folder")
        for name in names:
            Path(hidden, name).replace(folder / name)
    return len(names)
