"""Finished work, and the bounded sample of its frames that is learned from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.constants import golden

from keytrack.domain.annotations import IGNORED
from keytrack.domain.boxes import FileTrack
from keytrack.domain.scope import Scope
from keytrack.domain.timelines import is_set
from keytrack.domain.tracks import Box
from keytrack.errors import BadInput
from keytrack_tracker.proposals.models.learned.pyramid import pyramid
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.source import Source

MOST_EXAMPLES, MOST_FRAMES = 16, 240
IGNORE = -1  # the class of a box that is neither object nor background


@dataclass(frozen=True)
class Example:
    """A video or a segment with its finished tracks. Frames are numbered as the source numbers them."""

    open: Callable[[], Source]
    source_size: tuple[int, int]  # the width and height that boxes refer to
    tracks: Sequence[FileTrack]
    frames: Sequence[int] | NDArray[np.int64]  # those that are annotated: on these, no box means no object
    ignore_regions: Sequence[Box] = ()


class Truth(NamedTuple):
    """The boxes of one frame."""

    xyxy: NDArray[np.float32]  # (n, 4), as shares of the picture's width and height
    classes: NDArray[np.int64]  # (n,): indices into the labels, or `IGNORE`
    tracks: NDArray[np.int64]  # (n,): indices into the example's tracks
    speeds: NDArray[np.float32]  # (n,): in widths or heights of the box a frame, whichever is more

    @property
    def sizes(self) -> NDArray[np.float32]:
        """The square root of each box's share of the picture."""
        sizes: NDArray[np.float32] = np.sqrt((self.xyxy[:, 2:] - self.xyxy[:, :2]).prod(1))
        return sizes


class Choice(NamedTuple):
    """A frame to learn from."""

    example: int
    frame: int
    truth: Truth


class Sample(NamedTuple):
    example: int
    truth: Truth
    levels: list[Pixels]
    rate: float  # of its video, in frames a second


def choose_frames(examples: Sequence[Example], labels: Sequence[str]) -> list[Choice]:
    """Frames from all over the work. Labels take turns, so any first part of the list has the rare ones."""
    shown = [_frames_by_label(example, labels) for example in examples]
    having = [[number for number, frames in enumerate(shown) if label in frames] for label in labels]
    if not any(having):
        raise BadInput("There are no boxes to learn from. Annotate some objects first.")
    numbers = sorted(_in_turns([*having, range(len(examples))], MOST_EXAMPLES))
    groups = [[shown[number].get(label, ()) for number in numbers] for label in labels]
    groups.append([examples[number].frames for number in numbers])
    places = [
        [
            (number, int(frame))
            for number, frames in zip(numbers, group, strict=True)
            for frame in _even(frames, MOST_FRAMES)
        ]
        for group in groups
    ]
    chosen = _in_turns(places, MOST_FRAMES)
    return [Choice(number, frame, _truth(examples[number], frame, labels)) for number, frame in chosen]


def read_samples(
    examples: Sequence[Example], choices: Sequence[Choice], side: float, levels: int
) -> Iterator[Sample]:
    for number in sorted({choice.example for choice in choices}):
        truths = {choice.frame: choice.truth for choice in choices if choice.example == number}
        source = examples[number].open()
        for picture in source.frames(min(truths), max(truths) + 1):
            if picture.index in truths:
                pixels = pyramid(picture, source.info, side, levels)
                yield Sample(number, truths.pop(picture.index), pixels, float(source.info.rate))
        if truths:
            raise BadInput(f"Frame {min(truths)} is annotated, but the video ends before it.")


def _frames_by_label(example: Example, labels: Sequence[str]) -> dict[str, Any]:
    """For each label that the example shows, the annotated frames on which it does."""
    parts = defaultdict(list)
    for track in example.tracks:
        if track.label in labels:
            parts[track.label].append(track.path.frames[_is_object(example, track, slice(None))])
    found = {label: np.intersect1d(np.concatenate(each), example.frames) for label, each in parts.items()}
    return {label: frames for label, frames in found.items() if len(frames)}


def _is_object(example: Example, track: FileTrack, rows: slice) -> NDArray[np.bool_]:
    path = track.path[rows]
    inside = path.xyxy.clip(0, example.source_size * 2)
    is_object: NDArray[np.bool_] = (inside[:, 2:] - inside[:, :2] >= 1).all(1)
    is_object &= Scope(ignore_regions=tuple(example.ignore_regions)).includes(path.xyxy)
    return is_object & ~is_set(track.attributes.get(IGNORED, ()), path.frames)


def _truth(example: Example, frame: int, labels: Sequence[str]) -> Truth:
    rows: list[tuple[Any, ...]] = [(*region, IGNORE, -1, 0) for region in example.ignore_regions]
    for number, track in enumerate(example.tracks):
        frames, boxes = track.path.frames, track.path.xyxy
        row = int(frames.searchsorted(frame))
        if row == len(frames) or frames[row] != frame:
            continue
        if not _is_object(example, track, slice(row, row + 1))[0]:
            rows.append((*boxes[row], IGNORE, number, 0))
        elif track.label in labels:
            later = min(row + 2, len(frames) - 1)
            shift = abs((boxes[later] - boxes[row]).reshape(2, 2).mean(0)) / (boxes[row, 2:] - boxes[row, :2])
            speed = shift.max() / max(frames[later] - frame, 1)
            rows.append((*boxes[row], labels.index(track.label), number, speed))
    table = np.array(rows, np.float32).reshape(-1, 7)
    xyxy = (table[:, :4] / (example.source_size * 2)).astype(np.float32)
    return Truth(xyxy, table[:, 4].astype(np.int64), table[:, 5].astype(np.int64), table[:, 6])


def _even(items: Any, count: int) -> list[Any]:
    """Up to `count` of the items, evenly spaced."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(count, len(items)))]


def _in_turns(groups: Sequence[Sequence[Any]], count: int) -> list[Any]:
    """Up to `count` different items, from each group in turn. Any first part is evenly spread."""
    queues = [_even(group, count) for group in groups]
    spread = [[queue[index] for index in np.argsort(np.arange(len(queue)) * golden % 1)] for queue in queues]
    turns = chain.from_iterable(zip_longest(*spread))
    return list(dict.fromkeys(item for item in turns if item is not None))[:count]
