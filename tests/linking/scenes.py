"""Drawn videos of several objects, and a simulated detector."""

from fractions import Fraction

import cv2
import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.matching import iou
from keytrack_tracker.video.encoder import write_video
from tests.tracking.scenes import boxes_at, texture


def crossing(frames, objects=4):
    """(objects, frames, 4) boxes that swing across a picture of 320x240, each in a row of its own."""
    t = np.arange(frames)
    return np.array(
        [
            boxes_at(160 + 110 * np.sin(t / 25 + 2 * n), 40 + 50 * n + 8 * np.sin(t / 11))
            for n in range(objects)
        ]
    )


def darting(frames, objects, size=(320, 240), side=20, seed=0):
    """Objects that rest, and then dash off in any direction at up to half their size a frame."""
    random, places = np.random.default_rng(seed), []
    place, speed = random.uniform(side, np.subtract(size, side), (objects, 2)), np.zeros((objects, 2))
    for _ in range(frames):
        speed = np.where(
            random.random((objects, 1)) < 0.06, random.normal(0, side / 4, speed.shape), 0.85 * speed
        )
        speed[(place + speed < side) | (place + speed > np.subtract(size, side))] *= -1
        place = place + speed
        places.append(place)
    return np.array([boxes_at(*each.T, side, side) for each in np.swapaxes(places, 0, 1)])


def film(file, truth, size=(320, 240), looks=None, shake=None, backgrounds=None):
    """Draws (objects, frames, 4) boxes, which are NaN when absent.

    `looks` has each object's seed. `shake` has each frame's shift, and `backgrounds` each frame's seed.
    """
    frames = truth.shape[1]
    faces = [texture(seed, 64, 64, 16) for seed in looks or range(1, len(truth) + 1)]
    seeds = [0] * frames if backgrounds is None else backgrounds
    grounds = {seed: texture(100 + seed, *size, 12, 40, 210) for seed in set(seeds)}

    def draw(frame):
        move = np.column_stack([np.eye(2), (0, 0) if shake is None else shake[frame]])
        picture = cv2.warpAffine(grounds[seeds[frame]], move, size, borderMode=cv2.BORDER_REFLECT)
        for face, (left, top, right, bottom) in zip(faces, truth[:, frame], strict=True):
            if not np.isnan(left):
                place = np.array([[(right - left) / 64, 0, left], [0, (bottom - top) / 64, top]])
                cv2.warpAffine(face, place, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
        return picture

    write_video(file, map(draw, range(frames)), Fraction(30))
    return file


def detect(truth, size=(320, 240), every=1, missed=0.1, false=1.0, seed=0):
    """Noisy boxes, and `false` boxes a frame that score lower."""
    random = np.random.default_rng(seed)
    seen = ~np.isnan(truth[..., 0]) & (random.random(truth.shape[:2]) >= missed)
    frames = seen.nonzero()[1]
    side = np.nanmedian(truth[..., 2] - truth[..., 0])
    boxes = truth[seen] + random.normal(0, 0.03 * side, (len(frames), 4))
    count = int(false * truth.shape[1])
    junk = boxes_at(*random.uniform(0, size, (count, 2)).T, *random.uniform(side / 2, 2 * side, (2, count)))
    found = Detections.of(
        ["animal"],
        np.concatenate([frames, random.integers(truth.shape[1], size=count)]),
        np.vstack([boxes, junk]),
        np.concatenate([random.uniform(0.4, 1, len(frames)), random.uniform(0.05, 0.5, count)]),
    )
    return found[found.frames % every == 0]


def shares_right(proposal, truth):
    """For each object, the largest share of its frames on which one track has it at an IoU over a half."""
    return [
        max((iou(track.path.boxes[shown], boxes[shown]) > 0.5).mean() for track in proposal.tracks)
        for boxes, shown in zip(truth, ~np.isnan(truth[..., 0]), strict=True)
    ]


def write_detections(file, found):
    """As MOTChallenge's det.txt."""
    near, far, none = found.xyxy[:, :2], found.xyxy[:, 2:], np.full(len(found), -1)
    rows = np.column_stack([found.frames + 1, none, near, far - near, found.scores, none, none, none])
    np.savetxt(file, rows, "%d,%d,%.1f,%.1f,%.1f,%.1f,%.3f,%d,%d,%d")
    return file
