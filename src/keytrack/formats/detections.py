"""Reading a detector's boxes, from a file in any format that is read."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keytrack.domain.annotations import IGNORED, Annotations, VideoMetadata
from keytrack.domain.boxes import NO_KEYS, Boxes
from keytrack.domain.detections import NO_ID, Detections
from keytrack.domain.read_options import ReadOptions
from keytrack.domain.timelines import is_set
from keytrack.errors import BadInput
from keytrack.formats.common.coded import Coded
from keytrack.formats.common.rescaling import check_inside, parse_drawn_size, scale_factors
from keytrack.formats.common.rows import Parsed, Rows
from keytrack.formats.opening import DEFAULT_READ_OPTIONS, open_annotations

NO_CLASS = "object"  # the one label of a file that has no classes


class DetectionsFile(NamedTuple):
    detections: Detections
    notes: tuple[str, ...]  # what the reader had to decide or leave out, for the user to see
    format: str


def read_detections(
    path: Path,
    video: VideoMetadata,
    format: str | None = None,
    *,
    name: str | None = None,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    drawn_on: str | None = None,
) -> DetectionsFile:
    """Read a file, folder or zip as detections in the video's pixels, with its scores as they are.

    `video.frames` may be 0 if the frames are not counted; otherwise a box past the end is refused. `drawn_on`
    is the size that the detector saw, if neither the video nor the file has it. `name` replaces the path in
    error messages.
    """
    with open_annotations(path, format, lambda: video, name, options, ("det.txt", "gt.txt")) as (file, found):
        assert found.read
        content = found.read(file)
        parsed = _rows_of_tracks(content) if isinstance(content, Annotations) else content
        size = parse_drawn_size(drawn_on, video) if drawn_on else parsed.header.size
        detections, notes = _build_detections(parsed)
        (x, y), scaled = scale_factors(size or (video.width, video.height), video)
        np.multiply(detections.xyxy, np.array([x, y, x, y], np.float32), out=detections.xyxy)
        check_inside([detections.xyxy], video)
        if len(detections) and 0 < video.frames <= detections.frames[-1]:
            raise BadInput(
                f"it has a box on frame {detections.frames[-1]}, but {video.name} has frames 0 to "
                f"{video.frames - 1}. Is it the right video?"
            )
    notes += scaled + ["it has no boxes"] * (not len(detections))
    return DetectionsFile(detections, (*parsed.notes, *notes), found.name)


def _build_detections(parsed: Parsed) -> tuple[Detections, list[str]]:
    """Unlike tracks, detections may have boxes with no area, as clipping leaves them. Those are left out."""
    rows = parsed.rows
    frames, ids, labels = rows.frames_from_zero(), rows.track_ids(), rows.label_names()
    boxes = rows.corners_in_range().astype(np.float32, copy=False)
    is_ignored, is_empty = rows.column(rows.ignored), (boxes[:, 2:] <= boxes[:, :2]).any(axis=1)
    if 2 * is_empty.sum() > len(boxes):
        rows.require_area(boxes)
    reasons = {"that the file marks as ignored": is_ignored, "with no area": is_empty & ~is_ignored}
    notes = [f"{mask.sum()} boxes {reason} were left out" for reason, mask in reasons.items() if mask.any()]
    kept = ~is_ignored & ~is_empty
    used = {labels.values[code] for code in np.unique(labels.codes[kept]).tolist()}
    listed = dict.fromkeys([*(label.name for label in parsed.header.labels), *labels.values])
    names = [name for name in listed if name in used]
    numbers = {name: number for number, name in enumerate(names)}
    detections = Detections.of(
        names if parsed.has_classes else [NO_CLASS],
        frames[kept],
        boxes[kept],
        rows.column(rows.confidence, float)[kept].clip(-1e30, 1e30),
        labels[kept].column(lambda name: numbers.get(name, 0), np.int32),
        ids[kept],
    )
    pairs = np.sort((detections.frames << 31 | detections.ids)[detections.ids != NO_ID])
    if (pairs[1:] == pairs[:-1]).any():
        notes.append("an id has two boxes on one frame, so its ids were not taken for tracks")
        detections = replace(detections, ids=np.full(len(detections), NO_ID))
    return detections, notes


def _rows_of_tracks(content: Annotations) -> Parsed:
    tracks, lengths = content.tracks, [len(track.path) for track in content.tracks]
    boxes = Boxes.joined([NO_KEYS, *(track.path for track in tracks)])
    ids = np.repeat([track.id for track in tracks], lengths)
    ignored = [is_set(track.attributes.get(IGNORED, ()), track.path.frames) for track in tracks]
    rows = Rows(
        lambda row: f"track {ids[row]}",
        ids,
        boxes.frames,
        boxes.xyxy,
        Coded.of(track.label for track in tracks)[np.repeat(np.arange(len(tracks)), lengths)],
        confidence=boxes.confidence,
        ignored=np.concatenate([np.empty(0, bool), *ignored]),
    )
    return Parsed(rows, content.header, content.notes)
