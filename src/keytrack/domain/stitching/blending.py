"""Combining segments into one result as they are read. docs/stitching.md has the rules for shared frames."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes, FileTrack, Window, joined
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Overlap
from keytrack.domain.stitching.matches import overlap as shared_frames
from keytrack.domain.timelines import (
    Timeline,
    clip_timeline,
    drop_repeats,
    isin_sorted,
    outside_timeline,
    state_at,
)

_Id = TypeVar("_Id")


class SegmentWork(NamedTuple):
    frames: range
    tracks: Iterable[FileTrack]  # under their video-track ids
    overlap: Overlap = Overlap()  # with the segment before


class Blender:
    """Takes segments in order of their first frames, and holds only what the next may still overlap."""

    def __init__(self) -> None:
        self.frames = range(0)
        self._held: dict[int, FileTrack] = {}
        self._last_added = range(0)

    @property
    def held(self) -> list[FileTrack]:
        return list(self._held.values())

    def release(self, before: int | None = None) -> Window:
        """All that is held before this frame, where the next segment begins; by default, everything."""
        before = self.frames.stop if before is None else before
        done, self.frames = range(self.frames.start, before), range(before, max(before, self.frames.stop))
        pieces = _cut(self._held.values(), done)
        self._held = {piece.id: piece for piece in _cut(self._held.values(), self.frames)}
        return [
            replace(piece, outside=outside_timeline(piece.path.frames, piece.keys.frames)) for piece in pieces
        ]

    def add(self, segment: SegmentWork) -> None:
        """Call `release` with the segment's first frame before this."""
        frames, overlap = segment.frames, segment.overlap
        earlier, later = self._held, {track.id: track for track in _cut(segment.tracks, frames)}
        shared, overruled = shared_frames(self._last_added, frames), set(overlap.overruled)
        labels = {id: track.label for id, track in later.items()}

        # Two tracks with one id are combined, and so is a matched pair that a reviewer has split.
        visible = {id: id for id in later.keys() & earlier.keys() if len(earlier[id].path)}
        pairs = pairs_to_combine(overlap.matched, visible)
        decided = {id for id in overruled if pairs.get(id) == overlap.matched[id]}
        if overlap.later_is_newer:
            losers = set(earlier) if overlap.corrected else {pairs[id] for id in decided}
            earlier = _without_frames(earlier, losers, frames)
        else:
            later = _without_frames(later, set(later) if overlap.corrected else decided, shared)
        new_ids = {
            old: id for id, old in pairs.items() if old in earlier and labels.get(id) == earlier[old].label
        }

        self._held = {id: track for id, track in earlier.items() if id not in new_ids}
        self._held |= {id: replace(earlier[old], id=id) for old, id in new_ids.items()}
        for id, track in later.items():
            self._held[id] = _blend(self._held[id], track, frames) if id in self._held else track
        self.frames = range(self.frames.start, max(self.frames.stop, frames.stop))
        self._last_added = frames


def blended(segments: Iterable[SegmentWork]) -> Iterator[Window]:
    blender = Blender()
    for segment in segments:
        yield blender.release(segment.frames.start)
        blender.add(segment)
    yield blender.release()


def blended_within(segments: Iterable[SegmentWork], frames: range) -> Window:
    """Each video track once, on these frames alone, in order of id."""
    pieces: dict[int, list[FileTrack]] = {}
    for window in blended(segments):
        for piece in _cut(window, frames):
            pieces.setdefault(piece.id, []).append(piece)
    return [joined(pieces[id]) for id in sorted(pieces)]


def pairs_to_combine(matched: Mapping[_Id, _Id], joined: Mapping[_Id, _Id]) -> dict[_Id, _Id]:
    """From later tracks to earlier ones. A reviewer's join counts where the earlier track has no match."""
    pairs = dict(matched)
    while unpaired := {later: earlier for later, earlier in joined.items() if earlier not in pairs.values()}:
        pairs |= unpaired
    return pairs


def in_scope(window: Window, scope: Scope) -> Window:
    """After blending, so that it is the written box that counts."""
    if scope == Scope():
        return window
    tracks = (
        replace(t, path=t.path[scope.includes(t.path.xyxy)], keys=t.keys[scope.includes(t.keys.xyxy)])
        for t in window
    )
    return [track for track in tracks if len(track.path) or len(track.keys)]


def _cut(tracks: Iterable[FileTrack], frames: range) -> list[FileTrack]:
    pieces = []
    for track in tracks:
        path, keys = track.path.within(frames), track.keys.within(frames)
        if len(path) or len(keys):
            attributes = {
                name: clip_timeline(timeline, frames) for name, timeline in track.attributes.items()
            }
            pieces.append(
                FileTrack(
                    track.id, track.label, path, keys, (), clip_timeline(track.occluded, frames), attributes
                )
            )
    return pieces


def _without_frames(tracks: Mapping[int, FileTrack], ids: set[int], frames: range) -> dict[int, FileTrack]:
    """The tracks with these ids keep only what comes after `frames`."""
    losers = [track for track in tracks.values() if track.id in ids]
    rest = range(frames.stop, max((track.last_frame for track in losers), default=0) + 1)
    kept = {id: track for id, track in tracks.items() if id not in ids}
    return kept | {track.id: track for track in _cut(losers, rest)}


def _blend(earlier: FileTrack, later: FileTrack, later_frames: range) -> FileTrack:
    """Boxes fade from one to the other over the frames that both have; a box that only one has is kept."""
    is_shared = isin_sorted(earlier.path.frames, later.path.frames)
    shared = earlier.path.frames[is_shared]
    handover = int(shared[len(shared) // 2]) if len(shared) else later.first_frame
    ours, theirs = _key_frames(earlier, later), _key_frames(later, earlier)
    theirs -= {frame for frame in ours if frame < handover}
    ours -= theirs

    weight = _fade(shared.tolist(), ours, theirs, back=earlier.last_frame >= later_frames.stop)
    xyxy, confidence = later.path.xyxy.copy(), later.path.confidence.copy()
    places, rest = later.path.frames.searchsorted(shared), 1 - weight
    xyxy[places] = rest[:, None] * earlier.path.xyxy.compress(is_shared, 0) + weight[:, None] * xyxy.take(
        places, 0
    )
    confidence[places] = rest * earlier.path.confidence[is_shared] + weight * confidence[places]
    path = Boxes(later.path.frames, xyxy, confidence)

    def timeline(first: Timeline, second: Timeline) -> Timeline:
        return _hand_over(_while_present(first, earlier), _while_present(second, later), handover)

    return FileTrack(
        later.id,
        later.label,
        path if len(shared) == len(earlier.path) else _first_on_each_frame(path, earlier.path),
        _first_on_each_frame(_keys_on(earlier, ours), _keys_on(later, theirs)),
        (),
        timeline(earlier.occluded, later.occluded),
        {
            name: timeline(earlier.attributes.get(name, ()), later.attributes.get(name, ()))
            for name in {**earlier.attributes, **later.attributes}
        },
    )


def _key_frames(track: FileTrack, other: FileTrack) -> set[int]:
    """Without those on which the track is outside and the other has a box."""
    frames = track.keys.frames
    if (is_visible := isin_sorted(frames, track.path.frames)).all():
        return set(frames.tolist())
    return set(frames[is_visible | ~isin_sorted(frames, other.path.frames)].tolist())


def _keys_on(track: FileTrack, frames: set[int]) -> Boxes:
    keys = track.keys
    return keys if len(frames) == len(keys) else keys[np.isin(keys.frames, list(frames))]


def _fade(shared: list[int], ours: set[int], theirs: set[int], back: bool) -> NDArray[np.float64]:
    """The later track's weight on each shared frame: 0 on the earlier's key frames and 1 on its own.

    It is linear between those and the ends. If the later segment lies inside the earlier, it fades `back`.
    """
    points = {-1: 0.0, len(shared): 0.0 if back else 1.0}
    if back and shared:
        points[len(shared) // 2] = 0.5
    points |= {n: frame in theirs for n, frame in enumerate(shared) if frame in ours or frame in theirs}
    places = sorted(points)
    return np.interp(np.arange(len(shared)), places, [points[n] for n in places])


def _first_on_each_frame(*choices: Boxes) -> Boxes:
    boxes = Boxes.joined(choices)
    return boxes[np.unique(boxes.frames, return_index=True)[1]]


def _while_present(timeline: Timeline, track: FileTrack) -> Timeline:
    """Untouched before the track's first box and after its last, where the other track's boxes may be."""
    return timeline and clip_timeline(timeline, range(track.first_frame, track.last_frame + 1))


def _hand_over(earlier: Timeline, later: Timeline, handover: int) -> Timeline:
    """The earlier's value counts before `handover` and the later's from then. Any value beats untouched."""
    if not earlier or not later:
        return earlier or later
    changes = []
    for frame in sorted({handover, *(frame for frame, _ in earlier + later)}):
        first, second = (earlier, later) if frame < handover else (later, earlier)
        state = state_at(first, frame)
        changes.append((frame, state_at(second, frame) if state is None else state))
    return drop_repeats(changes)
