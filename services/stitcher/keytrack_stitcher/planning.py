"""What stitching a run of changed segments comes to. Pure: it is given all that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from keytrack.formats.model import FileTrack
from keytrack.stitching.links import Link, link, overlap
from keytrack.stitching.stored import FrozenTrack, SegmentState
from keytrack_stitcher.numbering import Numbering, number


@dataclass(frozen=True)
class Snapshot:
    revision: int
    next_track: int
    before: SegmentState | None
    run: Sequence[SegmentState]
    after: SegmentState | None
    tracks: Mapping[str, Sequence[FrozenTrack]]  # by submission
    numbers: Mapping[int, Mapping[str, int]]


@dataclass(frozen=True)
class Plan:
    borders: list[dict[str, Any]]  # rows of Border
    numbers: list[tuple[int, str, int]]  # segment number, track id, video track
    numbering: Numbering


@dataclass(frozen=True)
class _Side:
    """A segment as it will stand. Its tracks carry the video-track ids that they had, or 0."""

    segment: SegmentState
    submission: str
    track_ids: list[str]
    tracks: list[FileTrack]


def plan(snapshot: Snapshot) -> Plan:
    inside = [_changed(snapshot, segment) for segment in snapshot.run]
    sides = [_as_stitched(snapshot, snapshot.before), *inside, _as_stitched(snapshot, snapshot.after)]
    links = [_links(earlier, later) for earlier, later in pairwise(sides)]
    former = [[track.id or None for track in side.tracks] if side else [] for side in sides]
    numbering = number(former, links, snapshot.next_track)
    borders = [
        {
            "later_segment_id": later.segment.id,
            "earlier_submission_id": earlier.submission,
            "later_submission_id": later.submission,
            "links": tuple(
                (earlier.track_ids[i], later.track_ids[j], agreement) for i, j, agreement in pairs
            ),
        }
        for (earlier, later), pairs in zip(pairwise(sides), links, strict=True)
        if earlier and later
    ]
    numbers = [
        (side.segment.number, track_id, video_track)
        for side, ids in zip(inside, numbering.ids, strict=True)
        if side
        for track_id, video_track in zip(side.track_ids, ids, strict=True)
    ]
    return Plan(borders, numbers, numbering)


def _links(earlier: _Side | None, later: _Side | None) -> list[Link]:
    if not earlier or not later or earlier.segment.shot != later.segment.shot:
        return []
    return link(earlier.tracks, later.tracks, overlap(earlier.segment.frames, later.segment.frames))


def _as_stitched(snapshot: Snapshot, segment: SegmentState | None) -> _Side | None:
    if not segment or not segment.stitched:
        return None
    frozen, numbers = snapshot.tracks[segment.stitched], snapshot.numbers[segment.number]
    tracks = [track.in_video(segment.frames.start, numbers[track.id]) for track in frozen]
    return _Side(segment, segment.stitched, [track.id for track in frozen], tracks)


def _changed(snapshot: Snapshot, segment: SegmentState) -> _Side | None:
    if not segment.current:
        return None
    frozen = snapshot.tracks[segment.current]
    tracks = [track.in_video(segment.frames.start) for track in frozen]
    new = _Side(segment, segment.current, [track.id for track in frozen], tracks)
    if old := _as_stitched(snapshot, segment):
        for heir, former in _heirs(old, new).items():
            tracks[heir] = replace(tracks[heir], id=old.tracks[former].id)
    return new


def _heirs(old: _Side, new: _Side) -> dict[int, int]:
    """In redone work a track follows the one that was in its place, whatever its label; else its namesake."""
    were, are = ([replace(track, label="") for track in side.tracks] for side in (old, new))
    heirs = {pair.later: pair.earlier for pair in link(were, are, new.segment.frames)}
    followed = set(heirs.values())
    unclaimed = {track_id: place for place, track_id in enumerate(old.track_ids) if place not in followed}
    return {place: unclaimed[name] for place, name in enumerate(new.track_ids) if name in unclaimed} | heirs
