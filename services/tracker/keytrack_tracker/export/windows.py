"""A video's stitched tracks, a segment at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.labels import Label
from keytrack.domain.stitching.blending import SegmentWork, blended, in_scope
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState
from keytrack.infra.db.borders import stitched_work
from keytrack.infra.db.stitching import FRAMES_AT_ONCE
from keytrack_tracker.export.snapshot import VideoSnapshot

Fetch = Callable[[list[str]], Mapping[str, Sequence[FrozenTrack]]]


def windows(snapshot: VideoSnapshot, fetch: Fetch) -> Iterator[Window]:
    return (in_scope(window, snapshot.header.scope) for window in blended(_segments(snapshot, fetch)))


def _segments(snapshot: VideoSnapshot, fetch: Fetch) -> Iterator[SegmentWork]:
    labels = {label.id: label for label in snapshot.labels}
    for batch in _batches(snapshot.segments):
        frozen = fetch(list(batch))
        for submission, segment in batch.items():
            numbers, overlap = snapshot.numbers[segment.number], snapshot.overlaps.get(segment.number)
            work = stitched_work(segment, frozen[submission], numbers, overlap)
            yield work._replace(tracks=(_with_names(track, labels[track.label]) for track in work.tracks))


def _batches(segments: Sequence[SegmentState]) -> Iterator[dict[str, SegmentState]]:
    batch, frames = {}, 0
    for segment in segments:
        if segment.stitched and segment.exported:
            batch[segment.stitched] = segment
            frames += len(segment.frames)
        if frames >= FRAMES_AT_ONCE:
            yield batch
            batch, frames = {}, 0
    yield batch


def _with_names(track: FileTrack, label: Label) -> FileTrack:
    attributes = {a.name: track.attributes[a.id] for a in label.attributes if a.id in track.attributes}
    return replace(track, label=label.name, attributes=attributes)
