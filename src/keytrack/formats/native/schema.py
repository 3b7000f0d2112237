"""The shape of keytrack's own JSON, which docs/json.md describes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, FiniteFloat, StrictBool, StrictStr

from keytrack.scope import Scope
from keytrack.tracks import Flips, Frame, KeyFrame, Pixel, Value, in_frame_order

NAME = "keytrack"
VERSION = 1


class Attribute(Value):
    name: str
    choices: tuple[str, ...] = ()


class Label(Value):
    name: str
    attributes: tuple[Attribute, ...] = ()


class Video(Value):
    name: str = ""
    width: int = Field(ge=0, lt=2**31)
    height: int = Field(ge=0, lt=2**31)
    frames: Frame
    timestamps: list[FiniteFloat | None] | None = None
    rate: FiniteFloat | None = Field(default=None, gt=0)


class Gap(Value):
    first: Frame
    last: Frame
    reason: str = ""


class Flag(Value):
    frame: Frame
    value: bool | None


class Change(Value):
    frame: Frame
    value: StrictBool | StrictStr | None


class Path(Value):
    frames: list[Frame]
    boxes: list[tuple[Pixel, Pixel, Pixel, Pixel]]
    confidence: list[Annotated[float, Field(ge=0, le=1)]] | None = None


class Track(Value):
    id: int = Field(ge=0, lt=2**63)
    label: str
    keys: Annotated[tuple[KeyFrame, ...], AfterValidator(in_frame_order)] = ()
    outside: Flips = ()
    occluded: Annotated[tuple[Flag, ...], AfterValidator(in_frame_order)] = ()
    attributes: dict[str, Annotated[tuple[Change, ...], AfterValidator(in_frame_order)]] = Field(default={})
    path: Path | None = None


class File(Value):
    format: Literal["keytrack"]
    version: Literal[1]
    video: Video | None = None
    labels: tuple[Label, ...] = ()
    scope: Scope = Scope()
    gaps: tuple[Gap, ...] = ()
    every: int = Field(default=1, ge=1, lt=2**31)
    offset: Frame = 0
    tracks: list[Track]
