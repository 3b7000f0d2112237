"""Tracking many legs in one pass through the video, on all cores."""

import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import NamedTuple

from keytrack.domain.tracks import Box
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.cores import cores
from keytrack_tracker.tracking.cuts import Region
from keytrack_tracker.tracking.framing import Framing, gap_of
from keytrack_tracker.tracking.gap import Example, Gap
from keytrack_tracker.tracking.legs import Leg, LegResult
from keytrack_tracker.tracking.reel import Reel
from keytrack_tracker.tracking.route import Route

_Key = tuple[int, Box]  # with the video's frame number


class Arrival(NamedTuple):
    leg: Leg  # with its start
    rows: LegResult
    seconds: float  # of CPU


class _Step(NamedTuple):
    due: int  # the last frame of the video that it needs
    route: Route
    leg: Leg

    @property
    def earliest(self) -> int:
        return self.route.first + self.leg.earliest

    @property
    def keys(self) -> list[_Key]:
        return [(self.route.first + key.frame, key.box) for key in self.leg.examples]

    def follows(self, other: "_Step") -> bool:
        """Whether it starts from the box at which the other ends."""
        end = other.leg.frames[other.leg.kept - 1]
        return not self.leg.start and self.route is other.route and self.leg.frames[0] == end


def travel(
    stretches: Iterable[tuple[Route, list[Leg]]],
    reel: Reel,
    method: str,
    threads: int | None = None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Iterator[Arrival]:
    """Records each leg in its route. This thread decodes, and no further ahead than memory allows."""
    steps = _in_order(stretches)
    floors = list(accumulate((step.earliest for step in reversed(steps)), min, initial=sys.maxsize))[::-1]
    uses = Counter(key for step in steps for key in step.keys)
    coming = deque(sorted(uses))
    examples: dict[_Key, Example] = {}
    framing = Framing(reel.source_size, reel.size, whole=method != "auto")
    threads = threads or cores()
    running: deque[tuple[_Step, Future[Arrival]]] = deque()

    def example(frame: int, box: Box) -> Example:
        """A copy, because it may be held for long."""
        region, boxes = framing.of_key(box)
        return Example(reel.cut(frame, region).copy(region).planes(region), boxes[0])

    def track(step: _Step, leg: Leg, region: Region, gap: Gap) -> Arrival:
        fill = loaded.result()
        began = time.thread_time()
        rows = framing.rows(leg, region, fill(gap))
        step.route.record(step.leg, rows)
        return Arrival(leg, rows, time.thread_time() - began)

    with ThreadPoolExecutor(threads, "tracker") as pool:
        loaded = pool.submit(methods.load, method)
        for step, (floor, next_floor) in zip(steps, pairwise(floors), strict=True):
            horizon = step.due - reel.longest
            while len(running) > threads or any(
                earlier.earliest < horizon or step.follows(earlier) for earlier, _ in running
            ):
                yield running.popleft()[1].result()
            reel.keep(min(max(floor, horizon), step.earliest), next_floor)
            leg, pictures = step.route.started(step.leg), {}
            region, line = framing.of_leg(leg)
            frames = [step.route.first + frame for frame in leg.frames]
            for frame in sorted({*frames, *(key[0] for key in step.keys if key not in examples)}):
                if abandoned():
                    yield from (future.result() for _, future in running)
                    return
                while coming and coming[0][0] <= frame:
                    key = coming.popleft()
                    examples[key] = example(*key)
                if step.earliest <= frame < step.earliest + len(frames):
                    pictures[frame] = reel.cut(frame, region).planes(region)
            gap = gap_of(leg, line, [pictures[frame] for frame in frames], [examples[k] for k in step.keys])
            for key in step.keys:
                uses[key] -= 1
                if not uses[key]:
                    del examples[key]
            running.append((step, pool.submit(track, step, leg, region, gap)))
        yield from (future.result() for _, future in running)


def _in_order(stretches: Iterable[tuple[Route, list[Leg]]]) -> list[_Step]:
    """As the decoder reaches them, and never before the leg that they start from."""
    steps = []
    for route, legs in stretches:
        dues = accumulate((route.first + leg.latest for leg in legs), max)
        steps += [_Step(due, route, leg) for due, leg in zip(dues, legs, strict=True)]
    return sorted(steps, key=lambda step: step.due)
