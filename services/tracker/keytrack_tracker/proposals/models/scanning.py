"""Running a detector over a video, a few frames apart."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from keytrack.domain.detections import Detections
from keytrack_tracker.proposals.models.runtime import named_memory_errors
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import Source, VideoInfo


class Found(NamedTuple):
    """The boxes of one picture."""

    xyxy: Tensor  # (n, 4), as shares of the picture's width and height
    scores: Tensor  # (n,), from 0 to 1
    classes: Tensor  # (n,): indices into the detector's labels


class FrameDetector(ABC):
    """A `Detector` that looks at each picture by itself."""

    labels: tuple[str, ...]
    looks_per_second: float

    @abstractmethod
    def find(self, picture: Picture, info: VideoInfo) -> Found: ...

    def detect(self, source: Source, source_size: tuple[int, int] | None = None) -> Iterator[Detections]:
        info = source.info
        size = source_size or (info.width, info.height)

        def look(picture: Picture) -> Detections:
            with named_memory_errors(), torch.inference_mode():
                xyxy, scores, classes = (part.cpu().numpy() for part in self.find(picture, info))
            return Detections.of(self.labels, picture.index, xyxy * (*size, *size), scores, classes)

        return _in_parallel(look, _every(max(round(info.rate / self.looks_per_second), 1), source.frames()))


def _in_parallel(look: Callable[[Picture], Detections], pictures: Iterator[Picture]) -> Iterator[Detections]:
    """Two pictures at once, on half of PyTorch's threads each. Threads that share a picture often wait."""
    threads = torch.get_num_threads()
    workers = min(threads, 2)
    waiting: deque[Future[Detections]] = deque()
    try:
        with ThreadPoolExecutor(
            workers, initializer=partial(torch.set_num_threads, threads // workers)
        ) as pool:
            for picture in pictures:
                waiting.append(pool.submit(look, picture))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            yield from (each.result() for each in waiting)
    finally:
        torch.set_num_threads(threads)


def _every(step: int, pictures: Iterator[Picture]) -> Iterator[Picture]:
    """The first picture, every `step`th after it, and the last."""
    yield from islice(pictures, 1)
    while run := list(islice(pictures, step)):
        yield run[-1]
