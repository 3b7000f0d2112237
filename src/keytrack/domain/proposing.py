"""Which detector proposes a project's tracks."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from keytrack.domain.tracks import Id, Value

DetectorKind = Literal["learned", "pretrained"]
_Name = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f]*$")]

HELPFUL_SCORE = 0.2  # Below it, mending a proposal is more work than drawing.
ASSUMED_SCORE = 0.5  # of a kind of detector that has not been scored
SCORED_SEGMENTS = 3


class Proposing(Value):
    source: Literal["auto", "learned", "pretrained", "off"] = Field(
        default="auto", description="`auto` takes the detector that scores better. Imports are not affected."
    )
    model: _Name | None = Field(
        default=None, description="The pretrained detector: a Hugging Face name, or a folder on the server."
    )
    label_classes: dict[Id, Annotated[tuple[_Name, ...], Field(max_length=100)]] = Field(
        default={},
        max_length=1000,
        description="The pretrained detector's classes for a label id. By default, those of the same name.",
    )

    def allows(self, kind: DetectorKind) -> bool:
        return self.source in ("auto", kind)


class Candidate(NamedTuple):
    id: str
    kind: DetectorKind
    score: float | None


def best(candidates: Sequence[Candidate]) -> Candidate | None:
    """The one with the highest score, unless that is too low to help. A tie goes to the learned one."""

    def rank(candidate: Candidate) -> tuple[float, bool]:
        return ASSUMED_SCORE if candidate.score is None else candidate.score, candidate.kind == "learned"

    return max((each for each in candidates if rank(each)[0] >= HELPFUL_SCORE), key=rank, default=None)


def is_time_to_learn(finished: int, learned_at: int) -> bool:
    """After the first finished segment, and then whenever there are half as many again."""
    return finished > learned_at and 2 * finished >= 3 * learned_at
