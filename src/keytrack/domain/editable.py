"""Converts between a job's track with its path, and a file's track."""

from collections.abc import Collection
from itertools import count
from typing import NamedTuple

import numpy as np

from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.path_codec import differing_frames
from keytrack.domain.paths import BoxPath, Origin
from keytrack.domain.timelines import Timeline, clip_timeline, outside_timeline
from keytrack.domain.tracks import Change, Flip, Track, sort_by_frame


class TrackAndPath(NamedTuple):
    track: Track
    path: BoxPath

    def same_as(self, other: "TrackAndPath") -> bool:
        return self.track == other.track and self.same_boxes(other)

    def same_boxes(self, other: "TrackAndPath") -> bool:
        return len(self.path) == len(other.path) and not differing_frames(self.path, other.path).any()


def as_file_track(track: Track, path: BoxPath, first: int = 0, id: int = 0) -> FileTrack:
    """As a `FileTrack`, with `first` added to its frames. Label and attributes keep their ids."""

    def shifted(changes: tuple[Flip, ...] | tuple[Change, ...]) -> Timeline:
        return tuple((change.frame + first, change.value) for change in changes)

    return FileTrack(
        id,
        track.label,
        Boxes.of_path(path, first),
        Boxes.of_keys([key for key in track.keys if not key.anchor], first),
        shifted(track.outside),
        shifted(track.occluded),
        {attribute: shifted(changes) for attribute, changes in track.attributes.items()},
    )


def editable(track: FileTrack, id: str, frames: range, anchors: Collection[int] = ()) -> TrackAndPath:
    """The track as a job on these frames holds it.

    Its boxes on `anchors`, counted from the start of `frames`, become anchors. So does its first box if it
    would otherwise have no key frame.
    """
    numbers, placed = track.path.frames - frames.start, track.keys.frames - frames.start
    is_anchor = np.isin(numbers, list(anchors)) & ~np.isin(numbers, placed)
    is_anchor[:1] |= not len(placed) and not is_anchor.any()
    keys = sort_by_frame(
        track.keys.key_frames(frames.start)
        + tuple(
            key.model_copy(update={"anchor": True})
            for key in track.path[is_anchor].as_keys().key_frames(frames.start)
        )
    )
    path, first_key = track.path.as_path(frames, placed=track.keys.frames), keys[0].frame
    outside = [
        Flip(frame=frame, value=bool(state))
        for place, (frame, state) in enumerate(outside_timeline(numbers, placed))
        if frame < len(frames) and (place, frame, state) != (0, first_key, False)
    ]
    edited = Track(
        id=id,
        label=track.label,
        keys=keys,
        outside=tuple(outside),
        occluded=tuple(Flip(frame=c.frame, value=bool(c.value)) for c in _changes(track.occluded, frames)),
        attributes={name: _changes(timeline, frames) for name, timeline in track.attributes.items()},
    )
    return TrackAndPath(edited, path)


def edited_again(
    track: FileTrack, id: str, frames: range, formerly: Collection[TrackAndPath]
) -> TrackAndPath:
    """`editable`, for a track that was made from others. It keeps their anchors, and their boxes' origins."""
    anchors = {key.frame for each in formerly for key in each.track.keys if key.anchor}
    edited = editable(track, id, frames, anchors)
    for _, path in formerly:
        detected = (path.origin == Origin.DETECTED) & ~differing_frames(path, edited.path)
        edited.path.origin[detected & edited.path.visible] = Origin.DETECTED
    return edited


def _changes(timeline: Timeline, frames: range) -> tuple[Change, ...]:
    return tuple(
        Change(frame=f - frames.start, value=state)
        for f, state in clip_timeline(timeline, frames)
        if f in frames
    )


def free_id(wanted: str, taken: Collection[str]) -> str:
    """`wanted`, with a number after it if that is taken."""
    numbered = (f"{wanted[:34]}-{number}" for number in count(2))
    return wanted if wanted not in taken else next(id for id in numbered if id not in taken)
