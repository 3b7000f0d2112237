"""Compares an export with the boxes that the editor showed."""

import numpy as np

SAME_PLACE = 0.02  # pixels


def count_differences(segments, seen, exported, size):
    """Boxes in the picture that only the editor or only the export has, on frames of just one segment.

    `seen` has each segment's tracks, as a box or four NaNs for every frame of the segment. `exported` has a
    row for each box: its frame in the video, then its left, top, right and bottom.
    """

    def in_picture(boxes):
        return boxes[((boxes[:, 2:] > 0) & (boxes[:, :2] < size)).all(axis=1)]

    spans = [range(each["first_frame"], each["first_frame"] + each["frames"]) for each in segments]
    count = 0
    for span, tracks in zip(spans, seen, strict=True):
        for frame in (frame for frame in span if sum(frame in other for other in spans) == 1):
            ours = in_picture(np.reshape([boxes[frame - span.start] for boxes in tracks], (-1, 4)))
            theirs = in_picture(exported[exported[:, 0] == frame, 1:])
            same = np.abs(ours[:, None] - theirs[None]).max(axis=2) <= SAME_PLACE
            count += len(ours) + len(theirs) - 2 * min(same.any(axis=0).sum(), same.any(axis=1).sum())
    return int(count)


def count_changed(export, segments, paths):
    """The same for an export in keytrack's JSON. `paths` has the REST API's paths, by segment id."""
    seen = [
        [[row[:4] if row else [np.nan] * 4 for row in path["boxes"]] for path in paths[segment["id"]]]
        for segment in segments
    ]
    rows = [np.c_[track["path"]["frames"], track["path"]["boxes"]] for track in export["tracks"]]
    return count_differences(
        segments, seen, np.concatenate(rows), (export["video"]["width"], export["video"]["height"])
    )
