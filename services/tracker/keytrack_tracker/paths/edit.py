"""Tracking what an edit changed: first the frames that the person is looking at, then the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from keytrack.domain.paths import BoxPath, Suggestion
from keytrack.domain.tracks import Geometry
from keytrack_tracker.paths.cache import Cache, Section
from keytrack_tracker.paths.earlier import SeenPath
from keytrack_tracker.paths.shelf import ShelvedReel
from keytrack_tracker.tracking.cuts import Cut
from keytrack_tracker.tracking.legs import Leg, LegResult
from keytrack_tracker.tracking.route import Route
from keytrack_tracker.tracking.travel import travel
from keytrack_tracker.video.proxy import Proxy

_FIRST_LEGS, _FURTHER_LEGS = 1, 3  # of an open end: 30 frames, then 90
_MEGABYTE = 2**20
_ENTRY_BYTES = 4000  # beside its arrays: a leg and its key frames, or the rest of a page


class Edited(NamedTuple):
    """A track that waits for its path, and the paths whose unchanged stretches it keeps, best first."""

    geometry: Geometry
    urgent: bool
    seen: Sequence[SeenPath]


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


class Memory:
    """What one edit leaves for the next."""

    def __init__(self, megabytes: int) -> None:
        limit = megabytes * _MEGABYTE
        self.cuts: Cache[Cut] = Cache(limit * 13 // 16, lambda cut: cut.nbytes + _ENTRY_BYTES)
        self.proxies: Cache[tuple[Proxy, int]] = Cache(limit * 2 // 16, lambda entry: entry[1])
        self.legs: Cache[LegResult] = Cache(limit // 16, lambda rows: 2 * rows.nbytes + _ENTRY_BYTES)


class Edit:
    """Call `first`, `further` and `rest` in turn. Each answers only for tracks that it has news of."""

    def __init__(self, memory: Memory, footage: Footage, tracks: Sequence[Edited]) -> None:
        shelf = Section(memory.cuts, footage.segment_id)
        self._reel = partial(ShelvedReel, footage.proxy, footage.source_size, shelf)
        self._known = Section(memory.legs, footage.segment_id)
        self._frames, self._tracks = len(footage.proxy), tracks
        self._routes: dict[int, Route] = {}  # those that have not been answered in full
        self._urgent: dict[int, Route] = {}
        self._in_hand: Route | None = None  # If an edit changed one track, the next likely changes it too.

    def first(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """For the urgent tracks: the gaps that changed, and the start of an open end."""
        longest = self._reel(stocking=False).longest
        for place, edited in enumerate(self._tracks):
            route = self._routes[place] = Route(edited.geometry, 0, self._frames, longest)
            _keep_unchanged(route, edited.seen)
            if edited.urgent:
                self._urgent[place] = route
        if len(self._urgent) == 1:
            self._in_hand = self._routes[min(self._urgent)]
        return self._ahead(list(self._urgent), _FIRST_LEGS, abandoned)

    def further(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """More of their long open ends, since the person is playing on into them."""
        places = [
            place
            for place, route in self._urgent.items()
            if any(len(legs) > _FURTHER_LEGS and route.waits_for(legs[-1]) for legs in route.stretches)
        ]
        return self._ahead(places, _FURTHER_LEGS, abandoned)

    def rest(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """Completes every track, unless it is abandoned."""
        self._track([(route, legs) for route in self._routes.values() for legs in route.stretches], abandoned)
        done = {place: route for place, route in self._routes.items() if route.complete}
        return [Answer(place, route.path, route.suggestions(), True) for place, route in done.items()]

    def _ahead(self, places: list[int], open_legs: int, abandoned: Callable[[], bool]) -> list[Answer]:
        changed = [(self._routes[place], legs) for place in places for legs in self._urgent[place].stretches]
        self._track(
            [(route, legs if legs[-1].closed else legs[:open_legs]) for route, legs in changed], abandoned
        )
        for place in places:
            route = self._routes[place]
            for legs in route.stretches:
                _recall(route, legs, self._known)
            if route.complete:
                del self._routes[place]
        routes = ((place, self._urgent[place]) for place in places)
        return [
            Answer(place, route.partial_path(), route.suggestions(), route.complete)
            for place, route in routes
        ]

    def _track(self, stretches: list[tuple[Route, list[Leg]]], abandoned: Callable[[], bool]) -> None:
        for in_hand in (True, False):
            chosen = [(route, legs) for route, legs in stretches if (route is self._in_hand) == in_hand]
            if waiting := [
                (route, rest) for route, legs in chosen if (rest := _recall(route, legs, self._known))
            ]:
                for arrival in travel(waiting, self._reel(stocking=in_hand), "auto", abandoned=abandoned):
                    self._known[arrival.leg] = arrival.rows


def _recall(route: Route, legs: list[Leg], known: Section[LegResult]) -> list[Leg]:
    """Records the legs that were tracked before, and returns the others."""
    for number, leg in enumerate(legs):
        if route.waits_for(leg):
            rows = known.get(route.started(leg))
            if rows is None:
                return legs[number:]
            route.record(leg, rows)
    return []


def _keep_unchanged(route: Route, seen: Sequence[SeenPath]) -> None:
    """A stretch keeps the boxes of the first path that covers it and has the same key frames there."""
    for frames, has_key in route.stretch_frames():
        new = route.path[frames.start : frames.stop]
        for path, suggestions, is_own in seen:
            old = path[frames.start : frames.stop]
            same_keys = np.array_equal(old.placed, new.placed) and np.array_equal(
                old.boxes[old.placed], new.boxes[new.placed]
            )
            if (has_key or is_own) and same_keys and old.visible.all():
                route.keep(frames, old, suggestions)
                break
