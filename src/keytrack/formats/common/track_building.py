"""Validating a reader's rows and grouping them into tracks."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Annotations, FileLabel, Header
from keytrack.domain.boxes import NO_KEYS, Boxes, FileTrack
from keytrack.domain.timelines import (
    isin_sorted,
    outside_timeline,
    timeline_from_flags,
    timelines_from_states,
)
from keytrack.domain.tracks import MAX_COORDINATE
from keytrack.errors import BadInput
from keytrack.formats.common.rows import NO_TRACK, Rows
from keytrack.formats.common.thinning import Mask, interpolate, interpolated_counts

MAX_BOXES = 20_000_000  # in one file, after interpolation


def build_annotations(rows: Rows, header: Header, notes: Sequence[str] = ()) -> Annotations:
    """Group rows into tracks by id, or raise `BadInput` with the location of the first bad row.

    Labels, attributes and choices that the header does not list are added to it.
    """
    frames = rows.integers("frame", rows.frames, rows.frame_base) - rows.frame_base
    ids, shown, notes = rows.integers("id", rows.ids, NO_TRACK), ~rows.column(rows.hidden), list(notes)
    corners = _check_corners(rows, shown)
    if untracked := np.count_nonzero(ids == NO_TRACK):
        ids[ids == NO_TRACK] = max(ids.max(), 0) + 1 + np.arange(untracked)
        notes.append(f"{untracked} boxes belong to no track; each became a track of its own")
    order = np.lexsort((frames, ids))
    track_ends = np.diff(ids[order], append=-1) != 0
    for at in np.flatnonzero((np.diff(frames[order], append=-1) == 0) & ~track_ends)[:1]:
        first, second = order[at : at + 2]
        raise BadInput(
            f"{rows.location(second)}: track {ids[first]} already has a box on frame "
            f"{frames[first] + rows.frame_base}, in {rows.location(first)}"
        )
    is_key, occluded, interpolated = (
        rows.column(flags) for flags in (rows.is_key, rows.occluded, rows.interpolated)
    )
    if interpolated_counts(frames[order], interpolated[order] & ~track_ends, header.every).sum() > MAX_BOXES:
        raise BadInput(f"it comes to over {MAX_BOXES:,} boxes, the most that is read; split it by frames")
    xyxy = corners.astype(np.float32)
    confidence = rows.column(rows.confidence, float).clip(0, 1).astype(np.float32)
    (names, labels), tracks, mixed = _index_labels(rows), [], 0
    attributes = np.fromiter(rows.attributes or (), object)

    for track_rows in np.split(order, np.flatnonzero(track_ends)[:-1] + 1):
        if not len(visible := track_rows[shown[track_rows]]):
            continue
        path, placed = Boxes(frames[visible], xyxy[visible], confidence[visible]), visible[is_key[visible]]
        keys = Boxes.certain(frames[placed], corners[placed]) if len(placed) else NO_KEYS
        if rows.interpolated is not None:
            path = interpolate(
                Boxes(frames[track_rows], xyxy[track_rows], confidence[track_rows]),
                interpolated[track_rows],
                header.every,
            )
            path = path[~isin_sorted(path.frames, frames[track_rows[~shown[track_rows]]])]
        if rows.hidden is None:
            outside = outside_timeline(path.frames, keys.frames, header.every) if len(keys) else ()
        else:
            outside = tuple(
                (frame, not value)
                for frame, value in timeline_from_flags(frames[track_rows], shown[track_rows])
            )
        track_labels = labels[visible]
        is_mixed = bool((track_labels != track_labels[0]).any())
        mixed += is_mixed
        tracks.append(
            FileTrack(
                int(ids[track_rows[0]]),
                names[Counter(track_labels.tolist()).most_common(1)[0][0] if is_mixed else track_labels[0]],
                path,
                keys,
                outside,
                timeline_from_flags(frames[visible], occluded[visible]),
                timelines_from_states(frames[visible], attributes[visible].tolist())
                if rows.attributes
                else {},
            )
        )
    if mixed:
        notes.append(f"{mixed} tracks change their class; each took its most frequent one")
    frame_span = range(frames.min(), frames.max() + 1) if len(frames) else None
    return Annotations(
        replace(header, labels=_collect_labels(header, tracks)), tracks, tuple(notes), frame_span
    )


def _index_labels(rows: Rows) -> tuple[list[str], NDArray[np.intp]]:
    """The sorted label names, and for each row its label's index among them."""
    names = sorted({name.strip() for name in set(rows.labels)})
    indices = {name: bisect_left(names, name.strip()) for name in set(rows.labels)}
    labels = np.fromiter(map(indices.__getitem__, rows.labels), np.intp)
    if "" in names:
        rows.require(labels != names.index(""), lambda _: "its label is empty")
    return names, labels


def _check_corners(rows: Rows, shown: Mask) -> NDArray[np.float64]:
    """The (n, 4) boxes, once every shown one is within range and has an area.

    Hidden boxes are not checked.
    """
    corners = np.asarray(rows.boxes, np.float64).reshape(-1, 4)
    is_near = (abs(corners) <= MAX_COORDINATE).all(axis=1)
    rows.require(is_near | ~shown, lambda _: f"a box must lie within {MAX_COORDINATE:,.0f} pixels")
    corners = np.nan_to_num(corners).clip(-MAX_COORDINATE, MAX_COORDINATE)
    sides = corners[:, 2:].astype(np.float32) - corners[:, :2].astype(np.float32)

    def describe_empty(row: int) -> str:
        side = int(sides[row, 0] > 0)
        return f"{('width', 'height')[side]} is {sides[row, side]:g}; it must be more than 0"

    rows.require((sides > 0).all(axis=1) | ~shown, describe_empty)
    return corners


def _collect_labels(header: Header, tracks: Sequence[FileTrack]) -> tuple[FileLabel, ...]:
    """The header's labels, extended by the labels, attributes and choices that the tracks use."""
    found: dict[str, dict[str, dict[bool | str, None]]] = {
        label.name: {name: dict.fromkeys(choices or (True,)) for name, choices in label.attributes.items()}
        for label in header.labels
    }
    for track in sorted(tracks, key=lambda track: track.label):
        attributes = found.setdefault(track.label, {})
        for name, timeline in track.attributes.items():
            attributes.setdefault(name, {}).update(
                {state: None for _, state in timeline if state is not None}
            )
    return tuple(FileLabel(name, _choices(name, attributes)) for name, attributes in found.items())


def _choices(label: str, attributes: Mapping[str, Mapping[bool | str, None]]) -> dict[str, tuple[str, ...]]:
    choices = {name: tuple(s for s in states if isinstance(s, str)) for name, states in attributes.items()}
    for name, states in attributes.items():
        if 0 < len(choices[name]) < len(states):
            raise BadInput(f"attribute {name!r} of {label!r} is a flag in one place and text in another")
    return choices
