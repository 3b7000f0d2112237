import cv2
import numpy as np
import pytest

from keytrack_tracker.video.picture import Planes
from keytrack_tracker.video.shots import LOOK_AHEAD, mark_cuts, thumbnail

WIDTH, HEIGHT = 320, 180


def landscape(seed):
    random = np.random.default_rng(seed)
    layers = (
        cv2.resize(random.normal(0, 22, (rows, 12 * rows, 3)), (12 * HEIGHT, HEIGHT)) for rows in (3, 9, 30)
    )
    return (120 + sum(layers)).clip(0, 255).astype(np.uint8)


def film(seed, lefts=range(20)):
    wide = landscape(seed)
    return [wide[:, left : left + WIDTH] for left in lefts]


def lit(pictures, gain):
    return [cv2.convertScaleAbs(picture, alpha=gain) for picture in pictures]


def cuts(pictures):
    yuv = (cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV)) for picture in pictures)
    marked = list(mark_cuts(enumerate(thumbnail(Planes(*planes)) for planes in yuv)))
    assert [number for number, _ in marked] == list(range(len(pictures)))
    return [number for number, is_cut in marked if is_cut]


def test_shots_of_the_same_colours_are_cut_exactly():
    assert cuts(film(0) + film(1) + film(2, range(4)) + film(3, range(0, 80, 4))) == [20, 40, 44]


@pytest.mark.parametrize("bars", [(40, 40, 0, 0), (0, 0, 200, 200)])
def test_black_bars_do_not_hide_a_cut(bars):
    assert cuts([cv2.copyMakeBorder(p, *bars, cv2.BORDER_CONSTANT) for p in film(0) + film(1)]) == [20]


def test_a_cut_between_dark_shots():
    assert cuts(lit(film(0) + film(1), 0.3)) == [20]


@pytest.mark.parametrize(
    "lefts",
    [
        range(0, 1800, 60),
        [0] * 15 + [150, 400, 700, 950, 1100] + [1150] * 15,
        [0] * 15 + [80] * 15,
        [40 * (n // 10) for n in range(60)],
    ],
    ids=["fast pan", "whip pan", "jolt", "repeated frames"],
)
def test_camera_motion_is_not_a_cut(lefts):
    assert cuts(film(0, lefts)) == []


@pytest.mark.parametrize("length", [1, 2, 3, LOOK_AHEAD])
@pytest.mark.parametrize("gain", [0, 2, 255])
@pytest.mark.parametrize("start", [0, 1, 15, 29])
def test_a_flash_or_dropout_is_not_a_cut(length, gain, start):
    pictures = film(0, range(0, 120, 4))
    pictures[start : start + length] = lit(pictures[start : start + length], gain)
    assert cuts(pictures) == []


def test_lights_coming_on_are_not_a_cut():
    assert cuts(lit(film(0), 0.3) + film(0, range(20, 40))) == []


def test_unrelated_photographs_are_not_a_segment_each():
    assert cuts([film(seed, [0])[0] for seed in range(20)]) == []


@pytest.mark.parametrize("frames", [0, 1, LOOK_AHEAD, LOOK_AHEAD + 1])
def test_very_short_videos(frames):
    assert cuts(film(0, range(frames))) == []
