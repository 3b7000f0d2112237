"""Tracking what an edit changed: first the frames that the person is looking at, then the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keytrack.paths import BoxPath, Suggestion, empty_path
from keytrack.tracks import Geometry
from keytrack_tracker.paths.cache import Cache, Section
from keytrack_tracker.tracking.legs import Leg
from keytrack_tracker.tracking.reel import PICTURE_BYTES, Reel
from keytrack_tracker.tracking.resample import Planes
from keytrack_tracker.tracking.route import Route
from keytrack_tracker.tracking.travel import travel
from keytrack_tracker.video.proxy import Proxy

_URGENT_LEGS = 2  # of an open end: 60 frames
_MEGABYTE = 2**20
_LEG_BYTES = 4000  # a leg and its key frames, as the key of a cache


class Edited(NamedTuple):
    """A track that waits for its path, and what was last stored for it."""

    geometry: Geometry
    urgent: bool
    old_path: BoxPath | None
    old_suggestions: Sequence[Suggestion]


class Answer(NamedTuple):
    place: int  # in the list of edited tracks
    path: BoxPath
    suggestions: list[Suggestion]
    complete: bool


@dataclass(frozen=True)
class Footage:
    segment_id: str
    proxy: Proxy
    source_size: tuple[int, int]


class Tracker:
    def __init__(self) -> None:
        self.proxies: Cache[tuple[Proxy, int]] = Cache(64 * _MEGABYTE, lambda entry: entry[1])
        self._pictures: Cache[Planes] = Cache(PICTURE_BYTES, lambda planes: sum(p.nbytes for p in planes))
        self._legs: Cache[BoxPath] = Cache(32 * _MEGABYTE, lambda rows: 2 * rows.nbytes + _LEG_BYTES)

    def answers(
        self, footage: Footage, tracks: Sequence[Edited], abandoned: Callable[[], bool]
    ) -> Iterator[list[Answer]]:
        """A batch for what is urgent, then a batch that completes every track unless it is abandoned."""
        reel = Reel(footage.proxy, Section(self._pictures, footage.segment_id), footage.source_size)
        known = Section(self._legs, footage.segment_id)

        def track(stretches: list[tuple[Route, list[Leg]]]) -> None:
            waiting = [(route, _recall(route, legs, known)) for route, legs in stretches]
            for arrival in travel(waiting, reel, "auto", abandoned=abandoned):
                known[arrival.leg] = arrival.rows

        routes = {
            place: Route(edited.geometry, 0, len(footage.proxy), reel.longest)
            for place, edited in enumerate(tracks)
        }
        urgent = {
            place: _StandIn(route, tracks[place]) for place, route in routes.items() if tracks[place].urgent
        }
        track([(routes[place], legs) for place, stand_in in urgent.items() for legs in stand_in.changed])
        first = []
        for place, stand_in in urgent.items():
            route = routes[place]
            for legs in route.stretches:
                _recall(route, legs, known)
            first.append(stand_in.answer(place))
            if route.complete:
                del routes[place]
        yield first
        track([(route, legs) for route in routes.values() for legs in route.stretches])
        yield [
            Answer(place, route.path, route.suggestions(), True)
            for place, route in routes.items()
            if route.complete
        ]


def _recall(route: Route, legs: list[Leg], known: Section[BoxPath]) -> list[Leg]:
    """Records the legs that were tracked before, and returns the others."""
    for number, leg in enumerate(legs):
        if route.waits_for(leg):
            rows = known.get(route.started(leg))
            if rows is None:
                return legs[number:]
            route.record(leg, rows)
    return []


class _StandIn:
    """The old path of each stretch whose own key frames are as they were.

    Such a stretch may still move a little, because it learns from the key frames beside it.
    """

    def __init__(self, route: Route, edited: Edited) -> None:
        self._route, self._old_suggestions = route, edited.old_suggestions
        self._path = empty_path(len(route.path))
        self.changed: list[list[Leg]] = []
        old = self._path if edited.old_path is None else edited.old_path
        for legs in route.stretches:
            ends = sorted((legs[0].frames[0], legs[-1].frames[-1]))
            frames = slice(ends[0], ends[1] + 1)
            keys = (route.path[frames, 4] == 1) | (old[frames, 4] == 1)
            if (
                np.array_equal(old[frames][keys], route.path[frames][keys])
                and not np.isnan(old[frames]).any()
            ):
                self._path[frames] = old[frames]
            else:
                self.changed.append(legs if legs[-1].closed else legs[:_URGENT_LEGS])

    def answer(self, place: int) -> Answer:
        route = self._route
        stale = [legs for legs in route.stretches if route.waits_for(legs[0])]
        kept = [
            suggestion
            for suggestion in self._old_suggestions
            if not np.isnan(self._path[suggestion.frame, 0])
            and any(suggestion.frame in leg.frames[1:] for legs in stale for leg in legs)
        ]
        suggestions = sorted(
            [*route.suggestions(), *kept], key=lambda suggestion: -suggestion.expected_change
        )
        return Answer(place, route.partial_path(self._path), suggestions, route.complete)
