"""Splitting a data set into training, validation and test, never frame by frame.

A video that has a label which is not yet on both sides is divided into blocks of time. Any other goes whole
to the side that keeps its labels nearest to the share. A video's place depends only on those before it, so
adding one moves no other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.summaries import Spans, VideoSummary, frames_of, spans_of
from keytrack.domain.tracks import Value

Side = Literal["train", "val", "test"]
SIDES: tuple[Side, ...] = ("train", "val", "test")
DEFAULT_VALIDATION = 0.2
BLOCK_FRAMES = 9000  # five minutes at 30 frames a second
_MAX_POSITIONS = 10  # in a block, that are tried for its validation part
_MAX_NAMED = 8

Boxes = Mapping[str, Counter[Side]]  # by label


class VideoSplit(Value):
    """Which side each frame of a video is on."""

    side: Side = "train"  # of the frames that are not `held`
    held: tuple[tuple[int, int], ...] = ()  # first frames and stops of the validation parts
    divided: tuple[tuple[int, int], ...] = ()  # of the frames that have been divided; none in a whole video

    def frames_by_side(self, frames: NDArray[np.int64]) -> dict[Side, NDArray[np.int64]]:
        """Only the sides that have some."""
        is_held = _within(frames, self.held)
        sides: dict[Side, NDArray[np.int64]] = {"val": frames[is_held], self.side: frames[~is_held]}
        return {side: sides[side] for side in SIDES if len(sides.get(side, ()))}

    def spans_by_side(self, spans: Spans) -> dict[Side, Spans]:
        if not self.held:
            return {self.side: spans}
        return {side: spans_of(own) for side, own in self.frames_by_side(frames_of(spans)).items()}


class Candidate(NamedTuple):
    summary: VideoSummary
    pinned: Side | None = None
    earlier: VideoSplit | None = None  # as an earlier export had it


def plan_splits(videos: Sequence[Candidate], share: float) -> list[VideoSplit]:
    """A split for each video, oldest first, that keeps about `share` of each label for validation."""
    boxes: defaultdict[str, Counter[Side]] = defaultdict(Counter)
    splits = {}
    for index in sorted(range(len(videos)), key=lambda at: not (videos[at].pinned or videos[at].earlier)):
        summary, pinned, earlier = videos[index]
        if pinned or not share:
            split = VideoSplit(side=pinned or "train")
        elif earlier:
            split = _divide(summary, share, earlier) if earlier.divided else earlier
        elif any(not (boxes[label]["train"] and boxes[label]["val"]) for label in summary.labels):
            split = _divide(summary, share, VideoSplit())
        else:
            split = VideoSplit(side=_nearer_side(summary, share, boxes))
        splits[index] = split
        for label, counts in count_boxes([(summary, split.spans_by_side(summary.annotated))]).items():
            boxes[label] += counts
    return [splits[index] for index in range(len(videos))]


def count_boxes(videos: Iterable[tuple[VideoSummary, Mapping[Side, Spans]]]) -> Boxes:
    boxes: defaultdict[str, Counter[Side]] = defaultdict(Counter)
    for summary, sides in videos:
        for label, own in summary.labels.items():
            boxes[label].update({side: int(own.boxes_by_run(spans).sum()) for side, spans in sides.items()})
    return boxes


def split_warnings(labels: Sequence[str], boxes: Boxes, share: float) -> list[str]:
    """Sentences on the labels that a trainer could not learn, or not score."""
    used = [label for label in labels if boxes.get(label, Counter()).total()]
    lacking = {
        "no box has the label": [label for label in labels if label not in used],
        "the training set has no": [label for label in used if not boxes[label]["train"]],
        "the validation set has no": [label for label in used if share and not boxes[label]["val"]],
    }
    return [f"{text} {list_names(names)}" for text, names in lacking.items() if names]


def list_names(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)


def _nearer_side(summary: VideoSummary, share: float, boxes: Boxes) -> Side:
    def error(side: Side) -> float:
        total = 0.0
        for label, own in summary.labels.items():
            counts = boxes[label] + Counter({side: int(own.sizes.sum())})
            total += (counts["val"] / (counts["val"] + counts["train"]) - share) ** 2
        return total

    return min(SIDES[:2], key=error)


def _divide(summary: VideoSummary, share: float, earlier: VideoSplit) -> VideoSplit:
    """Hold back `share` of each block of the frames that are not yet divided.

    It is the block's end, unless an earlier part puts more labels on both sides.
    """
    frames = frames_of(summary.annotated)
    frames = frames[~_within(frames, earlier.divided)]
    if len(frames) < 2:
        return earlier
    count = max(min(int(np.ptp(frames)) // BLOCK_FRAMES, int(len(frames) * min(share, 1 - share))), 1)
    blocks, divided = (
        np.array_split(frames, count),
        (*earlier.divided, *map(tuple, spans_of(frames).tolist())),
    )

    def holding(position: float) -> VideoSplit:
        held = list(earlier.held)
        for block in blocks:
            length = min(max(round(len(block) * share), 1), len(block) - 1)
            start = round(position * (len(block) - length))
            held += map(tuple, spans_of(block[start : start + length]).tolist())
        return VideoSplit.model_construct(side="train", held=tuple(held), divided=divided)

    def labels_on_both_sides(split: VideoSplit) -> int:
        held = np.array(sorted(split.held), np.int64).reshape(-1, 2)
        counts = (
            (own.boxes_by_run(held), own.boxes_by_run(summary.annotated)) for own in summary.labels.values()
        )
        return sum(0 < part.sum() < whole.sum() for part, whole in counts)

    positions = np.linspace(1, 0, min(max(round(1 / share), 2), _MAX_POSITIONS))
    return max(map(holding, positions.tolist()), key=labels_on_both_sides)


def _within(frames: NDArray[np.int64], spans: Sequence[tuple[int, int]]) -> NDArray[np.bool_]:
    return np.asarray(np.sort(np.ravel(spans)).searchsorted(frames, "right") % 2 == 1)
