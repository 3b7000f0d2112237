"""The usual measures of tracks against a truth, with the values that TrackEval gives.

Each label is matched by itself, and then every box counts alike. Precision and recall are CLEAR's
(Bernardin and Stiefelhagen, 2008), IDF1 is from Ristani et al. (2016), and HOTA from Luiten et al. (2021).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import IGNORED
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.matching import Scores, assign, compare, iou
from keytrack.domain.scope import Scope
from keytrack.domain.timelines import is_set

RIGHT_IOU = 0.5
HOTA_IOUS = np.arange(1, 20) / 20
MOT_DISTRACTORS = (
    "2",
    "7",
    "8",
    "12",
)  # MOT17's person on a vehicle, static person, distractor and reflection.
_ROUNDING = 1e-12
_KEEPS_ITS_MATCH = 1000  # More than the IoUs of a frame add up to.


class Metrics(NamedTuple):
    """Each is from 0 to 1."""

    precision: float
    recall: float
    idf1: float
    hota: float


class Frame(NamedTuple):
    """The tracks that have a box on one frame, by their places in the two lists, and those boxes' IoUs."""

    number: int
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    ious: Scores


def measure(truth: Sequence[FileTrack], found: Sequence[FileTrack]) -> Metrics:
    matched, (hits, association) = 0, np.zeros((2, len(HOTA_IOUS)))
    for ours, theirs in _by_label(truth, found):
        matched += _clear_matches(ours, theirs)
        more_hits, more_association = _hota_sums(ours, theirs)
        hits, association = hits + more_hits, association + more_association
    wanted, given = _count_boxes(truth), _count_boxes(found)
    hota = np.sqrt(association / np.maximum(wanted + given - hits, 1)).mean()
    return Metrics(matched / max(given, 1), matched / max(wanted, 1), idf1(truth, found), float(hota))


def idf1(truth: Sequence[FileTrack], found: Sequence[FileTrack]) -> float:
    """The share of all boxes of both that have a match in the track that theirs is paired with."""
    matched = sum(identity_matches(ours, theirs) for ours, theirs in _by_label(truth, found))
    boxes = _count_boxes(truth) + _count_boxes(found)
    return 2 * matched / boxes if boxes else 1.0


def identity_matches(ours: Sequence[Boxes], theirs: Sequence[Boxes]) -> int:
    """How many boxes are right when each path is paired with at most one other, in the best way."""
    right = compare(ours, theirs, iou, [RIGHT_IOU] * len(ours)).credit
    return int(sum(right[pair] for pair in assign(right, 0)))


def scored_boxes(
    truth: Sequence[FileTrack], found: Sequence[FileTrack], scope: Scope
) -> tuple[list[FileTrack], list[FileTrack]]:
    """Both, less boxes that are out of scope, the truth's ignored ones, and those found on a distractor."""
    ignored = [is_set(track.attributes.get(IGNORED, ()), track.path.frames) for track in truth]
    distractors = {
        row: set(track.path.frames[mask].tolist())
        for row, (track, mask) in enumerate(zip(truth, ignored, strict=True))
        if track.label in MOT_DISTRACTORS
    }
    excused: list[list[int]] = [[] for _ in found]
    if distractors and found:
        for frame, rows, columns, ious in _frames_of([t.path for t in truth], [t.path for t in found]):
            for i, j in assign(ious * (ious >= RIGHT_IOU - _ROUNDING), 0):
                if frame in distractors.get(rows[i], ()):
                    excused[columns[j]].append(frame)

    def without(track: FileTrack, mask: NDArray[np.bool_]) -> FileTrack:
        return replace(track, path=track.path[~mask & scope.includes(track.path.xyxy)])

    return (
        list(map(without, truth, ignored)),
        [without(t, np.isin(t.path.frames, frames)) for t, frames in zip(found, excused, strict=True)],
    )


def _frames_of(ours: Sequence[Boxes], theirs: Sequence[Boxes]) -> Iterator[Frame]:
    """The frames on which both sides have a box, in order. Neither list may be empty."""
    (a, rows), (b, columns) = _in_order_of_frames(ours), _in_order_of_frames(theirs)
    shared = np.intersect1d(a.frames, b.frames)
    bounds = (side.frames.searchsorted([shared, shared + 1]).T.tolist() for side in (a, b))
    for number, our_bounds, their_bounds in zip(shared.tolist(), *bounds, strict=True):
        i, j = slice(*our_bounds), slice(*their_bounds)
        n, m = len(rows[i]), len(columns[j])
        ious = iou(a.xyxy[i].repeat(m, axis=0), np.tile(b.xyxy[j], (n, 1)))
        yield Frame(number, rows[i], columns[j], ious.reshape(n, m))


def _in_order_of_frames(paths: Sequence[Boxes]) -> tuple[Boxes, NDArray[np.int64]]:
    """All their boxes, and the place of each one's path."""
    joined, places = Boxes.joined(paths), np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    order = joined.frames.argsort(kind="stable")
    return joined[order], places[order]


def _by_label(
    truth: Sequence[FileTrack], found: Sequence[FileTrack]
) -> Iterator[tuple[list[Boxes], list[Boxes]]]:
    """The paths of each label that both have."""
    for label in sorted({track.label for track in truth} & {track.label for track in found}):
        yield [t.path for t in truth if t.label == label], [t.path for t in found if t.label == label]


def _count_boxes(tracks: Sequence[FileTrack]) -> int:
    return sum(len(track.path) for track in tracks)


def _clear_matches(ours: Sequence[Boxes], theirs: Sequence[Boxes]) -> int:
    """How many boxes are matched, where a pair of the frame before stays one for as long as it is right."""
    matched, partners = 0, np.full(len(ours), -1)
    for _, rows, columns, ious in _frames_of(ours, theirs):
        worth = ious + _KEEPS_ITS_MATCH * (partners[rows, None] == columns)
        pairs = assign(worth * (ious >= RIGHT_IOU - _ROUNDING), 0)
        matched += len(pairs)
        partners.fill(-1)
        for i, j in pairs:
            partners[rows[i]] = columns[j]
    return matched


def _hota_sums(ours: Sequence[Boxes], theirs: Sequence[Boxes]) -> tuple[Scores, Scores]:
    """For each of `HOTA_IOUS`, the true positives, and the sum of their association scores."""
    lengths = np.add.outer([len(path) for path in ours], [len(path) for path in theirs])
    together = np.zeros(lengths.shape)
    for _, rows, columns, ious in _frames_of(ours, theirs):
        rivals = ious.sum(axis=0) + ious.sum(axis=1, keepdims=True) - ious
        together[np.ix_(rows, columns)] += ious / np.maximum(rivals, _ROUNDING)
    alignment = together / np.maximum(lengths - together, _ROUNDING)

    cells, overlaps = [], []
    for _, rows, columns, ious in _frames_of(ours, theirs):
        for i, j in assign(alignment[np.ix_(rows, columns)] * ious, 0):
            cells.append(rows[i] * len(theirs) + columns[j])
            overlaps.append(ious[i, j])
    pairs, pair_of = np.unique(np.array(cells, np.int64), return_inverse=True)
    is_right = np.array(overlaps) >= HOTA_IOUS[:, None] - _ROUNDING
    hits = np.array([np.bincount(pair_of[right], minlength=len(pairs)) for right in is_right], np.float64)
    return hits.sum(axis=1), (hits**2 / (lengths.ravel()[pairs] - hits)).sum(axis=1)
