"""Tracking what an edit changed: first the frames that the person is looking at, then the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from keytrack.paths import BoxPath, Suggestion, empty_path
from keytrack.tracks import Geometry
from keytrack_tracker.paths.cache import Cache, Section
from keytrack_tracker.paths.shelf import ShelvedReel
from keytrack_tracker.tracking.cuts import Cut
from keytrack_tracker.tracking.legs import Leg
from keytrack_tracker.tracking.route import Route
from keytrack_tracker.tracking.travel import travel
from keytrack_tracker.video.proxy import Proxy

_FIRST_LEGS, _FURTHER_LEGS = 1, 3  # of an open end: 30 frames, then 90
_MEGABYTE = 2**20
_ENTRY_BYTES = 4000  # beside its arrays: a leg and its key frames, or the rest of a page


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


class Memory:
    """What one edit leaves for the next."""

    def __init__(self, megabytes: int) -> None:
        limit = megabytes * _MEGABYTE
        self.cuts: Cache[Cut] = Cache(limit * 13 // 16, lambda cut: cut.nbytes + _ENTRY_BYTES)
        self.proxies: Cache[tuple[Proxy, int]] = Cache(limit * 2 // 16, lambda entry: entry[1])
        self.legs: Cache[BoxPath] = Cache(limit // 16, lambda rows: 2 * rows.nbytes + _ENTRY_BYTES)


class Edit:
    """Call `first`, `further` and `rest` in turn. Each answers only for tracks that it has news of."""

    def __init__(self, memory: Memory, footage: Footage, tracks: Sequence[Edited]) -> None:
        shelf = Section(memory.cuts, footage.segment_id)
        self._reel = partial(ShelvedReel, footage.proxy, footage.source_size, shelf)
        self._known = Section(memory.legs, footage.segment_id)
        self._frames, self._tracks = len(footage.proxy), tracks
        self._routes: dict[int, Route] = {}  # those that have not been answered in full
        self._urgent: dict[int, _StandIn] = {}
        self._in_hand: Route | None = None  # If an edit changed one track, the next likely changes it too.

    def first(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """For the urgent tracks: the gaps that changed, the start of an open end, and old rows elsewhere."""
        longest = self._reel(stocking=False).longest
        for place, edited in enumerate(self._tracks):
            route = self._routes[place] = Route(edited.geometry, 0, self._frames, longest)
            if edited.urgent:
                self._urgent[place] = _StandIn(route, edited)
        if len(self._urgent) == 1:
            self._in_hand = self._routes[min(self._urgent)]
        return self._ahead(list(self._urgent), _FIRST_LEGS, abandoned)

    def further(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """More of their long open ends, since the person is playing on into them."""
        places = [place for place, stand_in in self._urgent.items() if stand_in.far_to_go]
        return self._ahead(places, _FURTHER_LEGS, abandoned)

    def rest(self, abandoned: Callable[[], bool]) -> list[Answer]:
        """Completes every track, unless it is abandoned."""
        self._track([(route, legs) for route in self._routes.values() for legs in route.stretches], abandoned)
        done = {place: route for place, route in self._routes.items() if route.complete}
        return [Answer(place, route.path, route.suggestions(), True) for place, route in done.items()]

    def _ahead(self, places: list[int], open_legs: int, abandoned: Callable[[], bool]) -> list[Answer]:
        changed = [(self._routes[place], legs) for place in places for legs in self._urgent[place].changed]
        self._track(
            [(route, legs if legs[-1].closed else legs[:open_legs]) for route, legs in changed], abandoned
        )
        for place in places:
            route = self._routes[place]
            for legs in route.stretches:
                _recall(route, legs, self._known)
            if route.complete:
                del self._routes[place]
        return [self._urgent[place].answer(place) for place in places]

    def _track(self, stretches: list[tuple[Route, list[Leg]]], abandoned: Callable[[], bool]) -> None:
        for in_hand in (True, False):
            chosen = [(route, legs) for route, legs in stretches if (route is self._in_hand) == in_hand]
            if waiting := [
                (route, rest) for route, legs in chosen if (rest := _recall(route, legs, self._known))
            ]:
                for arrival in travel(waiting, self._reel(stocking=in_hand), "auto", abandoned=abandoned):
                    self._known[arrival.leg] = arrival.rows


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
                self.changed.append(legs)

    @property
    def far_to_go(self) -> bool:
        return any(len(legs) > _FURTHER_LEGS and self._route.waits_for(legs[-1]) for legs in self.changed)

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
