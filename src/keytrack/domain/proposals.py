"""What the machine proposes for one segment. It is not work until a person has submitted it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import Field

from keytrack.domain.detections import Detections
from keytrack.domain.paths import BoxPath
from keytrack.domain.tracks import Frame, Id, Value


class Question(Value):
    """A choice that the linker nearly made the other way.

    - `join`: two tracks were left apart. Is the first, on the first frame, the second on the second frame?
    - `split`: one track was linked between these two frames. Is it the same object on both?
    - `swap`: two tracks came close between these two frames. Did they change places?
    - `real`: one track was nearly dropped. Is there an object in its box on this one frame?
    """

    kind: Literal["join", "split", "swap", "real"]
    tracks: tuple[Id, ...] = Field(min_length=1, max_length=2)
    frames: tuple[Frame, ...] = Field(min_length=1, max_length=2)
    chance: float = Field(ge=0, le=1, description="That the proposal is wrong here.")
    boxes: int = Field(ge=0, description="How many boxes would change if it is.")


class ProposedTrack(NamedTuple):
    id: str
    label: str
    path: BoxPath  # A row for each frame of the segment. No box is `Origin.PLACED`.


@dataclass(frozen=True, slots=True)
class Proposal:
    """Frames count from the segment's start, and boxes are in pixels of the source."""

    tracks: Sequence[ProposedTrack]
    questions: Sequence[Question]  # the most valuable first
    # Without duplicates, in a track or not. Each score is the chance, from 0 to 1, that there is an object.
    detections: Detections
