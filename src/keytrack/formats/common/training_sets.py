"""Choosing a training set's frames and their sides, before it is written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from keytrack.domain.boxes import Window
from keytrack.domain.splits import SIDES, count_boxes, list_names, split_warnings
from keytrack.domain.summaries import VideoSummary, spans_of
from keytrack.formats.common.box_columns import BoxColumns, group_by_frame
from keytrack.formats.common.bundles import Clip

Corners = Sequence[float]


def with_differing_frames(clip: Clip, windows: Iterable[Window], change: float) -> Clip:
    """Keep a frame if, since the last one kept, an object has come or gone or a box has changed.

    A box has changed when its IoU with its earlier self is at most 1 - `change`. `windows` is a second pass
    over the clip's own.
    """
    kept: list[int] = []
    last: Mapping[int, Corners] = {}
    for frame, own in group_by_frame(map(int, clip.header.annotated_frames()), windows, _boxes):
        boxes = dict(own)
        if (
            not kept
            or boxes.keys() != last.keys()
            or any(_iou(box, last[id]) <= 1 - change for id, box in own)
        ):
            kept.append(frame)
            last = boxes
    return replace(clip, header=replace(clip.header, picked=np.array(kept, np.int64)))


def _boxes(batch: BoxColumns) -> list[tuple[int, Corners]]:
    corners = np.vstack([batch.top_left, batch.bottom_right]).T.tolist()
    return list(zip(batch.ids.tolist(), corners, strict=True))


def _iou(a: Corners, b: Corners) -> float:
    """Of one pair, for which NumPy would take twenty times as long."""
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def split_notes(clips: Sequence[Clip], summaries: Sequence[VideoSummary], share: float) -> list[str]:
    """How the frames that are written were split, and which labels a side lacks."""
    sides = [clip.frames_by_side() for clip in clips]
    frames = {side: sum(len(each.get(side, ())) for each in sides) for side in SIDES}
    spans = ({side: spans_of(own) for side, own in each.items()} for each in sides)
    labels = [label.name for label in clips[0].header.labels]
    divided = [clip.name for clip, each in zip(clips, sides, strict=True) if len(each) > 1]
    return [
        "frames: " + ", ".join(f"{count:,} in {side}" for side, count in frames.items() if count),
        *[f"divided in time, so that each label is on both sides: {list_names(divided)}"]
        * (len(clips) > 1 and bool(divided)),
        *split_warnings(labels, count_boxes(zip(summaries, spans, strict=True)), share),
    ]
