"""The two shots: a roundabout under a panning camera, and a river mouth."""

from dataclasses import dataclass

import numpy as np

from keytrack_tracker.demo.canvas import Canvas, Colour, Points, arc, rectangle, shade, smooth
from keytrack_tracker.demo.vehicles import Vehicle, boat, bus, car

_GRASS, _ASPHALT, _KERB, _PAINT = (116, 158, 88), (84, 88, 96), (200, 196, 184), (232, 232, 224)
_LEAVES = ((52, 112, 62), (72, 128, 56), (44, 98, 72), (176, 128, 48))
_TIMBER, _SAND = (164, 120, 80), (226, 208, 162)
_CENTRE, _LANE = (620, 280), 132


@dataclass(frozen=True)
class Trip:
    """A vehicle goes along its whole route between these shares of the shot."""

    vehicle: Vehicle
    route: Points
    start: float = 0
    stop: float = 1


@dataclass(frozen=True)
class Location:
    ground: Canvas
    cover: Canvas  # What vehicles pass under. It is drawn on the ground as well.
    trips: tuple[Trip, ...]
    pan: tuple[float, float]  # How far the camera travels.


def roundabout(scale: float, random: np.random.Generator) -> Location:
    ground, cover = Canvas((1280, 570), scale), Canvas((1280, 570), scale)
    ground.fill(rectangle(-5, -5, 1285, 575), _GRASS)
    ground.add_noise(random, (90, 0.04), (14, 0.025), (2.5, 0.03))
    ground.stroke(smooth([(-20, 500), (250, 420), (250, 140), (420, 40), (440, -20)]), _SAND, 16)
    east = smooth([(620, 280), (1000, 280), (1150, 330), (1400, 350)])
    roads = [np.array([(-60, 280), _CENTRE]), np.array([(620, -60), _CENTRE]), east]
    for colour, margin in ((_KERB, 11), (_ASPHALT, 0)):
        ground.fill(arc(_CENTRE, 172 + margin, count=120), colour)
        for road in roads:
            ground.stroke(road, colour, 100 + 2 * margin)
    for road in roads:
        for dash in _spaced(road, 20).reshape(-1, 2, 2):
            if np.linalg.norm(dash - _CENTRE, axis=1).min() > 235:
                ground.stroke(dash, _PAINT, 2)
    for across in range(-42, 40, 15):
        ground.fill(rectangle(815, 280 + across, 845, 288 + across), _PAINT)
        ground.fill(rectangle(620 + across, 55, 628 + across, 85), _PAINT)
    for radius, colour in ((92, _KERB), (83, _GRASS), (45, _KERB), (39, (84, 164, 196)), (7, _PAINT)):
        ground.fill(arc(_CENTRE, radius, count=90), colour)
    for number, bed in enumerate(arc(_CENTRE, 64, count=25)[:-1]):
        ground.fill(arc(bed, 5), ((222, 96, 120), (244, 208, 84))[number % 2])
    ground.add_noise(random, (40, 0.015), (1.5, 0.025))

    _bridge(cover, 250, 205, 355, 24)
    for left, top, colour in ((40, 70, (178, 88, 66)), (850, 440, (178, 88, 66)), (1010, 90, (96, 108, 128))):
        _house(cover, left, top, colour)
    trees = [(190, 60, 34), (380, 140, 40), (460, 60, 26), (90, 400, 38), (340, 450, 44), (430, 505, 30)]
    trees += [(790, 70, 42), (880, 130, 32), (985, 352, 50), (775, 500, 28), (1210, 190, 44), (1130, 490, 40)]
    for x, y, radius in trees:
        _tree(cover, (x, y), radius, random)
    cover.add_noise(random, (3, 0.04))
    ground.composite(cover, 8)

    from_west, to_west = [(60, 305), (400, 305), (465, 308)], [(465, 246), (400, 253), (200, 255)]
    from_east = [(1005, 255), (840, 255), (775, 252)]
    to_east = [(775, 308), (840, 305), (995, 305), (1144, 355), (1200, 360)]
    from_north, to_north = [(595, 60), (592, 125)], [(648, 125), (645, 60), (645, -70)]
    trips = (
        Trip(car((214, 58, 52), scale, random), _roundabout_route(from_west, 215, 325, to_east)),
        Trip(bus((244, 186, 48), scale, random), _roundabout_route(from_east, 35, 145, to_west)),
        Trip(car((58, 122, 214), scale, random), _roundabout_route(from_north, 125, 415, to_north), 0, 0.72),
        Trip(
            car((236, 236, 232), scale, random),
            _roundabout_route([(-50, 305), *from_west], 215, 330, []),
            0.36,
        ),
    )
    return Location(ground, cover, trips, pan=(310, 20))


def river(scale: float, random: np.random.Generator) -> Location:
    ground, cover = Canvas((1000, 570), scale), Canvas((1000, 570), scale)
    ground.fill(rectangle(-5, -5, 1005, 575), (36, 112, 148))
    banks = (
        ([(-60, 150), (130, 130), (300, 50), (520, 90), (700, 40), (780, -60)], (-60, -60)),
        ([(-60, 470), (160, 440), (330, 520), (520, 460), (690, 520), (740, 630)], (-60, 630)),
    )
    for step in range(12):
        for shore, _ in banks:
            ground.stroke(smooth(shore), (38 + 6 * step, 116 + 6 * step, 150 + 3.4 * step), 170 - 11 * step)
    ground.add_noise(random, (110, 0.025), (12, 0.02), (4, 0.02))
    for shore, inland in banks:
        ground.fill(np.vstack([smooth(shore), inland]), _GRASS)
        ground.stroke(smooth(shore), _SAND, 30)
    for buoy, colour in (((300, 290), (230, 70, 56)), ((760, 300), (250, 210, 70))):
        ground.fill(arc(buoy, 7), _PAINT)
        ground.fill(arc(buoy, 5), colour)
    ground.add_noise(random, (1.5, 0.02))

    _bridge(cover, 510, 60, 490, 22)
    _house(cover, 30, 10, (178, 88, 66))
    for x, y, radius in (
        (200, 30, 32),
        (420, 14, 30),
        (610, 10, 34),
        (60, 520, 38),
        (170, 515, 30),
        (590, 548, 32),
    ):
        _tree(cover, (x, y), radius, random)
    cover.add_noise(random, (3, 0.04))
    ground.composite(cover, 8)

    out_and_back = [(700, 420), (900, 440), (1120, 400), (1130, 200), (900, 160), (740, 190)]
    trips = (
        Trip(boat((240, 240, 236), scale, random), smooth([(90, 350), (260, 400), (440, 330), (680, 370)])),
        Trip(boat((222, 74, 54), scale, random), smooth(out_and_back)),
        Trip(boat((30, 52, 96), scale, random), smooth([(680, 230), (460, 170), (300, 220), (110, 230)])),
    )
    return Location(ground, cover, trips, pan=(20, 20))


def along(route: Points, shares: Points) -> Points:
    """The points at these shares of the route's length."""
    reached = _arc_lengths(route)
    return np.column_stack([np.interp(shares * reached[-1], reached, values) for values in route.T])


def _arc_lengths(route: Points) -> Points:
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])


def _spaced(route: Points, gap: float) -> Points:
    return along(route, np.linspace(0, 1, 2 * int(_arc_lengths(route)[-1] / gap / 2)))


def _roundabout_route(
    before: list[tuple[int, int]], first: float, last: float, after: list[tuple[int, int]]
) -> Points:
    return smooth([*before, *arc(_CENTRE, _LANE + 3, first, last, int((last - first) / 25)), *after])


def _bridge(canvas: Canvas, x: float, top: int, bottom: int, half_width: float) -> None:
    canvas.fill(rectangle(x - half_width, top, x + half_width, bottom), _TIMBER)
    for y in range(top, bottom, 7):
        canvas.stroke([(x - half_width, y), (x + half_width, y)], shade(_TIMBER, 0.8), 1)
    for side in (-half_width, half_width):
        canvas.stroke([(x + side, top), (x + side, bottom)], shade(_TIMBER, 0.55), 3)


def _house(canvas: Canvas, left: float, top: float, colour: Colour) -> None:
    corners = np.array([(0, 0), (116, 0), (116, 76), (0, 76), (34, 38), (82, 38)]) + np.array([left, top])
    for face, light in (([0, 1, 5, 4], 1.15), ([1, 2, 5], 0.8), ([2, 3, 4, 5], 0.7), ([3, 0, 4], 1)):
        canvas.fill(corners[face], shade(colour, light))
    canvas.fill(rectangle(left + 72, top + 14, left + 82, top + 24), _KERB)


def _tree(canvas: Canvas, centre: tuple[float, float], radius: float, random: np.random.Generator) -> None:
    leaves = _LEAVES[random.choice(len(_LEAVES), p=(0.35, 0.3, 0.2, 0.15))]
    canvas.fill(arc(centre, 0.8 * radius), shade(leaves, 0.7))
    for outward in np.linspace(0.8, 0, 70) ** 0.7:
        [offset] = arc((0, 0), outward * 0.9, random.uniform(0, 360), count=1)
        light = 1.15 - 0.25 * outward - 0.22 * offset.sum() + random.normal(0, 0.05)
        canvas.fill(arc(centre + radius * offset, radius * random.uniform(0.14, 0.26)), shade(leaves, light))
