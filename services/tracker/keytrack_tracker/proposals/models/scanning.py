"""Running a detector over a video, a few frames apart."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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
    """A `Detector` that looks at one picture at a time."""

    labels: tuple[str, ...]
    looks_per_second: float

    @abstractmethod
    def find(self, picture: Picture, info: VideoInfo) -> Found: ...

    def detect(self, source: Source, source_size: tuple[int, int] | None = None) -> Iterator[Detections]:
        info = source.info
        size = source_size or (info.width, info.height)
        for picture in _every(max(round(info.rate / self.looks_per_second), 1), source.frames()):
            with named_memory_errors(), torch.inference_mode():
                xyxy, scores, classes = (part.cpu().numpy() for part in self.find(picture, info))
            yield Detections.of(self.labels, picture.index, xyxy * (*size, *size), scores, classes)


def _every(step: int, pictures: Iterator[Picture]) -> Iterator[Picture]:
    """The first picture, every `step`th after it, and the last."""
    yield from islice(pictures, 1)
    while run := list(islice(pictures, step)):
        yield run[-1]
