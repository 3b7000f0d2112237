"""What a person makes: key frames and timelines. Paths are derived from these (see `paths`)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Protocol, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, FailFast, Field, model_validator

MAX_COORDINATE = 1e6
MAX_TRACKS = 500  # In one job.
MAX_JOB_BYTES = 4_000_000  # Bytes of its tracks as JSON: some 50,000 key frames.


def _has_area(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    left, top, right, bottom = box
    if right <= left or bottom <= top:
        raise ValueError("a box is left, top, right, bottom, and needs a width and a height")
    return box


class _AtFrame(Protocol):
    @property
    def frame(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_AtFrame)


def sort_by_frame(entries: Sequence[_Entry]) -> tuple[_Entry, ...]:
    """Sort entries by frame. Raises `ValueError` if a frame occurs twice."""
    ordered = tuple(sorted(entries, key=lambda entry: entry.frame))
    for earlier, later in pairwise(ordered):
        if earlier.frame == later.frame:
            raise ValueError(f"frame {later.frame} is given twice")
    return ordered


Pixel = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE, allow_inf_nan=False)]
Box = Annotated[
    tuple[Pixel, Pixel, Pixel, Pixel],
    AfterValidator(_has_area),
    Field(description="Left, top, right and bottom, in pixels of the upright source frame."),
]
Frame = Annotated[int, Field(ge=0, lt=2**31)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]


class Value(BaseModel):
    """An immutable value that refuses fields it does not know, so a typo is never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_serialization_defaults_required=True)

    def updated_with(self, change: Self) -> Self:
        """A copy with the fields that were set on `change`, recursively.

        A list or mapping is replaced whole.
        """
        given = {name: getattr(change, name) for name in change.model_fields_set}
        inner = {
            name: getattr(self, name).updated_with(new)
            for name, new in given.items()
            if isinstance(new, Value)
        }
        return self.model_copy(update=given | inner)


class KeyFrame(Value):
    """A box that a person placed or accepted, or an anchor."""

    frame: Frame
    box: Box
    anchor: bool = Field(
        default=False,
        exclude_if=lambda anchor: not anchor,
        description="The box is a proposal's and not a person's. It limits how far an edit is tracked again.",
    )


class Flip(Value):
    """A flag takes this value from this frame until its next change."""

    frame: Frame
    value: bool


class Change(Value):
    """An attribute takes this value, a flag or one of its choices, until its next change."""

    frame: Frame
    value: bool | str | None = Field(description="Null makes it untouched again.")


# Validation stops at the first error, since a list of a million errors would take gigabytes.
Flips = Annotated[tuple[Flip, ...], FailFast(), AfterValidator(sort_by_frame)]
Changes = Annotated[tuple[Change, ...], FailFast(), AfterValidator(sort_by_frame)]


class Geometry(Value):
    """All that a path depends on, apart from the pixels."""

    keys: Annotated[tuple[KeyFrame, ...], Field(min_length=1), FailFast(), AfterValidator(sort_by_frame)]
    outside: Flips = Field(
        default=(),
        description="Until its first change, an object is outside before its first key frame and "
        "visible from then on. A key frame inside an outside span is kept, but not used.",
    )
    occluded: Flips = ()

    @property
    def anchor_frames(self) -> tuple[int, ...]:
        return tuple(key.frame for key in self.keys if key.anchor)

    def visible_spans(self, frames: int) -> list[range]:
        """The unbroken runs of frames, within the first `frames`, on which the object has a box."""
        flips = [(flip.frame, flip.value) for flip in self.outside]
        if not flips or self.keys[0].frame < flips[0][0]:
            flips.insert(0, (self.keys[0].frame, False))
        spans = []
        start = None
        for frame, outside in [*(flip for flip in flips if flip[0] < frames), (frames, True)]:
            if outside and start is not None:
                spans.append(range(start, frame))
                start = None
            elif not outside and start is None:
                start = frame
        return spans


class EarlierTrack(Value):
    """A track of an earlier segment."""

    job: Id
    track: Id


class Track(Geometry):
    """One object in one job. Frames count from the segment's start."""

    id: Id = Field(description="Chosen by the client; unique within the job.")
    label: Id
    attributes: dict[Id, Changes] = Field(
        default={},
        fail_fast=True,
        description="A timeline for each attribute id. Before its first change it is untouched.",
    )
    continues: EarlierTrack | None = Field(
        default=None,
        exclude_if=lambda earlier: earlier is None,
        description="It is the same object as this one. Copy it from `carry_over` or the earlier objects.",
    )
    checked: bool = Field(
        default=False,
        exclude_if=lambda checked: not checked,
        description="A person has accepted its sheet in the editor. It is not part of a submission.",
    )

    @model_validator(mode="after")
    def _drop_empty_timelines(self) -> Self:
        for attribute in [name for name, changes in self.attributes.items() if not changes]:
            del self.attributes[attribute]
        return self

    @property
    def geometry(self) -> Geometry:
        return Geometry.model_construct(keys=self.keys, outside=self.outside, occluded=self.occluded)

    @property
    def has_placed_box(self) -> bool:
        return not all(key.anchor for key in self.keys)

    @property
    def last_referenced_frame(self) -> int:
        timelines: list[Sequence[_AtFrame]] = [self.keys, self.outside, self.occluded]
        timelines += self.attributes.values()
        return max(timeline[-1].frame for timeline in timelines if timeline)
