"""Reading a file for import, in a process of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from keytrack import formats
from keytrack.domain.annotations import Annotations
from keytrack.domain.boxes import FileTrack
from keytrack.domain.imports import ImportBatch, ImportOptions, ImportSummary, SegmentImport
from keytrack.errors import BadInput
from keytrack.formats.common.rescaling import find_drawn_size, interpolate_missing, rescale_to_video
from keytrack_tracker.imports.labels import relabelled
from keytrack_tracker.imports.splitting import split_into_segments
from keytrack_tracker.imports.target import CoveredSegment, ImportTarget, covered, require_segments

# A part is filed in one transaction, on the gateway's event loop.
PIECES_A_PART, SEGMENTS_A_PART = 100, 10


def read_import(
    path: Path, options: ImportOptions, target: ImportTarget, folder: Path
) -> Iterator[Path | ImportSummary]:
    """Writes the segments' tracks into `folder` in parts. Yields each part's path, and then the summary."""
    file, format = formats.read(path, options.format, target.video, name=options.name, options=options)
    if not file.tracks and not file.header.video:  # as a failed export leaves it
        raise BadInput(f"{options.name} has no boxes.")
    if options.last_frame is not None or target.has_more_frames:
        file = _up_to(file, target.video.frames)
    segments = covered(file, options, target.segments)
    file = rescale_to_video(
        file, target.video, find_drawn_size(options.drawn_on, file, format.name, target.video)
    )
    notes = list(file.notes)
    tracks = relabelled(file.tracks, target.labels, options.label_map, notes)
    if file.tracks and not tracks and all(options.label_map.values()):
        raise BadInput(f"{options.name}: every box is marked as ignored, so the video would be left empty.")
    tracks = _interpolated(tracks, max(options.fill, file.header.every - 1), notes)
    require_segments(segments, target)
    boxes = _boxes_in(tracks, segments)
    if left := sum(len(track.path) for track in tracks) - boxes:
        notes.append(
            f"{left} boxes were left out: they are outside the frames that were asked for, or beyond a gap "
            "in their segment"
        )

    part: list[SegmentImport] = []
    ids, keys = set[str](), 0
    for work in split_into_segments(tracks, segments, options, target.video.rate or 0):
        part.append(work)
        ids.update(piece.track.id for piece in work.pieces)
        keys += sum(len(piece.track.keys) for piece in work.pieces)
        is_full = len(part) == SEGMENTS_A_PART or sum(len(each.pieces) for each in part) >= PIECES_A_PART
        if is_full or work.segment_id == segments[-1].segment.id:
            (folder / work.segment_id).write_text(
                ImportBatch(segments=tuple(part)).model_dump_json(), "utf-8"
            )
            yield folder / work.segment_id
            part = []
    yield ImportSummary(format=format.name, tracks=len(ids), boxes=boxes, keys=keys, notes=tuple(notes))


def _up_to(file: Annotations, stop: int) -> Annotations:
    tracks = [
        replace(t, path=t.path.within(range(stop)), keys=t.keys.within(range(stop))) for t in file.tracks
    ]
    return replace(file, tracks=[track for track in tracks if len(track.path)])


def _interpolated(tracks: Sequence[FileTrack], longest: int, notes: list[str]) -> list[FileTrack]:
    filled = [interpolate_missing(track, longest) for track in tracks]
    steps = np.concatenate([[], *(np.diff(track.path.frames) for track in filled)])
    if len(steps) > len(tracks) and steps.min() > 1:
        raise BadInput(
            "No track has boxes on two frames in a row, so they would blink. "
            "If the file has only key frames, set fill to the longest gap that a straight line may bridge, "
            f"such as {int(np.median(steps)) - 1}."
        )
    if added := sum(len(after.path) - len(before.path) for before, after in zip(tracks, filled, strict=True)):
        notes.append(f"{added} boxes were filled in by straight lines")
    return filled


def _boxes_in(tracks: Sequence[FileTrack], segments: Sequence[CoveredSegment]) -> int:
    inside = np.zeros(
        max(segments[-1].segment.frames.stop, *(track.last_frame + 1 for track in tracks), 0), bool
    )
    for segment in segments:
        inside[segment.known.start : segment.known.stop] = True
    return sum(int(inside[track.path.frames].sum()) for track in tracks)
