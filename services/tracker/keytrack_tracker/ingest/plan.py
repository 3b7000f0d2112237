"""Where the segments of a shot begin and end."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeVar

Item = TypeVar("Item")

# Ten seconds of slow motion would be more than a person, a browser or the tracker can hold.
MAX_SEGMENT_FRAMES = 3600


@dataclass(frozen=True)
class SegmentPlan:
    """A segment begins every `step` frames and has `length`; the last of a shot takes what is left.

    So a beginning is known as soon as it is reached, and the encoder can put a key frame there.
    """

    length: int
    overlap: int

    @classmethod
    def of(cls, segment_seconds: float, overlap_seconds: float, rate: Fraction) -> Self:
        """Neighbours share at least a frame, to be joined on, and no frame is in three segments."""
        wanted = max(round(segment_seconds * rate), 2)
        length = min(wanted, MAX_SEGMENT_FRAMES)
        return cls(length, min(max(round(overlap_seconds * rate * length / wanted), 1), length // 2))

    @property
    def step(self) -> int:
        return self.length - self.overlap

    def split(
        self, frames: Iterable[tuple[Item, bool]], *, eager: bool = False
    ) -> Iterator[tuple[list[Item], Item | None]]:
        """From frames and whether each starts a shot: each segment, and the first frame of the next.

        When `eager`, the first segment does not wait to see how much of its shot is left.
        """
        # Less than a quarter of a segment in new frames is not worth a job, and stays with the last.
        enough_for_two = self.length + max(self.length // 4, 1)
        held: list[Item] = []
        for frame, starts_shot in frames:
            if starts_shot and held:
                yield held, frame
                held, eager = [], False
            held.append(frame)
            if len(held) == (self.length + 1 if eager else enough_for_two):
                yield held[: self.length], held[self.step]
                held, eager = held[self.step :], False
        if held:
            yield held, None
