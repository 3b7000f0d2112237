"""What the machine proposes for one segment. It is not work until a person has submitted it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from secrets import token_hex
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from keytrack.domain.anchors import anchored
from keytrack.domain.boxes import NO_KEYS, FileTrack
from keytrack.domain.detections import Detections
from keytrack.domain.editable import TrackAndPath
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

    def editable(self, rate: float) -> "EditableProposal":
        """Tracks get random ids, so that none is taken for a track of another segment."""
        ids = {track.id: token_hex(8) for track in self.tracks}
        return EditableProposal(
            {
                ids[id]: anchored(FileTrack(0, label, NO_KEYS), ids[id], path, rate)
                for id, label, path in self.tracks
            },
            [
                each.model_copy(update={"tracks": tuple(ids[id] for id in each.tracks)})
                for each in self.questions
            ],
            self.detections,
        )


@dataclass(frozen=True, slots=True)
class EditableProposal:
    """A proposal as it is stored, and as a job begins with it. Labels go by their ids."""

    tracks: Mapping[str, TrackAndPath]
    questions: Sequence[Question] = ()
    detections: Detections = field(default_factory=Detections.none)

    @property
    def doubt(self) -> float:
        """How many boxes a frame are expected to be wrong."""
        paths = [each.path for each in self.tracks.values()]
        unsure = sum(float(np.nansum(1 - path.confidence)) for path in paths)
        asked = sum(question.chance * question.boxes for question in self.questions)
        return (unsure + asked) / len(paths[0]) if paths else 0

    def questions_about(self, tracks: Mapping[str, TrackAndPath]) -> list[Question]:
        """Those that still make sense for these tracks: each has a box on the frames that are asked about."""

        def is_visible(question: Question) -> bool:
            pairs = zip if question.kind == "join" else product
            return all(
                id in tracks and tracks[id].path.visible[frame]
                for id, frame in pairs(question.tracks, question.frames)
            )

        return list(filter(is_visible, self.questions))
