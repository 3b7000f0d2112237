"""Tracking many legs in one pass through the video, on all cores."""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate
from typing import NamedTuple

from keytrack.paths import BoxPath
from keytrack.tracks import Box
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.framing import Framing
from keytrack_tracker.tracking.gap import Example
from keytrack_tracker.tracking.legs import Leg
from keytrack_tracker.tracking.reel import Reel
from keytrack_tracker.tracking.resample import Planes
from keytrack_tracker.tracking.route import Route

_Key = tuple[int, Box]  # with the video's frame number


class Arrival(NamedTuple):
    leg: Leg  # with its start
    rows: BoxPath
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


def travel(
    stretches: Iterable[tuple[Route, list[Leg]]],
    reel: Reel,
    method: str,
    threads: int | None = None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Iterator[Arrival]:
    """Records each leg in its route. This thread decodes, and no further ahead than memory allows."""
    steps = _in_order(stretches)
    floors = list(accumulate((step.earliest for step in reversed(steps)), min))[::-1]
    uses = Counter(key for step in steps for key in step.keys)
    coming = deque(sorted(uses))
    examples: dict[_Key, Example] = {}
    framing = Framing(reel.source_size, reel.size)
    threads = threads or _cores()
    running: deque[tuple[_Step, Future[Arrival]]] = deque()
    ending: dict[tuple[Route, int], Future[Arrival]] = {}

    def track(
        step: _Step, pictures: list[Planes], shown: list[Example], before: Future[Arrival] | None
    ) -> Arrival:
        fill = loaded.result()
        if before:
            before.result()
        began, leg = time.thread_time(), step.route.started(step.leg)
        rows = framing.rows(leg, fill(framing.gap(leg, pictures, shown)))
        step.route.record(step.leg, rows)
        return Arrival(leg, rows, time.thread_time() - began)

    with ThreadPoolExecutor(threads, "tracker") as pool:
        loaded = pool.submit(methods.load, method)
        for step, floor in zip(steps, floors, strict=True):
            horizon = step.due - reel.longest
            while len(running) > threads or any(earlier.earliest < horizon for earlier, _ in running):
                yield running.popleft()[1].result()
            if abandoned():
                break
            reel.keep_from(min(max(floor, horizon), step.earliest))
            pictures = {}
            frames = [step.route.first + frame for frame in step.leg.frames]
            for frame in sorted({*frames, *(key[0] for key in step.keys if key not in examples)}):
                while coming and coming[0][0] <= frame:
                    key = coming.popleft()
                    examples[key] = framing.example(reel.picture(key[0]), key[1])
                if step.earliest <= frame < step.earliest + len(frames):
                    pictures[frame] = reel.picture(frame)
            shown = [examples[key] for key in step.keys]
            for key in step.keys:
                uses[key] -= 1
                if not uses[key]:
                    del examples[key]
            before = ending.pop((step.route, step.leg.frames[0]), None)
            future = pool.submit(track, step, [pictures[frame] for frame in frames], shown, before)
            if not step.leg.closed:
                ending[step.route, step.leg.frames[step.leg.kept - 1]] = future
            running.append((step, future))
        for _, future in running:
            yield future.result()


def _in_order(stretches: Iterable[tuple[Route, list[Leg]]]) -> list[_Step]:
    """As the decoder reaches them, and never before the leg that they start from."""
    steps = []
    for route, legs in stretches:
        dues = accumulate((route.first + leg.latest for leg in legs), max)
        steps += [_Step(due, route, leg) for due, leg in zip(dues, legs, strict=True)]
    return sorted(steps, key=lambda step: step.due)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
