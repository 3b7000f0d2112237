"""The gold-standard test (section 4.3 of the paper): does a set of tracks agree with the truth?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from keytrack.domain.annotations import IGNORED
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import Scores, assign, compare, iou
from keytrack.domain.scope import Scope
from keytrack.domain.sheets import crop_spacing
from keytrack.domain.timelines import is_set
from keytrack.domain.tracks import Value

# Mean IoU from which two tracks are about the same object, however badly. It decides whether a poor track
# is one fault (wrong) or two (one missing, one extra).
SAME_OBJECT = 0.1
ROUNDING = 1e-6  # Boxes are float32, and 0.1 * 30 is not 3.

Iou = Annotated[float, Field(gt=0, le=1)]


class GradeRules(Value):
    least_iou: Iou = Field(default=0.5, description="The IoU from which a box is right.")
    label_iou: dict[str, Iou] = Field(
        default={}, max_length=1000, description="Replaces `least_iou`, by label."
    )
    right_frames: float = Field(
        default=0.9, gt=0, le=1, description="The share of a track's frames that must be right."
    )
    grace_frames: int = Field(
        default=3, ge=0, le=300, description="How far early or late an object may come and go."
    )
    wrong_tracks: float = Field(
        default=0.1,
        ge=0,
        lt=1,
        description="The share of the truth's tracks, rounded down, that may be wrong, missing or extra.",
    )

    def grace_at(self, frame: int) -> int:
        """For an object that comes or goes on this frame."""
        return self.grace_frames

    def for_sheets(self, rate: float, frames: int) -> "GradeRules":
        return _SheetRules(**dict(self), halfway=math.ceil(crop_spacing(rate) / 2), last_frame=frames - 1)


class _SheetRules(GradeRules):
    """A sheet ends an object halfway between two crops. It shows the segment's first and last frame."""

    halfway: int
    last_frame: int

    def grace_at(self, frame: int) -> int:
        return max(self.grace_frames, self.halfway if 0 < frame < self.last_frame else 0)


@dataclass(frozen=True)
class Grade:
    passed: bool
    score: float  # The share of right frames, averaged over the truth's tracks and the extra ones.
    failed: tuple[int, ...]  # Ids of the truth's tracks that are missing or wrong.
    reasons: tuple[str, ...]  # A sentence a fault. A pass may have some.
    tracks: int  # Of the truth, in scope.
    allowed: int  # Faults.


def grade(
    truth: Sequence[FileTrack], candidate: Sequence[FileTrack], rules: GradeRules, scope: Scope
) -> Grade:
    """Grades the candidate's tracks against the truth's.

    Frames on which the truth has no box earn nothing. Boxes out of scope are neither required nor punished.
    """
    excused = [track.path[~_counts(track, scope)] for track in truth]
    wanted = [track for track in truth if _counts(track, scope).any()]
    required = [_required_boxes(track, rules, scope) for track in wanted]
    drawn = [track.path for track in candidate]
    counted = [path[scope.includes(path.xyxy)] for path in drawn]

    closeness, right = (
        compare(required, drawn),
        compare(required, drawn, iou, _thresholds(wanted, rules)).credit,
    )
    in_time = compare([_widened(track.path, rules) for track in wanted], counted).shared
    surplus = _lengths(counted) - in_time
    needed = _lengths(required)[:, None]
    same_label = np.array([[a.label == b.label for b in candidate] for a in wanted], bool)
    share = right / (needed + surplus) * same_label.reshape(right.shape)
    good = share >= rules.right_frames - ROUNDING
    partners = dict(assign(2 * good + closeness.credit / needed, SAME_OBJECT))

    on_excused = compare(excused, counted, iou, _thresholds(truth, rules)).credit
    unexcused = _lengths(counted) - on_excused.sum(axis=0)
    stray = unexcused > (1 - rules.right_frames) * _lengths(drawn) + ROUNDING
    extra = sorted(set(np.flatnonzero(stray).tolist()) - set(partners.values()))

    faults = {}
    for i, track in enumerate(wanted):
        j = partners.get(i)
        if j is None:
            faults[track.id] = f"{_name(track)} is missing."
        elif not good[i, j]:
            absent = needed[i, 0] - closeness.shared[i, j]
            apart = closeness.shared[i, j] - right[i, j]
            why = _describe_fault(track, candidate[j], share[i, j], absent, apart, surplus[i, j], rules)
            # The track that takes over from a broken one is the same fault. A third piece is another.
            successors = [k for k in range(len(drawn)) if k != j and right[i, k] > (absent + apart) / 2 > 0]
            if successors:
                successor = max(successors, key=right[i].__getitem__)
                why += f" Track {candidate[successor].id} follows it on {right[i, successor]:.0f} frames."
                extra = [k for k in extra if k != successor]
            faults[track.id] = f"{_name(track)} {why}"

    reasons = [*faults.values(), *(f"The candidate's {_name(candidate[j], 't')} is extra." for j in extra)]
    allowed = math.floor(rules.wrong_tracks * len(wanted) + ROUNDING)
    judged = len(wanted) + len(extra)
    score = float(sum(share[pair] for pair in partners.items()) / judged) if judged else 1.0
    return Grade(len(reasons) <= allowed, score, tuple(faults), tuple(reasons), len(wanted), allowed)


def _counts(truth: FileTrack, scope: Scope) -> NDArray[np.bool_]:
    return scope.includes(truth.path.xyxy) & ~is_set(truth.attributes.get(IGNORED, ()), truth.path.frames)


def _required_boxes(truth: FileTrack, rules: GradeRules, scope: Scope) -> Boxes:
    """The boxes in scope, less the grace at each end of a run. A brief object keeps its middle half."""
    middles = []
    for run in truth.path[_counts(truth, scope)].runs():
        late, early = (min(rules.grace_at(end), len(run) // 4) for end in run.frames[[0, -1]])
        middles.append(run[late : len(run) - early])
    return Boxes.joined(middles)


def _widened(path: Boxes, rules: GradeRules) -> Boxes:
    """The frames on which a box is not surplus. The boxes mean nothing."""
    gaps = np.flatnonzero(np.diff(path.frames) > 1)
    ends = path.frames[np.r_[0, gaps, gaps + 1, -1]]
    around = [np.arange(end - rules.grace_at(end), end + rules.grace_at(end) + 1) for end in ends]
    frames = np.union1d(path.frames, np.concatenate(around))
    return Boxes.certain(frames, np.zeros((len(frames), 4), np.float32))


def _thresholds(truth: Sequence[FileTrack], rules: GradeRules) -> list[float]:
    """For each track, the IoU from which a box is right."""
    return [rules.label_iou.get(track.label, rules.least_iou) * (1 - ROUNDING) for track in truth]


def _lengths(paths: Sequence[Boxes]) -> Scores:
    return np.array([len(path) for path in paths], np.float64)


def _name(track: FileTrack, initial: str = "T") -> str:
    return f"{initial}rack {track.id} ({track.label}, frames {track.first_frame} to {track.last_frame})"


def _describe_fault(
    truth: FileTrack,
    drawn: FileTrack,
    share: float,
    absent: float,
    apart: float,
    surplus: float,
    rules: GradeRules,
) -> str:
    if drawn.label != truth.label:
        return f"is labelled {drawn.label} in the candidate's track {drawn.id}."
    counts = {
        "no box": absent,
        f"an IoU under {rules.label_iou.get(truth.label, rules.least_iou):g}": apart,
        "a box while the object is not there": surplus,
    }
    return (
        f"is right on {math.floor(share * 100 + ROUNDING)}% of its frames, not {rules.right_frames:.0%}: "
        f"the candidate's track {drawn.id} has "
        + ", ".join(f"{fault} on {count:.0f}" for fault, count in counts.items() if count)
        + "."
    )
