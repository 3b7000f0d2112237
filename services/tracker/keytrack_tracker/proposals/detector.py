"""What the rest of keytrack needs of a detector. Importing this does not load PyTorch."""

from collections.abc import Iterator
from typing import Protocol

from keytrack.domain.detections import Detections
from keytrack_tracker.video.source import Source


class Detector(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    def detect(self, source: Source, source_size: tuple[int, int] | None = None) -> Iterator[Detections]:
        """Yields the boxes of a few frames at a time, in order. The detector chooses which frames to look at.

        `source_size` is the (width, height) that boxes refer to, if not the source's own.
        """
        ...
