"""Merging two people's changes to the same tracks, given the version that both began with."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from keytrack.domain.boxes import Boxes
from keytrack.domain.editable import TrackAndPath, as_file_track, edited_again, free_id
from keytrack.domain.path_codec import differing_frames
from keytrack.domain.stitching.borders import match_ignoring_labels
from keytrack.domain.timelines import Timeline, drop_repeats, isin_sorted, state_at
from keytrack.domain.tracks import Track

Tracks = Mapping[str, TrackAndPath]
Keep = Literal["mine", "theirs", "both"]
_Value = TypeVar("_Value")


class Merged(NamedTuple):
    tracks: dict[str, TrackAndPath]
    conflicts: list[Track]  # my version of each, or theirs if I have deleted it


class _Conflict(Exception):
    pass


def same_tracks(ours: Tracks, theirs: Tracks) -> bool:
    return all(_same(ours.get(id), theirs.get(id)) for id in {*ours, *theirs})


def merge(base: Tracks, mine: Tracks, theirs: Tracks, keep: Keep = "theirs") -> Merged:
    """Changes to different objects, frames or attributes are all taken.

    It is a conflict if both changed the same thing, or both drew the same object. `keep` then says whose
    version of that whole object counts.
    """
    changed = [id for id in {**base, **mine} if not _same(base.get(id), mine.get(id))]
    only_mine = {id: mine[id] for id in changed if id in mine and id not in theirs}
    twins = _twins(only_mine, {id: each for id, each in theirs.items() if id not in base and id not in mine})
    tracks: dict[str, TrackAndPath | None] = dict(theirs)
    conflicts = []
    for id in changed:
        ours, their_id = mine.get(id), twins.get(id, id)
        try:
            if id in twins:
                raise _Conflict
            tracks[id] = _merge_track(base.get(id), ours, theirs.get(id))
        except _Conflict:
            conflicts.append((ours or theirs[id]).track)
            if keep == "mine":
                tracks[their_id] = ours and _renamed(ours, their_id)
            elif keep == "both" and ours:
                new_id = id if id not in theirs else free_id(id, {*tracks, *mine})
                tracks[new_id] = _renamed(ours, new_id)
    return Merged({id: each for id, each in tracks.items() if each}, conflicts)


def _same(ours: TrackAndPath | None, theirs: TrackAndPath | None) -> bool:
    return ours.same_as(theirs) if ours and theirs else ours is theirs


def _renamed(each: TrackAndPath, id: str) -> TrackAndPath:
    return each._replace(track=each.track.model_copy(update={"id": id}))


def _twins(mine: Tracks, theirs: Tracks) -> dict[str, str]:
    """From my tracks to those of theirs that are on the same object."""
    if not mine or not theirs:
        return {}
    ours, others = ([as_file_track(*each) for each in tracks.values()] for tracks in (mine, theirs))
    frames, my_ids, their_ids = range(len(next(iter(mine.values())).path)), list(mine), list(theirs)
    return {
        my_ids[pair.earlier]: their_ids[pair.later] for pair in match_ignoring_labels(ours, others, frames)
    }


def _merge_track(
    base: TrackAndPath | None, mine: TrackAndPath | None, theirs: TrackAndPath | None
) -> TrackAndPath | None:
    if _same(base, theirs) or _same(mine, theirs):
        return mine
    if not (base and mine and theirs):
        raise _Conflict
    old, ours, other = (as_file_track(*each) for each in (base, mine, theirs))
    by_me = differing_frames(base.path, mine.path)
    if (by_me & differing_frames(base.path, theirs.path) & differing_frames(mine.path, theirs.path)).any():
        raise _Conflict
    combined = theirs.path.copy()
    combined[by_me] = mine.path[by_me]
    my_frames = np.flatnonzero(by_me)
    keys = Boxes.joined(
        [
            ours.keys[isin_sorted(ours.keys.frames, my_frames)],
            other.keys[~isin_sorted(other.keys.frames, my_frames)],
        ]
    )
    attributes = {
        name: _merge_timeline(*(each.attributes.get(name, ()) for each in (old, ours, other)))
        for name in {**ours.attributes, **other.attributes}
    }
    label = _pick(old.label, ours.label, other.label)
    # Attributes belong to a label, so whoever kept the old label must have left them alone.
    if any(each.label != label and each.attributes != old.attributes for each in (ours, other)):
        raise _Conflict
    merged = replace(
        ours,
        label=label,
        path=Boxes.of_path(combined),
        keys=keys[keys.frames.argsort()],
        occluded=_merge_timeline(old.occluded, ours.occluded, other.occluded),
        attributes=attributes,
    )
    if not len(merged.path) and not len(merged.keys):
        return None
    track, path = edited_again(merged, mine.track.id, range(len(mine.path)), (mine, theirs))
    return TrackAndPath(track.model_copy(update={"continues": mine.track.continues}), path)


def _merge_timeline(*base_mine_theirs: Timeline) -> Timeline:
    frames = sorted({frame for timeline in base_mine_theirs for frame, _ in timeline})
    return drop_repeats((f, _pick(*(state_at(each, f) for each in base_mine_theirs))) for f in frames)


def _pick(base: _Value, mine: _Value, theirs: _Value) -> _Value:
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    raise _Conflict
