"""Plants faults in a gold segment's proposal, so that a worker who accepts it unseen fails.

The faults are of the kinds that detectors make, and the detections are changed to agree with them.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.anchors import anchored
from keytrack.domain.boxes import FileTrack
from keytrack.domain.detections import Detections
from keytrack.domain.editable import as_file_track
from keytrack.domain.grading import Grade, GradeRules, grade
from keytrack.domain.matching import iou
from keytrack.domain.paths import BoxPath, empty_path
from keytrack.domain.proposals import EditableProposal
from keytrack.domain.scope import Scope

SAME_BOX_IOU = 0.3
FAULTY_SHARE = 0.4, 0.7  # of a track's boxes


def with_planted_faults(
    proposal: EditableProposal,
    truth: Sequence[FileTrack],
    rules: GradeRules,
    scope: Scope,
    rate: float,
    random: Random,
) -> EditableProposal:
    """Spoils one track after another until the proposal fails the test, and at least one."""
    order = random.sample(list(proposal.tracks), len(proposal.tracks))
    # Rules that forgive a large part of a track need whole tracks to go.
    for id, whole in [(id, whole) for whole in (False, True) for id in order]:
        if id in proposal.tracks:
            proposal = _spoiled(proposal, id, rate, random, whole or random.random() < 0.25)
            if not _graded(proposal, truth, rules, scope).passed:
                break
    return proposal


def _graded(proposal: EditableProposal, truth: Sequence[FileTrack], rules: GradeRules, scope: Scope) -> Grade:
    tracks = [as_file_track(*each, id=number) for number, each in enumerate(proposal.tracks.values())]
    return grade(truth, tracks, rules, scope)


def _spoiled(
    proposal: EditableProposal, id: str, rate: float, random: Random, whole: bool
) -> EditableProposal:
    """The track is missing, begins late or ends early."""
    track, path = proposal.tracks[id]
    frames = np.flatnonzero(path.visible)
    count = len(frames) if whole else int(np.ceil(len(frames) * random.uniform(*FAULTY_SHARE)))
    lost = frames[:count] if random.random() < 0.5 else frames[-count:]
    rest = path.copy()
    rest[lost] = empty_path(count)
    tracks = dict(proposal.tracks)
    if rest.visible.any():
        tracks[id] = anchored(as_file_track(track, rest), id, rest, rate)
    else:
        del tracks[id]
    detections = _without(proposal.detections, path, ~rest.visible & path.visible)
    return replace(proposal, tracks=tracks, questions=proposal.questions_about(tracks), detections=detections)


def _without(detections: Detections, path: BoxPath, lost: NDArray[np.bool_]) -> Detections:
    """Sure detections with no track would show both the fault, and that the segment is gold."""
    on_path = iou(detections.xyxy, np.nan_to_num(path.boxes)[detections.frames]) >= SAME_BOX_IOU
    return detections[~(on_path & lost[detections.frames])]
