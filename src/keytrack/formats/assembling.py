"""Rows are checked and become tracks."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Annotations, FileLabel, Header
from keytrack.domain.boxes import NO_KEYS, Boxes, FileTrack
from keytrack.domain.timelines import among, from_flags, from_states, outside_of
from keytrack.domain.tracks import FARTHEST_PIXEL
from keytrack.errors import BadInput
from keytrack.formats.rows import NO_TRACK, Rows
from keytrack.formats.thinning import Mask, line_lengths, lined

MOST_BOXES = 20_000_000  # once the lines between key frames are drawn


def assembled(rows: Rows, header: Header, notes: Sequence[str] = ()) -> Annotations:
    """Labels, attributes and choices that the header does not list are added to it."""
    frames = rows.whole("frame", rows.frames, rows.counts_from) - rows.counts_from
    ids, shown, notes = rows.whole("id", rows.ids, NO_TRACK), ~rows.column(rows.hidden), list(notes)
    corners = _corners(rows, shown)
    if loose := np.count_nonzero(ids == NO_TRACK):
        ids[ids == NO_TRACK] = max(ids.max(), 0) + 1 + np.arange(loose)
        notes.append(f"{loose} boxes belong to no track; each became a track of its own")
    order = np.lexsort((frames, ids))
    borders = np.diff(ids[order], append=-1) != 0
    for at in np.flatnonzero((np.diff(frames[order], append=-1) == 0) & ~borders)[:1]:
        first, second = order[at : at + 2]
        raise BadInput(
            f"{rows.place(second)}: track {ids[first]} already has a box on frame "
            f"{frames[first] + rows.counts_from}, in {rows.place(first)}"
        )
    keyed, occluded, goes_on = (rows.column(flags) for flags in (rows.keyed, rows.occluded, rows.goes_on))
    if line_lengths(frames[order], goes_on[order] & ~borders, header.every).sum() > MOST_BOXES:
        raise BadInput(f"it comes to over {MOST_BOXES:,} boxes, the most that is read; split it by frames")
    xyxy = corners.astype(np.float32)
    confidence = rows.column(rows.confidence, float).clip(0, 1).astype(np.float32)
    (names, labels), tracks, mixed = _numbered_labels(rows), [], 0
    attributes = np.fromiter(rows.attributes or (), object)

    for own in np.split(order, np.flatnonzero(borders)[:-1] + 1):
        if not len(seen := own[shown[own]]):
            continue
        path, placed = Boxes(frames[seen], xyxy[seen], confidence[seen]), seen[keyed[seen]]
        keys = Boxes.certain(frames[placed], corners[placed]) if len(placed) else NO_KEYS
        if rows.goes_on is not None:
            path = lined(Boxes(frames[own], xyxy[own], confidence[own]), goes_on[own], header.every)
            path = path[~among(path.frames, frames[own[~shown[own]]])]
        if rows.hidden is None:
            outside = outside_of(path.frames, keys.frames, header.every) if len(keys) else ()
        else:
            outside = tuple((frame, not value) for frame, value in from_flags(frames[own], shown[own]))
        kinds = labels[seen]
        is_mixed = bool((kinds != kinds[0]).any())
        mixed += is_mixed
        tracks.append(
            FileTrack(
                int(ids[own[0]]),
                names[Counter(kinds.tolist()).most_common(1)[0][0] if is_mixed else kinds[0]],
                path,
                keys,
                outside,
                from_flags(frames[seen], occluded[seen]),
                from_states(frames[seen], attributes[seen].tolist()) if rows.attributes else {},
            )
        )
    if mixed:
        notes.append(f"{mixed} tracks change their class; each took its most frequent one")
    reach = range(frames.min(), frames.max() + 1) if len(frames) else None
    return Annotations(replace(header, labels=_labels(header, tracks)), tracks, tuple(notes), reach)


def _numbered_labels(rows: Rows) -> tuple[list[str], NDArray[np.intp]]:
    names = sorted({name.strip() for name in set(rows.labels)})
    places = {name: bisect_left(names, name.strip()) for name in set(rows.labels)}
    labels = np.fromiter(map(places.__getitem__, rows.labels), np.intp)
    if "" in names:
        rows.require(labels != names.index(""), lambda _: "its label is empty")
    return names, labels


def _corners(rows: Rows, shown: Mask) -> NDArray[np.float64]:
    """Where an object is hidden, its box may be anything."""
    corners = np.asarray(rows.boxes, np.float64).reshape(-1, 4)
    is_near = (abs(corners) <= FARTHEST_PIXEL).all(axis=1)
    rows.require(is_near | ~shown, lambda _: f"a box must lie within {FARTHEST_PIXEL:,.0f} pixels")
    corners = np.nan_to_num(corners).clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
    sides = corners[:, 2:].astype(np.float32) - corners[:, :2].astype(np.float32)

    def flat(row: int) -> str:
        side = int(sides[row, 0] > 0)
        return f"{('width', 'height')[side]} is {sides[row, side]:g}; it must be more than 0"

    rows.require((sides > 0).all(axis=1) | ~shown, flat)
    return corners


def _labels(header: Header, tracks: Sequence[FileTrack]) -> tuple[FileLabel, ...]:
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
