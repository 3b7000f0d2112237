"""Reading a detector's file for import, in a process of its own. `proposing/imported.py` links its boxes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.imports import ImportBatch, ImportOptions, ImportSummary, SegmentImport
from keytrack.errors import BadInput
from keytrack.formats.detections import NO_CLASS, read_detections
from keytrack_tracker.imports.labels import labels_for_classes
from keytrack_tracker.imports.target import ImportTarget, require_segments, wholly_covered

# A batch is linked by one child process, and stored in one transaction.
SEGMENTS_A_BATCH = 10


def read_detections_import(
    path: Path, options: ImportOptions, target: ImportTarget, folder: Path
) -> Iterator[Path | ImportSummary]:
    """Writes the segments' detections into `folder` in batches. Yields each path, and then the summary."""
    may_go_on = options.last_frame is not None or target.has_more_frames
    video = replace(target.video, frames=0) if may_go_on else target.video
    found, notes, format = read_detections(
        path, video, options.format, name=options.name, options=options, drawn_on=options.drawn_on
    )
    if not len(found):
        raise BadInput(f"{options.name} has no boxes.")
    remarks = list(notes)
    found = _relabelled(found, target, options, remarks)
    segments = [each.segment for each in require_segments(wholly_covered(options, target.segments), target)]
    for first in range(0, len(segments), SEGMENTS_A_BATCH):
        batch = tuple(
            SegmentImport(
                segment_id=each.id,
                detections=found.within(each.frames).shifted(-each.frames.start).to_bytes(),
            )
            for each in segments[first : first + SEGMENTS_A_BATCH]
        )
        (folder / str(first)).write_text(ImportBatch(segments=batch).model_dump_json(), "utf-8")
        yield folder / str(first)
    boxes = len(found.within(range(segments[0].frames.start, segments[-1].frames.stop)))
    yield ImportSummary(format=format, boxes=boxes, notes=tuple(remarks))


def _relabelled(
    found: Detections, target: ImportTarget, options: ImportOptions, notes: list[str]
) -> Detections:
    given = options.label_map
    if found.labels == (NO_CLASS,) and len(target.labels) == 1 and not given:
        given = {NO_CLASS: target.labels[0].name}
    chosen = labels_for_classes(found.labels, target.labels, given, notes)
    ids = sorted({label.id for label in chosen.values()})
    numbers = np.array(
        [ids.index(chosen[name].id) if name in chosen else -1 for name in found.labels], np.int32
    )
    found = replace(found, labels=tuple(ids), classes=numbers[found.classes])
    return found[found.classes >= 0]
