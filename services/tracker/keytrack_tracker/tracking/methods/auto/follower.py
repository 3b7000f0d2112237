"""Follows an object from picture to picture, and learns its looks on the way."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers, Planes, size_of
from keytrack_tracker.tracking.kernels.template import correlate, fit, score_at, subcell_peak
from keytrack_tracker.tracking.methods.auto import edges
from keytrack_tracker.tracking.methods.auto.appearance import Appearance
from keytrack_tracker.tracking.methods.auto.clues import clue_scores, matched
from keytrack_tracker.tracking.methods.auto.colours import Colours, mean_chance
from keytrack_tracker.tracking.methods.auto.config import FOLLOWING_TEMPLATE
from keytrack_tracker.tracking.methods.auto.motion import Motion
from keytrack_tracker.tracking.methods.auto.movement import movement
from keytrack_tracker.tracking.methods.auto.regression import corrected
from keytrack_tracker.tracking.methods.auto.sizing import Sizing
from keytrack_tracker.tracking.methods.base import Example, PictureClues, Presence

# A score is near 1 on the key frame. An erratic object cannot be predicted, so it needs less of one.
_SEEN, _CLEAR = 0.35, 0.4  # to be believed, and to be learned from
_GOOD = 0.7
_USUAL_RATE = 0.05
_RETURN = 0.55  # what an object that has left must score, since others come in where it went out
# Shares of a box that are in the picture, relative to the key frame's share.
_WHOLE = 0.85  # Under this, nothing is learned.
_AT_EDGE = 0.7  # Under this, an object that is not seen has left.
_LEAVING, _GONE = 0.5, 0.2
_MATCHABLE = 0.7  # Under this, the score that is needed falls with the share.
_COLOUR_WEIGHT = 0.6
_MOVEMENT_WEIGHT, _FIRST_SALIENCE, _SALIENCE_RATE = 8.0, 0.1, 0.03
_RIDGE, _KEY_RIDGE, _NEGATIVES, _KEY_REACH = 20.0, 10.0, 8, 8
_FORGETTING = 0.02  # a frame, of what the template has learned
_COLOUR_EVERY, _INSIDE_RATE, _OUTSIDE_RATE = 4, 0.1, 0.5
_SIZE_EVERY = 6
_DETECTION_GAIN = 0.6
_GROWTH, _SAME_COLOURS = 0.15, 0.6  # A box at the edge grows by this share, if the strip is this much alike.


class Sighting(NamedTuple):
    """What was found on one picture."""

    box: Doubles
    presence: Presence
    key_score: float  # of the key frames' template alone
    lead: float  # of the score over the best one elsewhere, each less the cost of moving there
    rival: float  # the best score elsewhere, as a share of the object's


class _Peak(NamedTuple):
    cells: Floats  # the features that were searched
    position: Doubles  # (x, y) in the score map
    offset: Doubles  # from the prediction, in cells
    score: float
    net: float  # the score, less the cost of moving there
    key_score: float
    lead: float
    rival: float
    salience: float  # how much more it moves than its surroundings


class Follower:
    """Half of each model stays as the key frames made it, which keeps the other half from drifting."""

    def __init__(self, examples: Sequence[Example], planes: Planes, box: Doubles, speed: Doubles) -> None:
        self.box, self.motion = box, Motion(speed)
        self._frames, self._salience = 0, _FIRST_SALIENCE
        self._entering = edges.touched_edges(box, size_of(planes))
        self._key_share, self._left = max(edges.share_inside(box, size_of(planes)), 1e-3), False
        self._usual = _GOOD
        self._learn_keys(examples)

    @property
    def nbytes(self) -> int:
        return 3 * self._colours.inside.nbytes + self._key_cells.nbytes + self._sizing.nbytes

    def zoom(self, factor: float) -> None:
        """Prepares for pictures that are `factor` times as large."""
        self.box, self.motion.speed = self.box * factor, self.motion.speed * factor

    def step(self, before: Planes, planes: Planes, occluded: bool, clues: PictureClues | None) -> Sighting:
        """Moves on to the next picture. On one that is marked `occluded`, it only predicts."""
        self._frames += 1
        size = size_of(planes)
        self.box = edges.within_reach(self.box + np.append(self.motion.speed, (0, 0)), size)
        peak = self._search(before, planes, clues)
        found = self._appearance.grid.moved(self.box, peak.offset)
        inside, ease = self._inside(found, size), 1 + self.motion.variance / 2
        if occluded:
            seen = False
        elif self._left:
            seen = peak.net > _RETURN and inside > _LEAVING
        else:
            seen = peak.net > _SEEN / ease * min(inside / _MATCHABLE, 1) and inside > _GONE
        clear = seen and inside > _WHOLE and peak.score > _CLEAR / ease

        if seen:
            self._move_to(found, peak)
            if clear:
                self._learn_looks(planes, peak)
            if inside > _WHOLE:
                self._correct(planes, self._sizing.by_silhouette(planes, self.box))
            self._grow(planes)
            if clues:
                correction, weight = matched(clues, self.box)
                self._correct(planes, _DETECTION_GAIN * weight * correction)
        else:
            self.motion.missed()
        if not occluded and inside > _WHOLE and self._frames % _COLOUR_EVERY == 0:
            self._colours.learn(planes, self.box, _INSIDE_RATE * clear, _OUTSIDE_RATE)
            self._appearance.foreground = self._colours.chances()

        self._left = not (seen or occluded) and (self._left or self._inside(self.box, size) < _AT_EDGE)
        box, presence = self.box, Presence.HIDDEN
        if self._left:
            box, presence = edges.beyond(self.box, size), Presence.LEFT
        elif seen:
            presence = Presence.LEAVING if inside < _LEAVING else Presence.SEEN
        return Sighting(box, presence, peak.key_score, peak.lead, peak.rival)

    def _move_to(self, box: Doubles, peak: _Peak) -> None:
        self.motion.seen(peak.offset, self._appearance.grid.window(box)[2:], peak.score / self._usual)
        self.box = box
        self._usual += _USUAL_RATE * (peak.score - self._usual)
        self._salience += _SALIENCE_RATE * (peak.salience - self._salience)

    def _inside(self, box: Doubles, size: Integers) -> float:
        return edges.share_inside(box, size) / self._key_share

    def _learn_keys(self, examples: Sequence[Example]) -> None:
        key, self._colours = examples[0], Colours(examples)
        self._appearance = Appearance(examples, self._colours.chances(), FOLLOWING_TEMPLATE)
        self._template = self._appearance.template.copy()
        self._key_cells = self._appearance.features_around(key.planes, key.box, _KEY_REACH, _KEY_REACH)
        self._sizing = Sizing(self._appearance, key, self.box)

    def _search(self, before: Planes, planes: Planes, clues: PictureClues | None) -> _Peak:
        appearance, costs = self._appearance, self.motion.costs()
        reach, window = len(costs) // 2, appearance.grid.window(self.box)
        cells = appearance.features_around(planes, self.box, reach, reach)
        edges.clear_outside(cells, window, size_of(planes))
        colour = appearance.colour_template(_COLOUR_WEIGHT * (1 + self.motion.erratic / 2))
        scores = correlate(cells, (appearance.template + self._template) / 2 + colour)
        moving = movement(before, planes, window, len(cells), len(cells[0]))
        salience = cv2.matchTemplate(moving, appearance.centre_surround, cv2.TM_CCORR)
        scores += _MOVEMENT_WEIGHT * max(self._salience, 0) * salience
        if clues:
            scores += clue_scores(clues, appearance.grid, self.box, reach, reach)
        net = scores - costs
        y, x = divmod(int(net.argmax()), len(net))
        position, best = np.array(subcell_peak(scores, y, x)), float(net[y, x])
        score, own = float(scores[y, x]), (slice(max(y - 2, 0), y + 3), slice(max(x - 2, 0), x + 3))
        net[own] = scores[own] = 0
        return _Peak(
            cells,
            position,
            position - reach,
            score,
            best,
            score_at(cells, appearance.template, y, x),
            best - float(net.max()),
            float(scores.max()) / max(score, _GOOD),
            float(salience[y, x]),
        )

    def _learn_looks(self, planes: Planes, peak: _Peak) -> None:
        """Fits the template to the key frame again and to this picture, and then the size."""
        self._template += _FORGETTING * (self._appearance.template - self._template)
        self._fit(self._key_cells, np.full(2, float(_KEY_REACH)), _KEY_RIDGE)
        self._fit(peak.cells, peak.position, _RIDGE)
        self._correct(planes, self._sizing.by_regression(planes, self.box, min(peak.score / _GOOD, 1)))
        if self._frames % _SIZE_EVERY == 0:
            self._sizing.learn(planes, self.box)

    def _fit(self, cells: Floats, position: Doubles, ridge: float) -> None:
        mask, blur = self._appearance.mask, self._appearance.blur
        fit(self._template, cells[None], position[None], mask, ridge, blur, 2, 1, _NEGATIVES)

    def _correct(self, planes: Planes, correction: Doubles) -> None:
        box = corrected(self.box, correction.clip(-0.2, 0.2))
        box[2:] = box[2:].clip(np.minimum(self.box[2:], 2), np.maximum(self.box[2:], 2 * size_of(planes)))
        self.box = box

    def _grow(self, planes: Planes) -> None:
        """Keeps the box at the edge while more of the object comes into the picture."""
        size, chances = size_of(planes), self._appearance.foreground
        for edge in list(self._entering):
            if edge.gap(self.box, size) > _GROWTH * self.box[2 + edge.axis]:
                strip = mean_chance(planes, edge.strip(self.box, size), chances)
                if strip > _SAME_COLOURS * mean_chance(planes, self.box, chances):
                    self.box = edge.reached(self.box, size)
                    self._learn_keys([Example(planes, self.box)])
                else:
                    self._entering.remove(edge)
