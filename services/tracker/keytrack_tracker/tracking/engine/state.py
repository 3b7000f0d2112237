"""The state of one track while its chunks are being tracked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.paths import (
    Absence,
    Advice,
    BoxPath,
    Suggestion,
    anchored_spans,
    empty_path,
    straight_path,
)
from keytrack.domain.tracks import Geometry
from keytrack_tracker.tracking.engine.absences import absences_in, mark
from keytrack_tracker.tracking.engine.chunks import (
    OPEN_FRAMES,
    Chunk,
    ChunkResult,
    plan_chunks,
    speed_between,
)
from keytrack_tracker.tracking.engine.clues import Clues
from keytrack_tracker.tracking.methods.base import Memory, Presence


class TrackState:
    """A path that begins as straight lines, and takes each chunk's result as it comes.

    Entry 0 of `path` is frame `first` of the video. Chunks count frames as the geometry does.
    """

    def __init__(
        self, geometry: Geometry, first: int, frames: int, max_frames: int, clues: Clues | None = None
    ) -> None:
        self.geometry, self.first, self._clues = geometry, first, clues
        self.stretches = plan_chunks(geometry, frames, max_frames)
        self.path = straight_path(geometry, frames)
        self._change = np.zeros(frames, np.float32)
        self._presence = np.full(frames, Presence.SEEN, np.uint8)
        self._memories: dict[tuple[int, int], Memory | None] = {}  # by the next chunk's frame and direction
        self._waiting = {id(chunk) for chunks in self.stretches for chunk in chunks}
        self._kept_suggestions: list[Suggestion] = []

    @property
    def complete(self) -> bool:
        return not self._waiting

    def waits_for(self, chunk: Chunk) -> bool:
        return id(chunk) in self._waiting

    def started(self, chunk: Chunk) -> Chunk:
        """The chunk with its clues, and with the start box, speed and memory that the chunk before left."""
        if self._clues:
            keys = [key for key in (chunk.start_key, chunk.end_key) if key]
            chunk = replace(chunk, clues=self._clues.of_chunk(self.first, chunk.frames, keys))
        if chunk.start:
            return chunk
        earlier, start = self.path.boxes[
            [chunk.frames[0] - OPEN_FRAMES * chunk.frames.step, chunk.frames[0]]
        ].tolist()
        speed, memory = (
            speed_between(earlier, start, OPEN_FRAMES),
            self._memories[chunk.frames[0], chunk.frames.step],
        )
        return replace(chunk, start=tuple(start), speed=speed, memory=memory)

    def record(self, chunk: Chunk, result: ChunkResult) -> None:
        """Copies a chunk's result into the path, without its known boxes and its look-ahead."""
        frames = _tracked_frames(chunk)
        new = slice(1, len(frames) + 1)
        self.path[frames], self._change[frames] = result.path[new], result.expected_change[new]
        marked = np.array(chunk.occluded) & (result.presence == Presence.HIDDEN)  # The person knows.
        self._presence[frames] = np.where(marked, Presence.SEEN, result.presence)[new]
        self._memories.pop((chunk.frames[0], chunk.frames.step), None)
        if chunk.kept < len(chunk.frames):
            self._memories[chunk.frames[chunk.kept - 1], chunk.frames.step] = result.memory
        self._waiting.discard(id(chunk))

    def stretch_frames(self) -> list[tuple[range, bool]]:
        """The frames of each gap, open end and span without a key frame, and whether it has a key frame."""
        return [(_frames_of(chunks), True) for chunks in self.stretches] + [
            (span, False) for span in self._unkeyed_spans()
        ]

    def keep(self, frames: range, path: BoxPath, advice: Sequence[Advice]) -> None:
        """Uses existing boxes and advice for one of `stretch_frames`, instead of tracking it."""
        self.path[frames.start : frames.stop] = path
        for chunks in self.stretches:
            if _frames_of(chunks) == frames:
                self.stretches.remove(chunks)
                self._waiting -= {id(chunk) for chunk in chunks}
                for each in advice:
                    if isinstance(each, Absence):
                        mark(self._presence, each, frames)
                    elif each.frame in frames:
                        self._kept_suggestions.append(each)
                self._presence[[key.frame for key in self.geometry.keys if key.frame in frames]] = (
                    Presence.SEEN
                )
                break

    def partial_path(self) -> BoxPath:
        """The path so far, with no box where chunks still wait."""
        path = self.path.copy()
        for chunk in (chunk for chunks in self.stretches for chunk in chunks if self.waits_for(chunk)):
            frames = _tracked_frames(chunk)
            path[frames] = empty_path(len(frames))
        return path

    def suggestions(self) -> list[Suggestion]:
        """One for each gap, open end and span without a key frame, best first, as far as they are tracked."""
        return sorted(self._suggestions(), key=lambda suggestion: -suggestion.expected_change)

    def absences(self) -> list[Absence]:
        """In order of frames, as far as they are tracked. Frames that are marked occluded are not hidden."""
        spans = self.geometry.visible_spans(len(self.path))
        return [absence for span in spans for absence in absences_in(self._presence, span)]

    def advice(self) -> list[Advice]:
        return [*self.suggestions(), *self.absences()]

    def _suggestions(self) -> Iterator[Suggestion]:
        for chunks in self.stretches:
            tracked = [_tracked_frames(chunk) for chunk in chunks if not self.waits_for(chunk)]
            best = [frames[self._change[frames].argmax()] for frames in tracked if len(frames)]
            if best:
                changes = self._change[best]
                first_large = (changes >= changes.max() / 2).argmax()  # Later doubts follow from it.
                yield Suggestion(frame=int(best[first_large]), expected_change=round(float(changes.sum()), 2))
        yield from self._kept_suggestions
        for span in self._unkeyed_spans():
            yield Suggestion(frame=span.start, expected_change=len(span))

    def _unkeyed_spans(self) -> list[range]:
        return [
            span for span, keys in anchored_spans(self.geometry, len(self.path)) if keys[0].frame not in span
        ]


def _frames_of(chunks: Sequence[Chunk]) -> range:
    """All frames of a stretch in ascending order, including the key frames at its ends."""
    first, last = sorted((chunks[0].frames[0], chunks[-1].frames[-1]))
    return range(first, last + 1)


def _tracked_frames(chunk: Chunk) -> NDArray[np.int64]:
    """The frames that get their box from this chunk, in tracking order."""
    frames = chunk.frames[1 : chunk.kept - chunk.closed]
    return np.arange(frames.start, frames.stop, frames.step)
