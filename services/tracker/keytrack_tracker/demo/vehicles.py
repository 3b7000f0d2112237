"""The things to annotate, seen from above, centred on the origin and facing right."""

from dataclasses import dataclass

import numpy as np

from keytrack_tracker.demo.canvas import Canvas, Colour, Points, arc, rectangle, shade, smooth

_GLASS, _LAMP, _BRAKE, _WHITE = (34, 48, 62), (255, 246, 205), (170, 24, 24), (242, 242, 238)
_SIZE, _ORIGIN = (200, 84), (-120, -42)


@dataclass(frozen=True)
class Vehicle:
    label: str
    outline: Points  # What its box encloses: not its shadow or wake.
    sprite: Canvas


def _mirrored(upper_half: list[tuple[float, float]]) -> Points:
    points = np.array(upper_half, np.float64)
    return np.vstack([points, points[::-1] * (1, -1)])


def car(colour: Colour, scale: float, random: np.random.Generator) -> Vehicle:
    body, outline = Canvas(_SIZE, scale, _ORIGIN), rectangle(-37, -17, 37, 17, 10)
    body.fill(outline, shade(colour, 0.72))
    body.fill(rectangle(-35, -14.5, 35.5, 14.5, 9), colour)
    body.fill(rectangle(-27, -13.5, 19, 13.5, 7), _GLASS)
    body.fill(rectangle(-19, -11, 7, 11, 3), shade(colour, 1.12))
    body.fill(rectangle(-8, -6, 2, 6, 1.5), shade(_GLASS, 1.7))
    for side in (-1, 1):
        body.stroke([(6, 10 * side), (16, 13 * side)], colour, 1.2)
        body.stroke([(-18, 10 * side), (-25, 12.5 * side)], colour, 1.2)
        body.stroke([(21, 7 * side), (32, 5 * side)], shade(colour, 0.8), 0.8)
        body.fill(arc((33, 10.5 * side), (2.2, 3.4)), _LAMP)
        body.fill(arc((-34, 10.5 * side), (1.6, 3.4)), _BRAKE)
    return _finished("car", outline, body, Canvas(_SIZE, scale, _ORIGIN), random)


def bus(colour: Colour, scale: float, random: np.random.Generator) -> Vehicle:
    body, outline = Canvas(_SIZE, scale, _ORIGIN), rectangle(-60, -19, 60, 19, 6)
    body.fill(outline, shade(colour, 0.8))
    body.fill(rectangle(-57, -17, 58, 17, 5), _GLASS)
    body.fill(rectangle(-58, -14.5, 50, 14.5, 3), colour)
    for left in range(-50, 50, 16):
        body.stroke([(left, -17), (left, 17)], shade(colour, 0.88), 1)
    body.fill(rectangle(-14, -10, 20, 10, 3), _WHITE)
    for left in (-5, 11):
        body.fill(arc((left, 0), 5.5), (120, 128, 134))
    for left in (-44, 31):
        body.fill(rectangle(left, -6, left + 12, 6, 1), shade(_GLASS, 2))
    return _finished("bus", outline, body, Canvas(_SIZE, scale, _ORIGIN), random)


def boat(colour: Colour, scale: float, random: np.random.Generator) -> Vehicle:
    wake = Canvas(_SIZE, scale, _ORIGIN)
    for behind in np.sort(random.uniform(0, 1, 420))[::-1]:
        across = random.choice([-1, 1, 0]) * (9 + 22 * behind) + random.normal(0, 1 + 2 * behind)
        wake.fill(arc((20 - 132 * behind, across), (4, 1.4), count=8), _WHITE, 0.6 * (1 - behind))
    body = Canvas(_SIZE, scale, _ORIGIN)
    outline = smooth(_mirrored([(-42, 0), (-42, -16), (-36, -18), (14, -20), (47, 0)]), 3)
    body.fill(outline, colour)
    body.fill(outline * (0.88, 0.76) - (1, 0), (205, 164, 112))
    for across in (-8, -4, 0, 4, 8):
        body.stroke([(-36, across), (34 - 1.6 * abs(across), across)], (168, 128, 84), 0.6)
    body.fill(rectangle(-18, -11.5, 16, 11.5, 6), _GLASS)
    body.fill(rectangle(-20, -10, 8, 10, 3), _WHITE)
    body.fill(rectangle(-14, -4, 2, 4, 1), colour)
    body.stroke(arc((-30, 0), 4), (240, 96, 40), 2)
    return _finished("boat", outline, body, wake, random)


def _finished(
    label: str, outline: Points, body: Canvas, under: Canvas, random: np.random.Generator
) -> Vehicle:
    body.add_noise(random, (9, 0.03), (2, 0.02))
    under.composite(body, 3)
    return Vehicle(label, outline, under)
