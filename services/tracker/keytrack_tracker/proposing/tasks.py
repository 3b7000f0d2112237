"""The work that runs in a child process. The handlers import this without loading a codec or PyTorch."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from keytrack.domain.detections import Detections
from keytrack.domain.labels import Label
from keytrack.domain.proposals import EditableProposal
from keytrack.domain.proposing import Proposing
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.domain.tracks import Box

if TYPE_CHECKING:
    from keytrack_tracker.proposals.detector import Detector
    from keytrack_tracker.video.source import Source

REPORT_SECONDS = 2


@dataclass(frozen=True)
class SegmentFile:
    id: str
    proxy: Path
    source_size: tuple[int, int]
    rate: float

    def open(self) -> "Source":
        from keytrack_tracker.video.proxy import Proxy

        return Proxy(self.proxy)


@dataclass(frozen=True)
class Pretrained:
    name: str
    labels: Sequence[Label]
    proposing: Proposing


@dataclass(frozen=True)
class FinishedSegment:
    file: SegmentFile
    tracks: Sequence[FrozenTrack]
    known: range  # The frames that the tracks speak for, counted from the segment's start.
    ignore_regions: tuple[Box, ...]


class Proposed(NamedTuple):
    segment_id: str
    proposal: EditableProposal


def link_segments(segments: Sequence[tuple[SegmentFile, bytes]]) -> Iterator[Proposed]:
    for segment, detections in segments:
        yield _linked(segment, Detections.from_bytes(detections))


def propose_segments(model: Pretrained | bytes, segments: Sequence[SegmentFile]) -> Iterator[str | Proposed]:
    """`model` may be a learned detector's weights. A text announces a download, and an empty one its end."""
    label_ids: Mapping[str, str] = {}
    detector: Detector
    if isinstance(model, bytes):
        from keytrack_tracker.proposals.models import learned

        detector = learned.LearnedDetector.from_bytes(model)
    else:
        from keytrack_tracker.proposals.models import downloads, pretrained

        yield downloads.download_notice(model.name) or ""
        label_ids = {label.name: label.id for label in model.labels}
        classes = model.proposing.label_classes
        mapping = {name: classes[id] for name, id in label_ids.items() if id in classes}
        detector = pretrained.load(model.name, list(label_ids), mapping)
        yield ""
    for segment in segments:
        parts = [Detections.none(detector.labels), *detector.detect(segment.open(), segment.source_size)]
        labels = tuple(label_ids.get(name, name) for name in detector.labels)
        yield _linked(segment, replace(Detections.joined(parts), labels=labels))


def _linked(segment: SegmentFile, detections: Detections) -> Proposed:
    from keytrack_tracker.proposals.linking.segment import link_segment

    return Proposed(
        segment.id, link_segment(segment.open(), detections, segment.source_size).editable(segment.rate)
    )


def learn_detector(segments: Sequence[FinishedSegment], effort: float) -> Iterator[str | float | bytes]:
    """Yields what is about to be downloaded, then the share that is done, and at last the weights."""
    from keytrack_tracker.proposals.models import downloads, learned

    yield downloads.download_notice(downloads.BACKBONE) or ""
    examples = [
        learned.Example(
            each.file.open,
            each.file.source_size,
            [track.in_video(0, number) for number, track in enumerate(each.tracks)],
            each.known,
            each.ignore_regions,
        )
        for each in segments
    ]
    labels, done = sorted({track.label for each in examples for track in each.tracks}), [0.0]
    learning = ThreadPoolExecutor(1).submit(learned.learn, examples, labels, done.append, effort)
    while wait([learning], REPORT_SECONDS).not_done:
        yield done[-1]
    yield learning.result().to_bytes()
