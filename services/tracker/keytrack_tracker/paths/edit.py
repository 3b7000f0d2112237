"""Tracking what an edit changed: first the frames that the person is looking at, then the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from keytrack.domain.paths import SAME_SIDE, Advice, BoxPath, Origin
from keytrack.domain.tracks import Geometry
from keytrack_tracker.paths.cache import Cache, CacheView
from keytrack_tracker.paths.clues import JobClues
from keytrack_tracker.paths.crop_cache import CachingFrameReader
from keytrack_tracker.paths.previous import PreviousPath
from keytrack_tracker.tracking.engine.chunks import Chunk, ChunkResult
from keytrack_tracker.tracking.engine.crops import Crop
from keytrack_tracker.tracking.engine.runner import run_chunks
from keytrack_tracker.tracking.engine.state import TrackState
from keytrack_tracker.tracking.methods.base import Method
from keytrack_tracker.video.proxy import Proxy

_FIRST_CHUNKS, _FURTHER_CHUNKS = 1, 3  # of an open end: 30 frames, then 90
_MEGABYTE = 2**20
_ENTRY_BYTES = 4000  # A cache entry's overhead: a chunk as its key, or the rest of a memory page.


class EditedTrack(NamedTuple):
    """A track that waits for its path, and the paths whose unchanged stretches it keeps, best first."""

    geometry: Geometry
    urgent: bool  # The latest save changed it, so a person is waiting to see it.
    previous: Sequence[PreviousPath]
    label: str = ""  # the id of the label whose detections it follows


class PathUpdate(NamedTuple):
    """A track's path so far. Unless it is `complete`, frames that still wait have no box."""

    track: int  # an index into the list of edited tracks
    path: BoxPath
    advice: list[Advice]
    complete: bool


@dataclass(frozen=True)
class SegmentVideo:
    """The pictures that a job's tracks are followed through."""

    segment_id: str
    proxy: Proxy
    source_size: tuple[int, int]  # the width and height that boxes refer to


class Caches:
    """Crops, proxies and chunk results that one edit leaves for the next, within `megabytes`."""

    def __init__(self, megabytes: int) -> None:
        limit = megabytes * _MEGABYTE
        self.crops: Cache[Crop] = Cache(limit * 13 // 16, lambda crop: crop.nbytes + _ENTRY_BYTES)
        self.proxies: Cache[tuple[Proxy, int]] = Cache(limit * 2 // 16, lambda entry: entry[1])
        self.chunks: Cache[ChunkResult] = Cache(limit // 16, lambda result: 2 * result.nbytes + _ENTRY_BYTES)


class EditTracker:
    """Call `first`, `further` and `rest` in turn. Each returns updates for the tracks that it advanced."""

    def __init__(
        self,
        caches: Caches,
        video: SegmentVideo,
        tracks: Sequence[EditedTrack],
        method: Method,
        clues: JobClues | None = None,
    ) -> None:
        self._method, self._clues = method, clues
        crops = CacheView(caches.crops, video.segment_id)
        self._reader = partial(CachingFrameReader, video.proxy, video.source_size, crops)
        self._results = CacheView(caches.chunks, (video.segment_id, method.name))
        self._frames, self._tracks = len(video.proxy), tracks
        self._states: dict[int, TrackState] = {}  # those that have not been answered in full
        self._urgent: dict[int, TrackState] = {}
        # If an edit changed one track, the next likely changes it too, so only its crops are cached.
        self._focused: TrackState | None = None

    def first(self, cancelled: Callable[[], bool]) -> list[PathUpdate]:
        """Tracks the urgent tracks' changed gaps, and the first chunk of their open ends."""
        max_frames = self._reader(store=False).max_frames
        for index, edited in enumerate(self._tracks):
            clues = self._clues.of_label(edited.label) if self._clues else None
            state = self._states[index] = TrackState(edited.geometry, 0, self._frames, max_frames, clues)
            _keep_unchanged(state, edited.previous)
            if edited.urgent:
                self._urgent[index] = state
        if len(self._urgent) == 1:
            self._focused = self._states[min(self._urgent)]
        return self._advance(list(self._urgent), _FIRST_CHUNKS, cancelled)

    def further(self, cancelled: Callable[[], bool]) -> list[PathUpdate]:
        """Tracks more of their long open ends, since the person is playing on into them."""
        indices = [
            index
            for index, state in self._urgent.items()
            if any(
                len(chunks) > _FURTHER_CHUNKS and state.waits_for(chunks[-1]) for chunks in state.stretches
            )
        ]
        return self._advance(indices, _FURTHER_CHUNKS, cancelled)

    def rest(self, cancelled: Callable[[], bool]) -> list[PathUpdate]:
        """Completes every track, unless it is cancelled."""
        self._track(
            [(state, chunks) for state in self._states.values() for chunks in state.stretches], cancelled
        )
        done = {index: state for index, state in self._states.items() if state.complete}
        return [PathUpdate(index, state.path, state.advice(), True) for index, state in done.items()]

    def _advance(
        self, indices: list[int], open_chunks: int, cancelled: Callable[[], bool]
    ) -> list[PathUpdate]:
        """Tracks these tracks' gaps, and up to `open_chunks` chunks of each open end."""
        changed = [
            (self._states[index], chunks) for index in indices for chunks in self._urgent[index].stretches
        ]
        self._track(
            [(state, chunks if chunks[-1].closed else chunks[:open_chunks]) for state, chunks in changed],
            cancelled,
        )
        for index in indices:
            state = self._states[index]
            for chunks in state.stretches:
                _apply_cached(state, chunks, self._results)
            if state.complete:
                del self._states[index]
        states = ((index, self._urgent[index]) for index in indices)
        return [
            PathUpdate(index, state.partial_path(), state.advice(), state.complete) for index, state in states
        ]

    def _track(self, stretches: list[tuple[TrackState, list[Chunk]]], cancelled: Callable[[], bool]) -> None:
        for focused in (True, False):
            chosen = [(state, chunks) for state, chunks in stretches if (state is self._focused) == focused]
            if waiting := [
                (state, rest)
                for state, chunks in chosen
                if (rest := _apply_cached(state, chunks, self._results))
            ]:
                for finished in run_chunks(
                    waiting, self._reader(store=focused), self._method, cancelled=cancelled
                ):
                    self._results[finished.chunk] = finished.result


def _apply_cached(state: TrackState, chunks: list[Chunk], known: CacheView[ChunkResult]) -> list[Chunk]:
    """Records the leading chunks whose results are cached, and returns those that remain to be tracked."""
    for number, chunk in enumerate(chunks):
        if state.waits_for(chunk):
            result = known.get(state.started(chunk))
            if result is None:
                return chunks[number:]
            state.record(chunk, result)
    return []


def _keep_unchanged(state: TrackState, previous: Sequence[PreviousPath]) -> None:
    """A stretch keeps the boxes of the first path that covers it and has the same key frames there.

    A new anchor on the path changes nothing. Where an anchor has gone, the stretch is tracked again.
    """
    for frames, has_key in state.stretch_frames():
        new = state.path[frames.start : frames.stop]
        keyed = new.origin != Origin.NONE  # Its key frames, with the anchors.
        for path, advice, is_own, anchors in previous:
            old = path[frames.start : frames.stop]
            same_keys = (
                np.array_equal(old.placed, new.placed)
                and np.array_equal(old.boxes[new.placed], new.boxes[new.placed])
                and (np.abs(old.boxes[keyed] - new.boxes[keyed]) < SAME_SIDE).all()
                and all(keyed[frame - frames.start] for frame in anchors if frame in frames)
            )
            if (has_key or is_own) and same_keys and old.visible.all():
                state.keep(frames, old, advice)
                break
