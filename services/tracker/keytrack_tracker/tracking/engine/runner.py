"""Runs chunks through a method on a thread pool, in one pass over the video."""

import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import NamedTuple

from keytrack.domain.tracks import Box
from keytrack_tracker.cores import cores
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.engine.chunks import Chunk, ChunkResult
from keytrack_tracker.tracking.engine.crops import Region
from keytrack_tracker.tracking.engine.frames import FrameReader
from keytrack_tracker.tracking.engine.state import TrackState
from keytrack_tracker.tracking.engine.views import ViewMapper
from keytrack_tracker.tracking.methods.base import Example, Method, Problem

_Key = tuple[int, Box]  # with the video's frame number


class FinishedChunk(NamedTuple):
    state: TrackState
    chunk: Chunk  # with its start
    result: ChunkResult
    seconds: float  # of CPU


class _Task(NamedTuple):
    due: int  # the last frame of the video that it needs
    state: TrackState
    chunk: Chunk

    @property
    def earliest(self) -> int:
        return self.state.first + self.chunk.earliest

    @property
    def keys(self) -> list[_Key]:
        return [(self.state.first + key.frame, key.box) for key in self.chunk.examples]

    def follows(self, other: "_Task") -> bool:
        """Whether it starts from the box at which the other ends."""
        end = other.chunk.frames[other.chunk.kept - 1]
        return not self.chunk.start and self.state is other.state and self.chunk.frames[0] == end


def run_chunks(
    stretches: Iterable[tuple[TrackState, list[Chunk]]],
    reader: FrameReader,
    method: Method,
    threads: int | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Iterator[FinishedChunk]:
    """Tracks the chunks of each stretch, records each result in its `TrackState`, and yields it.

    The calling thread decodes, no further ahead than the reader may hold. `cancelled` is polled before every
    frame; once it is true, the chunks that are already running finish and no other starts.
    """
    tasks = _in_order(stretches)
    floors = list(accumulate((task.earliest for task in reversed(tasks)), min, initial=sys.maxsize))[::-1]
    uses = Counter(key for task in tasks for key in task.keys)
    coming = deque(sorted(uses))
    examples: dict[_Key, Example] = {}
    mapper = ViewMapper(reader.source_size, reader.size, method.view)
    threads = threads or cores()
    running: deque[tuple[_Task, Future[FinishedChunk]]] = deque()

    def example(frame: int, box: Box) -> Example:
        """Crops a key frame's surroundings. It copies them, because they may be held for long."""
        region, boxes = mapper.of_key(box)
        return Example(reader.crop(frame, region).copy(region).planes(region), boxes[0])

    def track(task: _Task, chunk: Chunk, region: Region, problem: Problem) -> FinishedChunk:
        fill = loaded.result()
        began = time.thread_time()
        result = mapper.to_result(chunk, region, fill(problem))
        task.state.record(task.chunk, result)
        return FinishedChunk(task.state, chunk, result, time.thread_time() - began)

    with ThreadPoolExecutor(threads, "tracker") as pool:
        loaded = pool.submit(methods.load, method)
        for task, (floor, next_floor) in zip(tasks, pairwise(floors), strict=True):
            horizon = task.due - reader.max_frames
            while len(running) > threads or any(
                earlier.earliest < horizon or task.follows(earlier) for earlier, _ in running
            ):
                yield running.popleft()[1].result()
            reader.keep(min(max(floor, horizon), task.earliest), next_floor)
            chunk, pictures = task.state.started(task.chunk), {}
            view = mapper.of_chunk(chunk)
            region = view.region
            frames = [task.state.first + frame for frame in chunk.frames]
            for frame in sorted({*frames, *(key[0] for key in task.keys if key not in examples)}):
                if cancelled():
                    yield from (future.result() for _, future in running)
                    return
                while coming and coming[0][0] <= frame:
                    key = coming.popleft()
                    examples[key] = example(*key)
                if task.earliest <= frame < task.earliest + len(frames):
                    pictures[frame] = reader.crop(frame, region).planes(region)
            learned = [
                examples[k]._replace(anchor=key.anchor)
                for k, key in zip(task.keys, chunk.examples, strict=True)
            ]
            problem = mapper.to_problem(chunk, view, [pictures[frame] for frame in frames], learned)
            for key in task.keys:
                uses[key] -= 1
                if not uses[key]:
                    del examples[key]
            running.append((task, pool.submit(track, task, chunk, region, problem)))
        yield from (future.result() for _, future in running)


def _in_order(stretches: Iterable[tuple[TrackState, list[Chunk]]]) -> list[_Task]:
    """Sorts chunks by the last frame that they need, but never before the chunk that they start from."""
    tasks = []
    for state, chunks in stretches:
        dues = accumulate((state.first + chunk.latest for chunk in chunks), max)
        tasks += [_Task(due, state, chunk) for due, chunk in zip(dues, chunks, strict=True)]
    return sorted(tasks, key=lambda task: task.due)
