"""All that is measured in a clip's pictures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.detections import Detections
from keytrack_tracker.proposals.linking.clips import Clip
from keytrack_tracker.proposals.linking.flow import camera_path, carry
from keytrack_tracker.proposals.linking.geometry import centred
from keytrack_tracker.proposals.linking.looks import histograms
from keytrack_tracker.tracking.arrays import Doubles, Floats, Integers

_LONGEST_CARRY = 30  # frames


@dataclass(frozen=True)
class Scene(Clip):
    """A clip, with what is known of its camera and its detector."""

    camera: Doubles  # (T, 2): see `camera_path`
    looked: Integers  # The frames that have a detection. The detector may have passed over the others.

    @cached_property
    def step(self) -> int:
        """The usual number of frames from one of those to the next."""
        return int(np.quantile(np.diff(self.looked), 0.5, method="lower")) if len(self.looked) > 1 else 1


@dataclass(frozen=True)
class Observations:
    """Arrays with a row for each detection. Positions are in pixels of the scene's pictures."""

    rows: Integers  # its place among the clip's detections
    frames: Integers
    boxes: Doubles  # (n, 4): centre and size
    classes: NDArray[np.int32]
    ids: Integers
    ahead: Doubles  # (n, k, 2): the contents' speed on the next k frames; see `carry`
    behind: Doubles  # the same on the k frames before, the nearest first
    looks: Floats
    repeats: Doubles  # see `find_tracklets`
    chances: Doubles  # that there is an object, as far as the score tells

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Observations":
        return Observations(*(column[rows] for column in vars(self).values()))


def observe(clip: Clip, found: Detections) -> tuple[Scene, Observations]:
    """`found` is not empty, and is in the clip's frames and pixels. Repeats and chances are left at 1."""
    scene = Scene(**vars(clip), camera=camera_path(clip.pictures), looked=np.unique(found.frames))
    frames, boxes, reach = found.frames, centred(found.xyxy), min(scene.step, _LONGEST_CARRY)
    ahead, behind = (carry(clip.pictures, scene.camera, frames, boxes, way) for way in (reach, -reach))
    looks, ones = histograms(clip.pictures, frames, boxes), np.ones(len(found))
    return scene, Observations(
        np.arange(len(found)), frames, boxes, found.classes, found.ids, ahead, behind, looks, ones, ones
    )
