"""A video's stitched tracks, a segment at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from keytrack.formats import FileTrack, Window
from keytrack.labels import Label
from keytrack.stitching.blending import Blender, in_scope
from keytrack.stitching.stored import FRAMES_AT_ONCE, FrozenTrack, SegmentState
from keytrack_tracker.export.contents import Contents

Fetch = Callable[[list[str]], Mapping[str, Sequence[FrozenTrack]]]


def windows(contents: Contents, fetch: Fetch) -> Iterator[Window]:
    blender, scope = Blender(), contents.header.scope
    labels = {label.id: label for label in contents.labels}
    for batch in _batches(contents.segments):
        frozen = fetch(list(batch))
        for submission, segment in batch.items():
            yield in_scope(blender.release(segment.frames.start), scope)
            numbers = contents.numbers[segment.number]
            tracks = (track.in_video(segment.frames.start, numbers[track.id]) for track in frozen[submission])
            blender.add(segment.exported, (_named(track, labels[track.label]) for track in tracks))
    yield in_scope(blender.release(), scope)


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


def _named(track: FileTrack, label: Label) -> FileTrack:
    attributes = {a.name: track.attributes[a.id] for a in label.attributes if a.id in track.attributes}
    return replace(track, label=label.name, attributes=attributes)
