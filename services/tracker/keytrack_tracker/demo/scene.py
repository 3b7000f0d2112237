"""The sample video: curved paths, occlusions, a boat that leaves and returns, a pan and a cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import Boxes
from keytrack_tracker.demo.canvas import Canvas, Points
from keytrack_tracker.demo.locations import Location, Trip, along, river, roundabout
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.orientation import Pixels

_VIEW = np.array([960, 540])
_FIRST_SHOT = 0.64
_LEAST_IN_VIEW = 0.3  # Of a box's area; with less, the object counts as outside.
_LEAST_COVERED = 0.2  # Of its outline, to count as occluded.


@dataclass(frozen=True)
class Truth:
    id: int
    label: str
    boxes: NDArray[np.float32]  # A row a frame: left, top, right, bottom. NaN where it is outside.
    occluded: NDArray[np.bool_]

    def visible_boxes(self, first: int = 0) -> Boxes:
        """The boxes of the frames that have one, with `first` added to their frame numbers."""
        visible = np.flatnonzero(~np.isnan(self.boxes).any(axis=1))
        return Boxes.certain(visible + first, self.boxes[visible])


class Scene:
    """30 frames a second, at an even size. The motion is the same at any length: fewer frames run faster."""

    labels = ("car", "bus", "boat")

    def __init__(self, width: int = 960, height: int = 540, frames: int = 750, seed: int = 0) -> None:
        self.width, self.height, self.frames = width, height, frames
        self.cut = round(_FIRST_SHOT * frames)  # The first frame of the second shot.
        random = np.random.default_rng(seed)
        zoom = np.array([width, height]) / _VIEW
        self._shots = (
            _Shot(roundabout(zoom.max(), random), range(self.cut), zoom, random),
            _Shot(river(zoom.max(), random), range(self.cut, frames), zoom, random),
        )

    def pictures(self) -> Iterator[Pixels]:
        """BGR."""
        for shot in self._shots:
            yield from map(shot.draw, range(len(shot.frames)))

    def write(self, path: Path) -> None:
        write_video(path, self.pictures())

    def truth(self) -> list[Truth]:
        truths: list[Truth] = []
        for shot in self._shots:
            for trip, poses in shot.moving:
                boxes, occluded = np.full((self.frames, 4), np.nan, np.float32), np.zeros(self.frames, bool)
                boxes[shot.frames], occluded[shot.frames] = shot.boxes(trip, poses)
                truths.append(Truth(len(truths) + 1, trip.vehicle.label, boxes, occluded))
        return truths


class _Shot:
    """Poses and cameras are 3x3 matrices, one a frame: vehicle to ground, and ground to picture."""

    def __init__(self, location: Location, frames: range, zoom: Points, random: np.random.Generator) -> None:
        self.frames, self._location = frames, location
        self._size = np.rint(zoom * _VIEW).astype(int)
        clock = np.linspace(0, 1, len(frames))
        eased = (1 - np.cos(np.pi * np.clip((clock - 0.2) / 0.7, 0, 1))) / 2
        self._cameras = np.diag([*zoom, 1]) @ _poses(-4 - eased[:, None] * location.pan, 0 * clock)
        self.moving = [(trip, _vehicle_poses(trip, clock, random)) for trip in location.trips]

    def draw(self, number: int) -> Pixels:
        camera = self._cameras[number]
        picture = _warped(self._location.ground, camera, np.zeros(2), self._size)
        for trip, poses in self.moving:
            sprite, view = trip.vehicle.sprite, camera @ poses[number]
            corners = (
                sprite.origin
                + np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * sprite.pixels.shape[1::-1] / sprite.scale
            )
            reach = _transformed(view, corners)
            near = np.clip(reach.min(axis=0), 0, self._size).astype(int)
            far = np.clip(reach.max(axis=0), 0, self._size).astype(int)
            if (far > near).all():
                uncovered = 1 - _warped(self._location.cover, camera, near, far - near)[..., 3:] / np.float32(
                    255
                )
                drawn = _warped(sprite, view, near, far - near) * uncovered
                region = picture[near[1] : far[1], near[0] : far[0]]
                region[:] = cv2.convertScaleAbs(drawn + region * (1 - drawn[..., 3:] / 255))
        return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGRA2BGR))

    def boxes(self, trip: Trip, poses: Points) -> tuple[Points, NDArray[np.bool_]]:
        outlines = _transformed(self._cameras @ poses, trip.vehicle.outline)
        whole = np.stack([outlines.min(axis=1), outlines.max(axis=1)], axis=1)
        clipped = np.clip(whole, 0, self._size)
        in_view = np.diff(clipped, axis=1).prod(axis=(1, 2)) / np.diff(whole, axis=1).prod(axis=(1, 2))
        visible = in_view >= _LEAST_IN_VIEW

        cover, outline = self._location.cover, trip.vehicle.outline
        samples = _transformed(poses, along(outline, np.linspace(0, 1, 60))) * cover.scale
        x, y = np.clip(samples, 0, np.array(cover.pixels.shape[1::-1]) - 1).astype(int).transpose(2, 0, 1)
        covered = cover.pixels[y, x, 3].mean(axis=1) / 255 >= _LEAST_COVERED
        return np.where(visible[:, None], clipped.reshape(-1, 4), np.nan), covered & visible


def _vehicle_poses(trip: Trip, clock: Points, random: np.random.Generator) -> Points:
    """At a speed that rises and falls, so that no straight line between two key frames fits."""
    share = np.clip((clock - trip.start) / (trip.stop - trip.start), 0, 1)
    share += random.uniform(0.015, 0.03) * np.sin(4 * np.pi * share)
    heading = along(trip.route, share + 0.02) - along(trip.route, share - 0.02)
    return _poses(along(trip.route, share), np.arctan2(heading[:, 1], heading[:, 0]))


def _poses(positions: Points, angles: Points) -> Points:
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
    x, y = positions.T
    return np.array([[cos, -sin, x], [sin, cos, y], [zero, zero, zero + 1]]).transpose(2, 0, 1)


def _transformed(matrices: Points, points: Points) -> Points:
    return points @ matrices[..., :2, :2].swapaxes(-1, -2) + matrices[..., None, :2, 2]


def _warped(canvas: Canvas, view: Points, corner: Points, size: NDArray[np.int64]) -> Pixels:
    """The part of the picture from `corner` on. OpenCV counts from pixels' centres, and we from edges."""
    linear = view[:2, :2] / canvas.scale
    [shift] = _transformed(view, canvas.origin[None] + 0.5 / canvas.scale) - corner - 0.5
    return np.asarray(cv2.warpAffine(canvas.pixels, np.column_stack([linear, shift]), size.tolist()))
