"""Fills a chunk that has no key frame at its end."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles
from keytrack_tracker.tracking.methods.auto import confidence
from keytrack_tracker.tracking.methods.auto.anchors import trusted
from keytrack_tracker.tracking.methods.auto.doubts import Doubts
from keytrack_tracker.tracking.methods.auto.follower import Follower, Sighting
from keytrack_tracker.tracking.methods.base import Estimate, Presence, Problem


@dataclass(eq=False)
class _Memory:
    follower: Follower
    doubts: Doubts
    width: int  # of the pictures that the follower was shown

    @property
    def nbytes(self) -> int:
        return self.follower.nbytes


def fill(problem: Problem) -> Estimate:
    return measure(problem)[0]


def measure(problem: Problem) -> tuple[Estimate, Doubles]:
    """The estimate, and the (T, k) evidence that its confidence comes from."""
    memory = _recalled(problem)
    follower = memory.follower
    sightings = [Sighting(problem.line[0], Presence.SEEN, 1, 1, 0)]

    def step(frame: int) -> None:
        before, planes = problem.pictures[frame - 1 : frame + 1]
        clues = problem.clues[frame] if problem.clues else None
        sightings.append(follower.step(before, planes, problem.occluded[frame], clues))

    for frame in range(1, problem.kept):
        step(frame)
    if sightings[-1].presence == Presence.HIDDEN:
        # If it is seen again soon, that shows where it went meanwhile.
        follower = deepcopy(follower)
        while len(sightings) < len(problem) and sightings[-1].presence == Presence.HIDDEN:
            step(len(sightings))

    boxes, presence = _boxes(sightings, len(problem))
    evidence = np.array([memory.doubts.evidence(each) for each in sightings[1 : problem.kept]])
    evidence = np.pad(evidence, ((1, len(problem) - problem.kept), (0, 0)), "edge")
    wrong = np.where(presence == Presence.LEFT, 1, confidence.open_chance_wrong(evidence))
    change = confidence.open_expected_change(problem, wrong, presence)
    return Estimate(boxes, 1 - wrong, change, presence, memory), evidence


def _recalled(problem: Problem) -> _Memory:
    """A copy of what the chunk before left, which stays in a cache, or a new follower."""
    width = int(problem.size[0])
    if not isinstance(problem.memory, _Memory):
        speed = problem.line[1, :2] - problem.line[0, :2]
        return _Memory(
            Follower(trusted(problem.examples), problem.pictures[0], problem.line[0], speed), Doubts(), width
        )
    memory = deepcopy(problem.memory)
    memory.follower.zoom(2.0 ** round(np.log2(width / memory.width)))
    memory.width = width
    return memory


def _boxes(sightings: list[Sighting], frames: int) -> tuple[Doubles, NDArray[np.uint8]]:
    """Boxes and `Presence` for so many frames. A hidden object goes straight to where it is seen again."""
    sightings = sightings + sightings[-1:] * (frames - len(sightings))
    boxes = np.array([each.box for each in sightings])
    presence = np.array([each.presence for each in sightings], np.uint8)
    seen, fixed = np.flatnonzero(presence == Presence.SEEN), np.flatnonzero(presence != Presence.HIDDEN)
    for side in boxes.T:
        side[: seen[-1]] = np.interp(np.arange(seen[-1]), fixed, side[fixed])
    return boxes, presence
