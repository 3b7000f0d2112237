"""Which tracks of one set are the same objects as tracks of another (section 4.1 of the paper)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes

Scores = NDArray[np.float64]

BATCH_PAIRS = 1 << 17


def iou(ours: NDArray[Any], theirs: NDArray[Any], slack: float = 0) -> Scores:
    """The (n,) IoU of two (n, 4) arrays of boxes, row by row, after growing each by `slack` pixels a side."""
    a, b = ours.T.astype(np.float64), theirs.T.astype(np.float64)
    both = np.clip(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]) + 2 * slack, 0, None).prod(axis=0)
    either = (a[2:] - a[:2] + 2 * slack).prod(axis=0) + (b[2:] - b[:2] + 2 * slack).prod(axis=0) - both
    overlap: Scores = np.divide(both, either, out=np.zeros_like(both), where=either > 0)
    return overlap


@dataclass(frozen=True)
class Comparison:
    """A row for each of our tracks and a column for each of theirs.

    Frames on which neither has a box count nowhere. Eq. 2 counts them as agreement, which would match any
    two tracks that are absent.
    """

    shared: Scores  # frames on which both have a box
    lone: Scores  # frames on which only one has
    credit: Scores  # summed over the shared frames


def compare(
    ours: Sequence[Boxes],
    theirs: Sequence[Boxes],
    credit: Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]] = iou,
    thresholds: Sequence[float] | None = None,
) -> Comparison:
    """`credit` says, row by row, what a pair of boxes on one frame is worth.

    With `thresholds`, one for each of our tracks, a pair is worth 1 if its credit reaches that, and else 0.
    """
    shared, total = np.zeros((2, len(ours) * len(theirs)))
    our_lengths, their_lengths = [len(path) for path in ours], [len(path) for path in theirs]
    if ours and theirs:
        a, b = Boxes.joined(ours), Boxes.joined(theirs)
        row = np.repeat(np.arange(len(ours)), our_lengths)
        column = np.repeat(np.arange(len(theirs)), their_lengths)
        for i, j in same_frame_pairs(a.frames, b.frames):
            cells = row[i] * len(theirs) + column[j]
            np.add.at(shared, cells, 1.0)
            worth = credit(a.xyxy[i], b.xyxy[j])
            if thresholds is not None:
                worth = worth >= np.take(thresholds, row[i])
            np.add.at(total, cells, worth.astype(np.float64))
    shape = len(ours), len(theirs)
    lone = np.add.outer(our_lengths, their_lengths) - 2 * shared.reshape(shape)
    return Comparison(shared.reshape(shape), lone, total.reshape(shape))


def same_frame_pairs(
    ours: NDArray[np.int64], theirs: NDArray[np.int64]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Index arrays (i, j) of all pairs with `ours[i] == theirs[j]`, in batches of bounded size."""
    order = theirs.argsort(kind="stable")
    starts = theirs[order].searchsorted(ours)
    counts = theirs[order].searchsorted(ours, side="right") - starts
    step = max(BATCH_PAIRS // counts.max(initial=1), 1)
    for first in range(0, len(ours), step):
        batch = counts[first : first + step]
        i = np.repeat(np.arange(first, first + len(batch)), batch)
        nth = np.arange(len(i)) - np.repeat(batch.cumsum() - batch, batch)
        yield i, order[starts[i] + nth]


def assign(scores: Scores, least: float) -> list[tuple[int, int]]:
    """The best one-to-one (row, column) pairs of a score matrix (eq. 1), among those that score over `least`.

    Leaving two tracks unmatched is worth `least`. So a pair at or under it plays the part of the paper's
    dummy nodes, and can never displace a good pair.
    """
    from scipy.optimize import linear_sum_assignment  # imported late: it takes a third of a second

    gains = np.maximum(scores - least, 0)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    return [(i, j) for i, j in zip(rows.tolist(), columns.tolist(), strict=True) if gains[i, j] > 0]
