"""Validating a reader's rows and grouping them into tracks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from keytrack.domain.annotations import IGNORED, Annotations, FileLabel, Header
from keytrack.domain.boxes import NO_KEYS, Boxes, FileTrack
from keytrack.domain.timelines import (
    isin_sorted,
    outside_timeline,
    timeline_from_flags,
    timelines_from_states,
)
from keytrack.errors import BadInput
from keytrack.formats.common.rows import NO_TRACK, Rows
from keytrack.formats.common.scores import to_confidence
from keytrack.formats.common.thinning import interpolate, interpolated_counts

MAX_BOXES = 20_000_000  # in one file, after interpolation
DETECTIONS_HINT = (
    "keytrack propose --detections, or keytrack import --as detections, links a detector's boxes into tracks"
)


def build_annotations(rows: Rows, header: Header, notes: Sequence[str] = ()) -> Annotations:
    """Group rows into tracks by id, or raise `BadInput` with the location of the first bad row.

    Labels, attributes and choices that the header does not list are added to it.
    """
    frames, ids, shown = rows.frames_from_zero(), rows.track_ids(), ~rows.column(rows.hidden)
    corners, notes = rows.corners_in_range(), list(notes)
    xyxy = corners.astype(np.float32, copy=False)
    rows.require_area(xyxy)
    if untracked := np.count_nonzero(ids == NO_TRACK):
        ids[ids == NO_TRACK] = max(ids.max(), 0) + 1 + np.arange(untracked)
        notes.append(f"{untracked} boxes belong to no track; each became a track of its own")
        notes += [DETECTIONS_HINT] * bool(untracked == len(ids))
    order = np.lexsort((frames, ids))
    track_ends = np.diff(ids[order], append=-1) != 0
    for at in np.flatnonzero((np.diff(frames[order], append=-1) == 0) & ~track_ends)[:1]:
        first, second = order[at : at + 2]
        raise BadInput(
            f"{rows.location(second)}: track {ids[first]} already has a box on frame "
            f"{frames[first] + rows.frame_base}, in {rows.location(first)}"
        )
    is_key, occluded, ignored, interpolated = (
        rows.column(flags) for flags in (rows.is_key, rows.occluded, rows.ignored, rows.interpolated)
    )
    boxes = len(frames)
    if rows.interpolated is not None:
        boxes = interpolated_counts(frames[order], interpolated[order] & ~track_ends, header.every).sum()
    if boxes > MAX_BOXES:
        raise BadInput(f"it comes to over {MAX_BOXES:,} boxes, the most that is read; split it by frames")
    confidence, scaled = to_confidence(rows.column(rows.confidence, float))
    labels, tracks, mixed = rows.label_names(), [], 0
    attributes = None if rows.attributes is None else np.fromiter(rows.attributes, object)

    for track_rows in np.split(order, np.flatnonzero(track_ends)[:-1] + 1):
        if not len(visible := track_rows[shown[track_rows]]):
            continue
        path_frames = frames[visible]
        path, placed = Boxes(path_frames, xyxy[visible], confidence[visible]), visible[is_key[visible]]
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
        timelines = (
            {} if attributes is None else timelines_from_states(path_frames, attributes[visible].tolist())
        )
        if ignored[visible].any():
            timelines[IGNORED] = timeline_from_flags(path_frames, ignored[visible])
        track_labels = labels.codes[visible]
        is_mixed = bool((track_labels != track_labels[0]).any())
        mixed += is_mixed
        tracks.append(
            FileTrack(
                int(ids[track_rows[0]]),
                labels.values[
                    Counter(track_labels.tolist()).most_common(1)[0][0] if is_mixed else track_labels[0]
                ],
                path,
                keys,
                outside,
                timeline_from_flags(path_frames, occluded[visible]),
                timelines,
            )
        )
    if mixed:
        notes.append(f"{mixed} tracks change their class; each took its most frequent one")
    frame_span = range(frames.min(), frames.max() + 1) if len(frames) else None
    return Annotations(
        replace(header, labels=_collect_labels(header, tracks)), tracks, (*notes, *scaled), frame_span
    )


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
