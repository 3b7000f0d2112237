"""From measured error curves and prices to the cheapest way to annotate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

SECONDS_AN_HOUR = 3600
# A person's modelled seconds for 1,000 boxes in the editor, from `make bench NAME=effort`.
EFFORT = {"with_proposals": 156, "with_no_model": 283}


@dataclass(frozen=True)
class Point:
    """One method with a key frame every `interval` frames. Amounts are per object-frame."""

    method: str
    interval: int
    keys: float
    error: float
    cpu_seconds: float


Curve = Sequence[Point]  # of one method, from the most key frames to the fewest


@dataclass(frozen=True)
class Prices:
    """These make estimates, never payments, so they are floats: a key frame costs a fraction of a cent."""

    key_frame: float
    cpu_hour: float
    object_frames: int  # the size of the job to price

    def people(self, point: Point) -> float:
        return self.object_frames * point.keys * self.key_frame

    def cpu(self, point: Point) -> float:
        return self.object_frames * point.cpu_seconds / SECONDS_AN_HOUR * self.cpu_hour

    def total(self, point: Point) -> float:
        return self.people(point) + self.cpu(point)


def modelled_hours(object_frames: int) -> dict[str, float]:
    """A person's hours for so many boxes, in each way of `EFFORT`."""
    return {way: object_frames / 1000 * seconds / SECONDS_AN_HOUR for way, seconds in EFFORT.items()}


def every_interval(curve: Curve) -> list[Point]:
    """The curve at each whole interval between the measured ones, never beyond them.

    Error is taken never to fall as key frames thin out, so that a lucky dip is not recommended.
    """
    intervals = np.arange(curve[0].interval, curve[-1].interval + 1)

    def between(values: Iterable[float]) -> list[float]:
        measured = np.log([point.interval for point in curve])
        return list(map(float, np.interp(np.log(intervals), measured, list(values))))

    keys = np.exp(between(np.log([point.keys for point in curve]))).tolist()
    errors = between(np.maximum.accumulate([point.error for point in curve]))
    seconds = between(point.cpu_seconds for point in curve)
    return [
        Point(curve[0].method, *row) for row in zip(intervals.tolist(), keys, errors, seconds, strict=True)
    ]


def cheapest(curves: Iterable[Curve], prices: Prices, error: float) -> list[Point]:
    """Each method's cheapest way to stay within `error`, best first. One that cannot is left out."""
    choices = ([point for point in every_interval(curve) if point.error <= error] for curve in curves)
    return sorted((min(points, key=prices.total) for points in choices if points), key=prices.total)


def most_accurate(curves: Iterable[Curve], prices: Prices, budget: float) -> list[Point]:
    """Each method's least error within `budget`, best first. One that costs more is left out."""

    def merit(point: Point) -> tuple[float, float]:
        return point.error, prices.total(point)

    choices = (
        [point for point in every_interval(curve) if prices.total(point) <= budget] for curve in curves
    )
    return sorted((min(points, key=merit) for points in choices if points), key=merit)
