"""Linking a video of any length, clip by clip. Each clip hands its tracks to the next in their overlap."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes
from keytrack.domain.detections import Detections
from keytrack.domain.matching import assign, compare
from keytrack.domain.paths import BoxPath
from keytrack_tracker.proposals.linking.clips import CLIP_FRAMES, picture_size, read_clips
from keytrack_tracker.proposals.linking.doubts import Doubt
from keytrack_tracker.proposals.linking.duplicates import without_duplicates
from keytrack_tracker.proposals.linking.geometry import area, centred
from keytrack_tracker.proposals.linking.pipeline import link_clip
from keytrack_tracker.proposals.linking.scores import Calibration
from keytrack_tracker.tracking.arrays import Floats
from keytrack_tracker.video.source import Source

_SAME = 0.5  # the mean IoU of two clips' tracks of one object


class Identity(NamedTuple):
    number: int  # from 1
    label: str


class LinkedWindow(NamedTuple):
    """All that is proposed for a run of frames. Windows follow each other with no gap and no overlap."""

    frames: range
    paths: dict[Identity, BoxPath]  # with a row for each of these frames
    doubts: list[Doubt]  # in the video's frames, and by the numbers of identities
    detections: Detections  # without duplicates, and with chances for scores


def link_windows(
    source: Source, detections: Iterable[Detections], source_size: tuple[int, int] | None = None
) -> Iterator[LinkedWindow]:
    """`detections` come in order of frames, in parts of any size. Those past the video's end are left out."""
    own_size = source.info.width, source.info.height
    feed, calibration, numbers = _Feed(detections, source_size or own_size), Calibration(), count(1)
    size = picture_size(source, _small_side(feed.within(range(CLIP_FRAMES))) * own_size[0] / feed.size[0])
    scale = np.tile(np.divide(feed.size, size), 2).astype(np.float32)
    handed: dict[Identity, Boxes] = {}
    shared = 0
    for clip in read_clips(source, size):
        frames = range(clip.first, clip.first + len(clip.pictures))
        found = feed.within(frames)
        linked = link_clip(clip, replace(found.shifted(-clip.first), xyxy=found.xyxy / scale), calibration)
        paths = [replace(path, boxes=path.boxes * scale) for path in linked.paths]
        identities = _continued(handed, [Boxes.of_path(path[:shared]) for path in paths])
        own = slice(shared // 2, len(frames) - clip.shared + clip.shared // 2)
        shown = [
            n
            for n in np.argsort([path.visible.argmax() for path in paths], kind="stable")
            if paths[n].visible[own].any()
        ]
        for n in shown:
            if n not in identities:
                identities[n] = Identity(next(numbers), found.labels[linked.classes[n]])
        doubts = [
            doubt._replace(
                tracks=tuple(identities[n].number for n in doubt.tracks),
                frames=tuple(frames[frame] for frame in doubt.frames),
            )
            for doubt in linked.doubts
            if own.start <= doubt.frames[-1] < own.stop and identities.keys() >= set(doubt.tracks)
        ]
        scored = replace(found, scores=linked.chances.astype(np.float32)).within(frames[own])
        yield LinkedWindow(frames[own], {identities[n]: paths[n][own] for n in shown}, doubts, scored)
        shared = clip.shared
        handed = {each: Boxes.of_path(paths[n][len(frames) - shared :]) for n, each in identities.items()}


def _continued(earlier: dict[Identity, Boxes], later: list[Boxes]) -> dict[int, Identity]:
    """Which of a clip's tracks go on from the clip before, by their boxes on the frames that both have."""
    identities, match = list(earlier), compare(list(earlier.values()), later)
    return {new: identities[old] for old, new in assign(match.credit - _SAME * match.shared, 0)}


def _small_side(found: Detections) -> float:
    """The side of the smaller boxes among the better half."""
    if not len(found):
        return 1
    better = found.xyxy[found.scores >= np.quantile(found.scores, 0.5, method="lower")]
    return float(np.sqrt(np.quantile(area(centred(better)), 0.25)))


class _Feed:
    """Takes parts as they are needed, and holds none from before the frames that were last asked for."""

    def __init__(self, parts: Iterable[Detections], size: tuple[int, int]) -> None:
        self.size, self._parts = size, iter(parts)
        self._held = [next(self._parts, Detections.none())]

    def within(self, frames: range) -> Detections:
        """The usable detections on these frames, without duplicates."""
        while not (self._held[-1].frames[-1:] >= frames.stop).any():
            if (part := next(self._parts, None)) is None:
                break
            self._held.append(part)
        self._held = [
            part for part in self._held[:-1] if (part.frames[-1:] >= frames.start).any()
        ] + self._held[-1:]
        found = Detections.joined([part.within(frames) for part in self._held])
        return without_duplicates(found[_is_usable(found.xyxy, self.size) & ~np.isnan(found.scores)])


def _is_usable(xyxy: Floats, size: tuple[int, int]) -> NDArray[np.bool_]:
    """Whether each box has a part in the picture, and is not many times as large. NaN fails."""
    near, far = xyxy[:, :2], xyxy[:, 2:]
    inside = np.minimum(far, size) - np.maximum(near, 0)
    return np.asarray(((inside > 0.01) & (far - near < 10 * max(size))).all(axis=1))
