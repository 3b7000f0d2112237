"""Finds the object's centre: a wide search on some frames, then a narrow one on all."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers
from keytrack_tracker.tracking.kernels.template import correlate, subcell_peak
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.clues import clue_scores
from keytrack_tracker.tracking.methods.auto.config import search_radius
from keytrack_tracker.tracking.methods.auto.smoothing import CERTAIN, smooth
from keytrack_tracker.tracking.methods.base import Problem
from keytrack_tracker.tracking.methods.trellis import Trellis, Uncertainty

# Distances are in cells, and costs in the units of a score, which is near 1 on a key frame.
_KEY_SCORE, _IN_VIEW = 0.8, 0.6
_LONGEST_STRIDE = 5  # frames
_LOOSE = 0.02  # the first pass's stiffness, which suits a speed of one cell a frame
_RESTART = 8.0  # the cost of leaving a tracked start box near which the object is not found
_TEMPERATURE = 0.5  # sigma squared in Vondrick and Ramanan's slides
_PULL = 0.6  # the cost a frame of being far from the line, as a multiple of the stiffness
_PULL_REACH = 6
_NARROW, _WIDEST_NARROW, _CLOSE = 4, 14, 2  # the reach of the later searches
_COLOUR_WEIGHT = 0.3  # the weight of colour alone, beside the template
_RIGID = 0.1  # the cost of acceleration when smoothing, at a stiffness of 0.05


class SearchResult(NamedTuple):
    """The best position on each of F searched frames."""

    frames: Integers
    offsets: Doubles  # from the guide, in cells
    scores: Doubles
    trellis: Trellis


class Search:
    def __init__(self, problem: Problem, appearance: Appearance) -> None:
        self._problem, self._appearance = problem, appearance
        self._template = appearance.template + appearance.colour_template(_COLOUR_WEIGHT)
        self.stiffness = _LOOSE

    def coarse(self) -> tuple[SearchResult, Uncertainty]:
        """Searches the whole window on every few frames, and estimates the uncertainty there.

        It solves twice. The first path's speed on well-scoring frames sets `stiffness` for the second.
        """
        problem = self._problem
        frames = problem.every(min(1 + len(problem) // 10, _LONGEST_STRIDE))
        centres, reach, origin = self._appearance.grid.around_line(problem, search_radius(len(problem)))
        scores = self._scores(frames, centres, np.tile(reach, (len(frames), 1)))
        x, y = origin
        lost = (
            not problem.starts_on_key
            and scores[1, max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4].max() < _IN_VIEW
        )
        restart = _RESTART if lost else np.inf
        loose = self._best(scores, frames, origin, 0, restart)

        speeds = np.linalg.norm(np.diff(loose.offsets, axis=0), axis=1) / np.diff(frames)
        clearness = np.clip(np.minimum(loose.scores[1:], loose.scores[:-1]), 0.01, 1) ** 2
        usual = np.exp(np.average(np.log(speeds + 0.05), weights=clearness))
        self.stiffness = float(np.clip(_LOOSE / usual**2, 0.001, 1))
        found = self._best(scores, frames, origin, _PULL * self.stiffness, restart)
        return found, found.trellis.uncertainty(self._appearance.grid, found.trellis.positions, _TEMPERATURE)

    def refine(self, rough: SearchResult) -> tuple[Doubles, Doubles]:
        """Searches every frame near the coarse path. Returns smoothed (T, 4) boxes and (T,) scores."""
        problem, grid = self._problem, self._appearance.grid
        rigidity = self._rigidity * (len(rough.frames) / len(problem)) ** 4
        offsets = smooth(rough.offsets, smoothing_weights(self._problem, rough.scores), rigidity)
        # Between the frames that were searched, the object may stray as far as it moves nearby.
        steps = np.pad(abs(np.diff(rough.offsets, axis=0)).max(axis=1), 1)
        steps = np.max([steps[:-2], steps[1:-1], steps[2:]], axis=0)
        strays = np.interp(np.arange(len(problem)), (rough.frames[1:] + rough.frames[:-1]) / 2, steps)
        guide = grid.moved(problem.line, problem.between(rough.frames, offsets))
        boxes, scores = self._near(guide, np.minimum(_NARROW + strays, _WIDEST_NARROW).astype(np.int64))
        return self._smoothed(boxes, scores), scores

    def refine_resized(self, guide: Doubles, targets: Doubles, weight: Doubles) -> tuple[Doubles, Doubles]:
        """Searches again, close to the resized (T, 4) `guide` boxes, and returns what `refine` does.

        Each centre then moves toward its row of the (T, 2) `targets`, by the (T, 1) share `weight`.
        """
        boxes, scores = self._near(guide, np.full(len(guide), _CLOSE))
        boxes[:, :2] += weight * (targets - boxes[:, :2])
        return self._smoothed(boxes, scores), scores

    def _near(self, guide: Doubles, reach: Integers) -> tuple[Doubles, Doubles]:
        frames = np.arange(len(guide))
        scores = self._scores(frames, guide, np.column_stack([reach, reach]))
        found = self._best(scores, frames, np.full(2, reach.max()))
        return self._appearance.grid.moved(guide, found.offsets), found.scores

    def _smoothed(self, boxes: Doubles, scores: Doubles) -> Doubles:
        line = self._problem.line[:, :2]
        centres = line + smooth(boxes[:, :2] - line, smoothing_weights(self._problem, scores), self._rigidity)
        return np.column_stack([centres, boxes[:, 2:]])

    @property
    def _rigidity(self) -> float:
        return float(_RIGID * (self.stiffness / 0.05) ** 1.5)

    def _scores(self, frames: Integers, centres: Doubles, reaches: Integers) -> Floats:
        """(F, rows, columns) template scores around `centres`. What is not searched scores 0."""
        most_x, most_y = reaches.max(axis=0).tolist()
        scores = np.zeros((len(frames), 2 * most_y + 1, 2 * most_x + 1), np.float32)
        for grid, frame, (x, y) in zip(scores, frames.tolist(), reaches.tolist(), strict=True):
            if self._problem.is_searched(frame):
                cells = self._appearance.features_around(self._problem.pictures[frame], centres[frame], x, y)
                rows, columns = slice(most_y - y, most_y + y + 1), slice(most_x - x, most_x + x + 1)
                grid[rows, columns] = correlate(cells, self._template)
                if self._problem.clues:
                    clues = self._problem.clues[frame]
                    grid[rows, columns] += clue_scores(clues, self._appearance.grid, centres[frame], x, y)
        return scores

    def _best(
        self, scores: Floats, frames: Integers, origin: Integers, pull: float = 0, restart: float = np.inf
    ) -> SearchResult:
        """The cheapest path (eq. 9). Costs are truncated, so occlusion costs no more than background."""
        costs = -np.maximum(scores, 0)
        if pull:
            y, x = np.indices(scores.shape[1:])
            distances = np.minimum(np.hypot(x - origin[0], y - origin[1]) / _PULL_REACH, 1)
            costs += (pull * distances).astype(np.float32)
        trellis = Trellis(costs, frames, origin, True, self.stiffness, restart)
        x, y = trellis.positions.T
        offsets = np.array([*map(subcell_peak, scores, y.tolist(), x.tolist())]) - origin
        found = scores[np.arange(len(frames)), y, x].astype(float)
        found[self._problem.known] = _KEY_SCORE
        return SearchResult(frames, offsets, found, trellis)


def smoothing_weights(problem: Problem, scores: Doubles) -> Doubles:
    """Small on frames that score well under the good ones: the object is likely occluded there."""
    weights = np.clip(scores / good_score(scores), 0.02, 1) ** 3
    weights[problem.known] = CERTAIN
    return np.asarray(weights)


def good_score(scores: Doubles) -> float:
    """The upper quartile of the scores, taken as what the object scores when it is visible."""
    return max(float(np.sort(scores)[len(scores) * 3 // 4]), 0.1)
