"""Summarising a video's tracks as they stream by. Boxes that are marked as ignored do not count."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.domain.summaries import PLACE_GRID, SIZE_EDGES, LabelSummary, VideoSummary, spans_of
from keytrack.formats.common.box_columns import BoxColumns, window_batches

_OCCLUDED_WEIGHT = 0.01  # of a box's area, in picking a track's example


def summarise(header: Header, windows: Iterable[Window]) -> VideoSummary:
    totals: defaultdict[str, _Totals] = defaultdict(_Totals)
    for batch in window_batches(windows):
        labels, counted = batch.per_track(lambda track: track.label), ~batch.is_ignored()
        for label in {track.label for track in batch.tracks}:
            if len(rows := np.flatnonzero(counted & (labels == label))):
                totals[label].add(batch, rows, header)
    found = {label.name: totals[label.name].finish() for label in header.labels if label.name in totals}
    return VideoSummary(spans_of(header.annotated_frames()), found)


class _Totals:
    """Of one label."""

    def __init__(self) -> None:
        self.runs: list[NDArray[Any]] = []
        self.examples: list[NDArray[Any]] = []  # with a last column for how clear each is
        self.sizes, self.places = np.zeros(len(SIZE_EDGES) + 1, np.int64), np.zeros(PLACE_GRID, np.int64)

    def add(self, batch: BoxColumns, rows: NDArray[np.intp], header: Header) -> None:
        ids, frames, near, sizes = (
            batch.ids[rows],
            batch.frames[rows],
            batch.top_left[:, rows],
            batch.sizes[:, rows],
        )
        self.runs.append(_merged(ids, frames, frames + header.every))
        areas = sizes[0] * sizes[1]
        bins = np.searchsorted(np.square(SIZE_EDGES), areas, "right")
        self.sizes += np.bincount(bins, minlength=len(self.sizes))
        x, y = (
            (centres * cells / side).clip(0, cells - 1).astype(np.intp)
            for centres, cells, side in zip(
                near + sizes / 2, PLACE_GRID[::-1], header.size or (1, 1), strict=True
            )
        )
        self.places += np.bincount(y * PLACE_GRID[1] + x, minlength=self.places.size).reshape(PLACE_GRID)
        clarity = np.where(batch.occluded[rows], areas * _OCCLUDED_WEIGHT, areas)
        at = _clearest(ids, clarity)
        self.examples.append(
            np.column_stack([ids[at], frames[at], *near[:, at], *(near[:, at] + sizes[:, at]), clarity[at]])
        )

    def finish(self) -> LabelSummary:
        runs, examples = np.concatenate(self.runs), np.concatenate(self.examples)
        runs = runs[np.lexsort((runs[:, 1], runs[:, 0]))]
        examples = examples[examples[:, 0].argsort(kind="stable")]
        clearest = examples[_clearest(examples[:, 0], examples[:, -1]), :-1]
        return LabelSummary(_merged(*runs.T), self.sizes, self.places, clearest)


def _merged(ids: NDArray[Any], firsts: NDArray[Any], stops: NDArray[Any]) -> NDArray[Any]:
    """(n, 3) runs, with each joined to the one before it if that is its track's and ends where it begins."""
    breaks = np.flatnonzero((ids[1:] != ids[:-1]) | (firsts[1:] != stops[:-1]))
    starts = np.append(0, breaks + 1)
    return np.column_stack([ids[starts], firsts[starts], stops[np.append(breaks, -1)]])


def _clearest(ids: NDArray[Any], clarity: NDArray[Any]) -> NDArray[np.intp]:
    """The index of the highest clarity in each run of equal ids."""
    is_first = np.diff(ids, prepend=-1) != 0
    starts = np.flatnonzero(is_first)
    best = np.flatnonzero(clarity == np.maximum.reduceat(clarity, starts)[np.cumsum(is_first) - 1])
    return best[best.searchsorted(starts)]
