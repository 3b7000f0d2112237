"""A video's stitched tracks, a segment at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.export_options import UNCHECKED
from keytrack.domain.labels import Attribute, Label
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.blending import SegmentWork, blended, in_scope
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState
from keytrack.domain.timelines import Timeline
from keytrack.infra.db.borders import stitched_work
from keytrack.infra.db.stitching import FRAMES_AT_ONCE
from keytrack_tracker.export.snapshot import VideoSnapshot
from keytrack_tracker.export.unchecked import UncheckedNumbering

Fetch = Callable[[list[str]], Mapping[str, Sequence[FrozenTrack]]]


def windows(snapshot: VideoSnapshot, fetch: Fetch) -> Iterator[Window]:
    video = snapshot.header.known_video
    picture = Scope(picture=(video.width, video.height))
    for window in blended(_segments(snapshot, fetch)):
        yield in_scope(_without_unseen(window, picture), snapshot.header.scope)


def _without_unseen(window: Window, picture: Scope) -> Window:
    """Nobody saw the box of an object that has left, which the tracker puts outside with no confidence."""
    if not window or np.concatenate([track.path.confidence for track in window]).all():
        return window
    seen = (replace(t, path=t.path[(t.path.confidence > 0) | picture.includes(t.path.xyxy)]) for t in window)
    return [track for track in seen if len(track.path) or len(track.keys)]


def _segments(snapshot: VideoSnapshot, fetch: Fetch) -> Iterator[SegmentWork]:
    labels = {label.id: label for label in snapshot.labels}
    last_id = max((max(ids.values(), default=0) for ids in snapshot.numbers.values()), default=0)
    unchecked = UncheckedNumbering(last_id + 1)
    for batch in _batches(snapshot):
        frozen = fetch(list(batch))
        for source, segment in batch.items():
            if segment.number in snapshot.unchecked:
                tracks = (track.in_video(segment.frames.start) for track in frozen[source])
                marked = [_with_names(t, labels[t.label], UNCHECKED) for t in tracks if t.label in labels]
                yield unchecked.numbered(snapshot.unchecked[segment.number].frames, marked)
                continue
            numbers, overlap = snapshot.numbers[segment.number], snapshot.overlaps.get(segment.number)
            work = stitched_work(segment, frozen[source], numbers, overlap)
            yield work._replace(tracks=(_with_names(track, labels[track.label]) for track in work.tracks))


def _batches(snapshot: VideoSnapshot) -> Iterator[dict[str, SegmentState]]:
    """Segments by the id of their submission or proposal."""
    batch, frames = {}, 0
    for segment in snapshot.segments:
        proposed = snapshot.unchecked.get(segment.number)
        if source := proposed.proposal_id if proposed else segment.exported and segment.stitched:
            batch[str(source)] = segment
            frames += len(segment.frames)
        if frames >= FRAMES_AT_ONCE:
            yield batch
            batch, frames = {}, 0
    yield batch


def _with_names(track: FileTrack, label: Label, mark: str = "") -> FileTrack:
    attributes = {
        a.name: _with_choice_names(track.attributes[a.id], a)
        for a in label.attributes
        if a.id in track.attributes
    }
    return replace(track, label=label.name + mark, attributes=attributes)


def _with_choice_names(timeline: Timeline, attribute: Attribute) -> Timeline:
    return tuple(
        (frame, attribute.name_of(state) if isinstance(state, str) else state) for frame, state in timeline
    )
