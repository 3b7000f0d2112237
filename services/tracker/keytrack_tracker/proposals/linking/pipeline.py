"""The steps from one clip's detections to its tracks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.paths import BoxPath, Origin
from keytrack_tracker.proposals.linking.clips import Clip
from keytrack_tracker.proposals.linking.confidence import confidences
from keytrack_tracker.proposals.linking.doubts import Doubt, find_doubts
from keytrack_tracker.proposals.linking.extending import extend
from keytrack_tracker.proposals.linking.geometry import corners
from keytrack_tracker.proposals.linking.joining import join
from keytrack_tracker.proposals.linking.looks import whitened
from keytrack_tracker.proposals.linking.observations import Observations, Scene, observe
from keytrack_tracker.proposals.linking.paths import Paths
from keytrack_tracker.proposals.linking.scores import Calibration
from keytrack_tracker.proposals.linking.selection import real_chances, trimmed, without_doubles
from keytrack_tracker.proposals.linking.swapping import mend_swaps
from keytrack_tracker.proposals.linking.tracklets import find_tracklets
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Floats

# The least chance of a tracklet that is joined, of a track that is joined again, and of one that is kept.
_HOPELESS, _UNLIKELY, _KEPT = 0.003, 0.1, 0.5


class Linked(NamedTuple):
    """A clip's tracks, in the frames and pixels of its pictures."""

    paths: list[BoxPath]
    classes: list[int]
    doubts: list[Doubt]
    chances: Doubles  # for each detection, that it shows an object


def link_clip(clip: Clip, found: Detections, calibration: Calibration) -> Linked:
    chances = np.zeros(len(found))
    if not len(found):
        return Linked([], [], [], chances)
    scene, seen = observe(clip, found)
    tracklets = rated_tracklets(scene, seen, found.scores, calibration)
    chances[tracklets.seen.rows] = real_chances(scene, tracklets)[tracklets.numbers]
    tracks = real_tracks(scene, tracklets)
    if not len(tracks):
        return Linked([], [], [], chances)
    tracks, paths = fill_frames(scene, tracks)
    real = real_chances(scene, tracks)
    confidence = confidences(scene, tracks, paths, real).astype(np.float32)
    chances[tracks.seen.rows] = confidence[tracks.numbers, tracks.seen.frames]
    origins = np.select([paths.detected, paths.visible], [Origin.DETECTED, Origin.TRACKED]).astype(np.uint8)
    votes = np.zeros((len(tracks), len(found.labels)))
    np.add.at(votes, (tracks.numbers, tracks.seen.classes), tracks.seen.chances)
    return Linked(
        list(map(BoxPath, corners(paths.boxes).astype(np.float32), confidence, origins)),
        votes.argmax(axis=1).tolist(),
        find_doubts(scene, tracks, paths, real),
        chances,
    )


def rated_tracklets(scene: Scene, seen: Observations, scores: Floats, calibration: Calibration) -> Tracks:
    """The sure links, and what they teach about scores and looks."""
    tracklets, repeats = find_tracklets(scene, seen)
    chances = calibration.chances(scores, repeats, tracklets, len(scene.looked))
    looks = whitened(seen.looks, tracklets, chances)
    return Tracks(replace(seen, repeats=repeats, chances=chances, looks=looks), tracklets)


def real_tracks(scene: Scene, tracklets: Tracks) -> Tracks:
    tracks = trimmed(join(scene, tracklets.where(tracklets.means(tracklets.seen.chances) > _HOPELESS)))
    tracks = tracks.where(real_chances(scene, tracks) > _UNLIKELY)
    if not len(tracks):
        return tracks
    # It joins again, since false tracks and wrong links may have stood in the way of true links.
    tracks = join(scene, mend_swaps(scene, without_doubles(scene, tracks)))
    return tracks.where(real_chances(scene, tracks) > _KEPT)


def fill_frames(scene: Scene, tracks: Tracks) -> tuple[Tracks, Paths]:
    """Returns the tracks, of which some were found to be one, and their boxes on all frames."""
    paths = Paths.smoothed(scene, tracks)
    owners = extend(scene, paths)
    return Tracks(tracks.seen, owners[tracks.numbers]), paths[np.unique(owners)]
