"""Removing second boxes on one object."""

import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.tracks import MAX_TRACKS
from keytrack_tracker.proposals.linking.geometry import centred, overlap
from keytrack_tracker.proposals.linking.groups import runs

_SAME_LABEL, _OTHER_LABEL = 0.6, 0.8  # IoU. A rider and a bicycle overlap, and both are real.


def without_duplicates(found: Detections) -> Detections:
    """Drops each box that overlaps a better one on its frame, and all but a frame's `MAX_TRACKS` best."""
    boxes, keep = centred(found.xyxy), np.zeros(len(found), bool)
    for run in runs(found.frames):
        rows = run.start + np.argsort(-found.scores[run], kind="stable")[:MAX_TRACKS]
        keep[rows] = True
        most = np.where(found.classes[rows, None] == found.classes[rows], _SAME_LABEL, _OTHER_LABEL)
        beaten = np.tril(overlap(boxes[rows, None], boxes[rows]) > most, -1)
        for row in np.flatnonzero(beaten.any(axis=1)):
            keep[rows[row]] = not keep[rows[beaten[row]]].any()
    return found[keep]
