"""Joining tracklets into tracks, over gaps that grow from round to round."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from keytrack_tracker.proposals.linking.evidence import Evidence
from keytrack_tracker.proposals.linking.geometry import area
from keytrack_tracker.proposals.linking.groups import runs
from keytrack_tracker.proposals.linking.observations import Scene
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Integers

_LONGEST_GAP = 5.0  # seconds
_GROWTH = 2.5
_EARLY = 1.0  # the log odds that a link needs before the last round
_NEAREST = 20
_SPEED, _FARTHEST = 2.0, 5.0  # in box sizes a second, and in box sizes


def join(scene: Scene, tracks: Tracks) -> Tracks:
    reach, longest = scene.step, longest_gap(scene)
    while reach < longest:
        tracks = _join_round(scene, tracks, reach, _EARLY)
        reach = int(reach * _GROWTH)
    return _join_round(scene, tracks, longest, 0)


def longest_gap(scene: Scene) -> int:
    return max(round(_LONGEST_GAP * scene.rate), 3 * scene.step)


def candidates(scene: Scene, tracks: Tracks, reach: int) -> tuple[Integers, Integers]:
    """For each track, the nearest of those that start within `reach` frames of its end, as pairs."""
    frames, boxes = tracks.seen.frames, tracks.seen.boxes
    places, sides = boxes[:, :2] - scene.camera[frames], np.sqrt(area(boxes))
    lasts, firsts = (rows[frames[rows].argsort(kind="stable")] for rows in (tracks.lasts, tracks.firsts))
    starts, pairs = frames[firsts], [np.zeros((2, 0), int)]
    for run in runs(frames[lasts]):
        early, frame = lasts[run, None], frames[lasts[run.start]]
        stop = min(frame + reach + 1, scene.shots.searchsorted(scene.shots[frame], "right"))
        late = firsts[slice(*starts.searchsorted((frame + 1, stop)))]
        apart = np.linalg.norm(places[late] - places[early], axis=2) / np.maximum(sides[early], sides[late])
        apart /= 1 + _SPEED * (frames[late] - frame) / scene.rate
        apart += abs(np.log(sides[late] / sides[early]))
        rows, ranks = (np.sort(apart, axis=1)[:, :_NEAREST] < _FARTHEST).nonzero()
        pairs.append(np.array([early[rows, 0], late[apart.argsort(axis=1)[rows, ranks]]]))
    ending, starting = tracks.numbers[np.hstack(pairs)]
    return ending, starting


def _join_round(scene: Scene, tracks: Tracks, reach: int, least: float) -> Tracks:
    firsts, seconds = candidates(scene, tracks, reach)
    if not len(firsts):
        return tracks
    gains = Evidence(scene, tracks, reach).log_odds(tracks.lasts[firsts], tracks.firsts[seconds]) - least
    good = gains > 0
    return tracks.joined(*_best_links(len(tracks), firsts[good], seconds[good], gains[good]))


def _best_links(count: int, firsts: Integers, seconds: Integers, gains: Doubles) -> tuple[Integers, Integers]:
    """The links with the greatest total gain, of which no two share a first or a second."""
    alone = np.arange(count)  # Each track has a column of its own that stands for no link.
    weights = np.concatenate([gains + 1, np.ones(count)])
    graph = csr_array((weights, (np.concatenate([firsts, alone]), np.concatenate([seconds, count + alone]))))
    rows, columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return rows[columns < count], columns[columns < count]
