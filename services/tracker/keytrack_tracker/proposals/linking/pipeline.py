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
from keytrack_tracker.proposals.linking.selection import real_chances, trimmed
from keytrack_tracker.proposals.linking.tracklets import find_tracklets
from keytrack_tracker.proposals.linking.tracks import Tracks
from keytrack_tracker.tracking.arrays import Doubles, Floats

# The least chance of a tracklet that is joined at all, of a track that is joined again, and of one that is kept.
_HOPELESS, _UNLIKELY, _KEPT = 0.003, 0.1, 0.5


class Linked(NamedTuple):
    """A clip's tracks, in the frames and pixels of its pictures."""

    paths: list[BoxPath]
    classes: list[int]
    doubts: list[Doubt]
    chances: Doubles  # for each detection, that it shows an object


def link_clip(clip: Clip, found: Detections, calibration: Calibration) -> Linked:
    if not len(found):
        return Linked([], [], [], np.zeros(0))
    scene, seen = observe(clip, found)
    seen, tracks = link_detections(scene, seen, found.scores, calibration)
    tracks = tracks.where(real_chances(scene, tracks) > _KEPT)
    if not len(tracks):
        return Linked([], [], [], seen.chances)
    tracks, paths = fill_frames(scene, tracks)
    real = real_chances(scene, tracks)
    confidence = confidences(scene, tracks, paths, real).astype(np.float32)
    origins = np.select([paths.detected, paths.visible], [Origin.DETECTED, Origin.TRACKED]).astype(np.uint8)
    votes = np.zeros((len(tracks), len(found.labels)))
    np.add.at(votes, (tracks.numbers, tracks.seen.classes), tracks.seen.chances)
    return Linked(
        list(map(BoxPath, corners(paths.boxes).astype(np.float32), confidence, origins)),
        votes.argmax(axis=1).tolist(),
        find_doubts(scene, tracks, paths, real),
        seen.chances,
    )


def link_detections(
    scene: Scene, seen: Observations, scores: Floats, calibration: Calibration
) -> tuple[Observations, Tracks]:
    """Returns the observations with their chances, and the tracks, of which some are false."""
    tracklets, repeats = find_tracklets(scene, seen)
    chances = calibration.chances(scores, repeats, tracklets, len(scene.looked))
    seen = replace(seen, repeats=repeats, chances=chances, looks=whitened(seen.looks, tracklets, chances))
    tracks = Tracks(seen, tracklets)
    tracks = trimmed(join(scene, tracks.where(tracks.means(tracks.seen.chances) > _HOPELESS)))
    # False tracks may have stood in the way of true links.
    return seen, join(scene, tracks.where(real_chances(scene, tracks) > _UNLIKELY))


def fill_frames(scene: Scene, tracks: Tracks) -> tuple[Tracks, Paths]:
    """Returns the tracks, of which some were found to be one, and their boxes on all frames."""
    paths = Paths.smoothed(scene, tracks)
    owners = extend(scene, paths)
    return Tracks(tracks.seen, owners[tracks.numbers]), paths[np.unique(owners)]
