"""The default method's steps in a gap: find the position, find the size, and refine both."""

from dataclasses import replace

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats
from keytrack_tracker.tracking.methods.auto import confidence, open_end
from keytrack_tracker.tracking.methods.auto.anchors import trusted
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.clues import toward_detections
from keytrack_tracker.tracking.methods.auto.colours import foreground_chances
from keytrack_tracker.tracking.methods.auto.confidence import Measurement
from keytrack_tracker.tracking.methods.auto.config import POSITION_TEMPLATE, SIZE_TEMPLATE
from keytrack_tracker.tracking.methods.auto.regression import corrected
from keytrack_tracker.tracking.methods.auto.search import Search
from keytrack_tracker.tracking.methods.auto.silhouette import silhouettes
from keytrack_tracker.tracking.methods.auto.size import size_corrections, smooth_corrections
from keytrack_tracker.tracking.methods.auto.tightening import hidden_frames, regressed, steadied
from keytrack_tracker.tracking.methods.base import Estimate, Presence, Problem

_GOOD_SCORE, _POOR_SCORE = 0.8, 0.5  # The silhouette's weight rises from 0 to 1 between these.
_STIFF = 0.1  # This stiffness halves that weight: a steady object that scores poorly is likely occluded.
_SILHOUETTE_POSITION, _SILHOUETTE_SIZE = 0.5, 0.9
_SILHOUETTE_RIGIDITY = 5.0
_NOTABLE_RESIZE = 0.1  # A log change of size above this triggers another search.


def fill(problem: Problem) -> Estimate:
    """Estimates a box, a confidence and an expected change for each picture."""
    if not problem.closed:
        return open_end.fill(problem)
    found = measure(problem)
    weight = confidence.line_weight(problem, found.scores, found.stiffness)
    boxes = found.boxes + weight * (problem.line - found.boxes)
    wrong = confidence.chance_wrong(problem, found)
    change = confidence.expected_change(problem, found, wrong)
    hidden = hidden_frames(problem, found.scores)
    boxes = problem.between(np.flatnonzero(~hidden), boxes[~hidden])
    presence = np.where(hidden, Presence.HIDDEN, Presence.SEEN).astype(np.uint8)
    return Estimate(boxes, 1 - wrong, change, presence)


def measure(problem: Problem) -> Measurement:
    problem = replace(problem, examples=trusted(problem.examples))
    foreground = foreground_chances(problem)
    appearance = Appearance(problem.examples, foreground, POSITION_TEMPLATE)
    search = Search(problem, appearance)
    rough, by_sample = search.coarse()
    boxes, scores = search.refine(rough)

    logs = size_corrections(problem, Appearance(problem.examples, foreground, SIZE_TEMPLATE), boxes)
    corrections, weight = _silhouette_corrections(problem, foreground, boxes, scores, search.stiffness)
    logs += smooth_corrections(
        problem, _SILHOUETTE_SIZE * weight * (corrections[:, 2:] - logs), _SILHOUETTE_RIGIDITY
    )
    centres = boxes[:, :2] + corrections[:, :2] * boxes[:, 2:]
    boxes[:, 2:] *= np.exp(logs)
    if abs(logs).max() > _NOTABLE_RESIZE:
        boxes, scores = search.refine_resized(boxes, centres, _SILHOUETTE_POSITION * weight)
    boxes = steadied(problem, regressed(problem, appearance, boxes, scores))
    if problem.clues:
        boxes = corrected(boxes, toward_detections(problem, boxes))

    miss_chance, change = problem.between(rough.frames, np.column_stack(by_sample)).T
    return Measurement(boxes, scores, search.stiffness, miss_chance, change)


def _silhouette_corrections(
    problem: Problem, foreground: Floats, boxes: Doubles, scores: Doubles, stiffness: float
) -> tuple[Doubles, Doubles]:
    """Returns (T, 4) corrections from the colour silhouette, and their (T, 1) weights from 0 to 1."""
    need = np.clip((_GOOD_SCORE - scores) / (_GOOD_SCORE - _POOR_SCORE), 0, 1) * ~problem.occluded
    need /= 1 + stiffness / _STIFF
    corrections, clearness = silhouettes(problem, foreground, boxes, wanted=need > 0.1)
    return corrections, (need * clearness**3)[:, None]
