"""The entry point for a whole video."""

from collections.abc import Iterable, Iterator

from keytrack.domain.boxes import Boxes, FileTrack, Window
from keytrack.domain.detections import Detections
from keytrack_tracker.proposals.linking.segment import link_segment
from keytrack_tracker.video.source import Source


def link_video(source: Source, detections: Iterable[Detections]) -> Iterator[Window]:
    """Yields the tracks window by window. `detections` come in order of frames, in parts of any size."""
    proposal = link_segment(source, Detections.joined(list(detections) or [Detections.none()]))
    yield [
        FileTrack(number, track.label, Boxes.of_path(track.path))
        for number, track in enumerate(proposal.tracks, 1)
    ]
