"""Drawing in scene units, of which the camera sees 960 by 540, at any resolution."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
Colour = Sequence[float]  # Red, green, blue.

_SUBPIXEL_BITS = 4


def smooth(waypoints: ArrayLike, rounds: int = 5) -> Points:
    """Chaikin's corner cutting: a curve from the first point to the last, near the others."""
    points = np.array(waypoints, np.float64)
    for _ in range(rounds):
        near, far = points[:-1], points[1:]
        cut = np.stack([0.75 * near + 0.25 * far, 0.25 * near + 0.75 * far], axis=1).reshape(-1, 2)
        points = np.vstack([points[:1], cut, points[-1:]])
    return points


def arc(centre: ArrayLike, radius: ArrayLike, first: float = 0, last: float = 360, count: int = 48) -> Points:
    """Degrees run anticlockwise on the screen, from the right."""
    angles = np.radians(np.linspace(first, last, count))
    circle = np.column_stack([np.cos(angles), -np.sin(angles)])
    return np.asarray(np.add(centre, np.multiply(radius, circle)))


def rectangle(left: float, top: float, right: float, bottom: float, corner: float = 0) -> Points:
    left, top, right, bottom = left + corner, top + corner, right - corner, bottom - corner
    centres = [(right, top), (left, top), (left, bottom), (right, bottom)]
    return np.vstack([arc(centre, corner, 90 * n, 90 * n + 90, 6) for n, centre in enumerate(centres)])


class Canvas:
    """Blue, green, red and opacity, with the colours already multiplied by the opacity."""

    def __init__(self, size: tuple[int, int], scale: float, origin: tuple[float, float] = (0, 0)) -> None:
        self.scale, self.origin = scale, np.array(origin, np.float64)
        self.pixels = np.zeros((round(size[1] * scale), round(size[0] * scale), 4), np.uint8)

    def fill(self, outline: ArrayLike, colour: Colour, opacity: float = 1) -> None:
        cv2.fillPoly(
            self.pixels, [self._fixed(outline)], _premultiplied(colour, opacity), cv2.LINE_AA, _SUBPIXEL_BITS
        )

    def stroke(self, line: ArrayLike, colour: Colour, width: float, opacity: float = 1) -> None:
        thickness = max(round(width * self.scale), 1)
        ink = _premultiplied(colour, opacity)
        cv2.polylines(self.pixels, [self._fixed(line)], False, ink, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def add_noise(self, random: np.random.Generator, *grains: tuple[float, float]) -> None:
        """Vary the light of what is drawn so far. Each grain is a size in units and a strength."""
        height, width = self.pixels.shape[:2]
        light = np.ones((height, width), np.float32)
        for size, strength in grains:
            cells = (int(height / self.scale / size) + 2, int(width / self.scale / size) + 2)
            noise = random.standard_normal(cells, np.float32)
            light += strength * cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
        self.pixels[..., :3] = np.clip(self.pixels[..., :3] * light[..., None], 0, 255)

    def composite(self, upper: "Canvas", height: float) -> None:
        """Put a canvas of the same size on this one, with the shadow that it casts from this height."""
        opacity = upper.pixels[..., 3].astype(np.float32) / 255
        offset = height * self.scale
        shadow = cv2.warpAffine(opacity, np.array([[1, 0, offset], [0, 1, offset]]), opacity.shape[::-1])
        shadow = 0.38 * cv2.GaussianBlur(shadow, (0, 0), 0.3 * offset)[..., None]
        below = self.pixels * (1 - shadow)
        below[..., 3:] += 255 * shadow
        self.pixels[:] = np.clip(upper.pixels + below * (1 - opacity[..., None]) + 0.5, 0, 255)

    def _fixed(self, points: ArrayLike) -> NDArray[np.int32]:
        centres = (np.asarray(points) - self.origin) * self.scale - 0.5
        return np.asarray(np.rint(centres * 2**_SUBPIXEL_BITS), np.int32)


def shade(colour: Colour, light: float) -> Colour:
    return [min(channel * light, 255) for channel in colour]


def _premultiplied(colour: Colour, opacity: float) -> tuple[float, ...]:
    return tuple(opacity * channel for channel in (*colour[::-1], 255))
