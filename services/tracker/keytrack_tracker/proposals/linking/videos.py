"""The entry point for a whole video."""

from collections.abc import Iterable, Iterator

from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.detections import Detections
from keytrack_tracker.proposals.linking.windows import link_windows
from keytrack_tracker.video.source import Source


def link_video(source: Source, detections: Iterable[Detections]) -> Iterator[Window]:
    """Yields the tracks window by window. `detections` come in order of frames, in parts of any size."""
    for window in link_windows(source, detections):
        yield [
            FileTrack(number, label, Boxes.of_path(path, window.frames.start))
            for (number, label), path in window.paths.items()
        ]
