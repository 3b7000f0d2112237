"""Finding the object's centre: far and wide on some frames, then close to that on all."""

from typing import NamedTuple

import numpy as np

from keytrack_tracker.tracking.appearance import Appearance
from keytrack_tracker.tracking.detail import search_radius
from keytrack_tracker.tracking.features import OWN_COLOUR
from keytrack_tracker.tracking.gap import Gap
from keytrack_tracker.tracking.lanes import Doubles, Floats, Integers
from keytrack_tracker.tracking.smoothing import CERTAIN, smooth
from keytrack_tracker.tracking.template import between_cells, correlate
from keytrack_tracker.tracking.trellis import Doubt, Trellis

# Distances are in cells, and costs in the units of a score, which is near 1 on a key frame.
_KEY_SCORE, _IN_VIEW = 0.8, 0.6
_LONGEST_STRIDE, _OPEN_STRIDE = 5, 2  # frames; an open end has no second key frame to steady it
_LOOSE = 0.02  # the stiffness that suits a cell a frame
_RESTART = 8.0  # the cost of giving up a start that was tracked, and is not in view
_TEMPERATURE = 0.5  # the slides' sigma squared
_MATCH = 0.7  # Above this share of a good score, differences come from how the cells happen to lie.
_DOUBTING = 0.1  # the most stiffness with which an open end is doubted
_PULL = 0.6  # toward the line, a frame, times the stiffness
_PULL_REACH = 6
_NARROW, _WIDEST_NARROW, _CLOSE = 4, 14, 2  # the reach of the later searches
_BLOB = 0.3  # the weight of colour alone, beside the template
_RIGID = 0.1  # the cost of acceleration when smoothing, at a stiffness of 0.05


class Found(NamedTuple):
    frames: Integers
    offsets: Doubles  # from the guide, in cells
    scores: Doubles
    trellis: Trellis


class Search:
    def __init__(self, gap: Gap, look: Appearance) -> None:
        self._gap, self._look = gap, look
        self._template = look.template + _blob(look)
        self.stiffness = _LOOSE

    def far_and_wide(self) -> tuple[Found, Doubt]:
        """Also learns the stiffness, from how far the object strays from steady motion where it is clear."""
        gap = self._gap
        frames = gap.every(min(1 + len(gap) // 10, _LONGEST_STRIDE if gap.closed else _OPEN_STRIDE))
        centres, reach, origin = self._look.grid.around_line(gap, search_radius(len(gap), gap.closed))
        scores = self._scores(frames, centres, np.tile(reach, (len(frames), 1)))
        x, y = origin
        lost = not gap.drawn and scores[1, max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4].max() < _IN_VIEW
        restart = _RESTART if lost else np.inf
        loose = self._best(scores, frames, origin, 0, restart)

        speeds = np.linalg.norm(np.diff(loose.offsets, axis=0), axis=1) / np.diff(frames)
        clearness = np.clip(np.minimum(loose.scores[1:], loose.scores[:-1]), 0.01, 1) ** 2
        usual = np.exp(np.average(np.log(speeds + 0.05), weights=clearness))
        self.stiffness = float(np.clip(_LOOSE / usual**2, 0.001, 1))
        found = self._best(scores, frames, origin, _PULL * self.stiffness, restart)
        if gap.closed:
            return found, found.trellis.doubt(self._look.grid, found.trellis.places, _TEMPERATURE)
        return found, self._open_doubt(scores, found, origin)

    def _open_doubt(self, scores: Floats, found: Found, origin: Integers) -> Doubt:
        """No key frame confirms that the object kept its course, so here turning back costs no more."""
        line, grid, stiffness = self._gap.line, self._look.grid, min(self.stiffness, _DOUBTING)
        speed = (line[1, :2] - line[0, :2]) / grid.window(line[0])[2:]
        y, x = np.indices(scores.shape[1:])
        costs = -np.clip(scores, 0, _MATCH * good_score(found.scores))
        # Charging for motion, and not for motion against the line, adds up to this on the last frame.
        costs[-1] += 2 * stiffness * (speed[0] * x + speed[1] * y) / (found.frames[-1] - found.frames[-2])
        trellis = Trellis(costs, found.frames, origin, False, stiffness)
        elsewhere, change = trellis.doubt(grid, found.trellis.places, _TEMPERATURE)
        # An answer that agrees with our box changes nothing, and a stray of a sample or two is noise.
        change = np.minimum(change, elsewhere * len(line)) - 2 * _OPEN_STRIDE * elsewhere
        return Doubt(elsewhere, np.maximum(change, 0))

    def follow(self, rough: Found) -> tuple[Doubles, Doubles]:
        """A box and a score for every frame."""
        gap, grid = self._gap, self._look.grid
        rigidity = self._rigidity * (len(rough.frames) / len(gap)) ** 4
        offsets = smooth(rough.offsets, self._trust(rough.scores), rigidity)
        # Between the frames that were searched, the object may stray as far as it moves nearby.
        steps = np.pad(abs(np.diff(rough.offsets, axis=0)).max(axis=1), 1)
        steps = np.max([steps[:-2], steps[1:-1], steps[2:]], axis=0)
        strays = np.interp(np.arange(len(gap)), (rough.frames[1:] + rough.frames[:-1]) / 2, steps)
        guide = grid.moved(gap.line, gap.between(rough.frames, offsets))
        boxes, scores = self._near(guide, np.minimum(_NARROW + strays, _WIDEST_NARROW).astype(np.int64))
        return self._smoothed(boxes, scores), scores

    def again(self, guide: Doubles, hints: Doubles, say: Doubles) -> tuple[Doubles, Doubles]:
        """Close to boxes whose size has changed. Each centre then moves by its share `say` toward a hint."""
        boxes, scores = self._near(guide, np.full(len(guide), _CLOSE))
        boxes[:, :2] += say * (hints - boxes[:, :2])
        return self._smoothed(boxes, scores), scores

    def _near(self, guide: Doubles, reach: Integers) -> tuple[Doubles, Doubles]:
        frames = np.arange(len(guide))
        scores = self._scores(frames, guide, np.column_stack([reach, reach]))
        found = self._best(scores, frames, np.full(2, reach.max()))
        return self._look.grid.moved(guide, found.offsets), found.scores

    def _smoothed(self, boxes: Doubles, scores: Doubles) -> Doubles:
        line = self._gap.line[:, :2]
        centres = line + smooth(boxes[:, :2] - line, self._trust(scores), self._rigidity)
        return np.column_stack([centres, boxes[:, 2:]])

    @property
    def _rigidity(self) -> float:
        return float(_RIGID * (self.stiffness / 0.05) ** 1.5)

    def _scores(self, frames: Integers, centres: Doubles, reaches: Integers) -> Floats:
        """Where nothing is scored, the score is that of the background: 0."""
        most_x, most_y = reaches.max(axis=0).tolist()
        scores = np.zeros((len(frames), 2 * most_y + 1, 2 * most_x + 1), np.float32)
        for grid, frame, (x, y) in zip(scores, frames.tolist(), reaches.tolist(), strict=True):
            if self._gap.shows(frame):
                cells = self._look.see(self._gap.pictures[frame], centres[frame], x, y)
                rows, columns = slice(most_y - y, most_y + y + 1), slice(most_x - x, most_x + x + 1)
                grid[rows, columns] = correlate(cells, self._template)
        return scores

    def _best(
        self, scores: Floats, frames: Integers, origin: Integers, pull: float = 0, restart: float = np.inf
    ) -> Found:
        """Eq. 9: the cost is truncated, so a hidden object is no worse off than any other background."""
        costs = -np.maximum(scores, 0)
        if pull:
            y, x = np.indices(scores.shape[1:])
            distances = np.minimum(np.hypot(x - origin[0], y - origin[1]) / _PULL_REACH, 1)
            costs += (pull * distances).astype(np.float32)
        trellis = Trellis(costs, frames, origin, self._gap.closed, self.stiffness, restart)
        x, y = trellis.places.T
        offsets = np.array([*map(between_cells, scores, y.tolist(), x.tolist())]) - origin
        found = scores[np.arange(len(frames)), y, x].astype(float)
        found[self._gap.known] = _KEY_SCORE
        return Found(frames, offsets, found, trellis)

    def _trust(self, scores: Doubles) -> Doubles:
        """Frames that score well under the gap's good ones are likely hidden, and are glided over."""
        weights = np.clip(scores / good_score(scores), 0.02, 1) ** 3
        weights[self._gap.known] = CERTAIN
        return np.asarray(weights)


def good_score(scores: Doubles) -> float:
    """The upper quartile: what the object scores in this gap when it is in view."""
    return max(float(np.sort(scores)[len(scores) * 3 // 4]), 0.1)


def _blob(look: Appearance) -> Floats:
    """A template for the object's colours against their surroundings, which holds however it turns."""
    across, down = (
        np.clip(0.4 * n + 0.5 - at, 0, 1) for n, at in zip(look.grid.cells, (look.x, look.y), strict=True)
    )
    core = np.outer(down, across)
    template = np.zeros_like(look.template)
    template[..., OWN_COLOUR] = _BLOB * (core / core.sum() - 1 / core.size)
    return template
