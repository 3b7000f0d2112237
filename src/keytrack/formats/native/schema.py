"""The shape of keytrack's own JSON, which docs/json.md describes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, FiniteFloat, StrictBool, StrictStr

from keytrack.domain.scope import Scope
from keytrack.domain.tracks import Flips, Frame, KeyFrame, Pixel, Value, sort_by_frame

NAME = "keytrack"
VERSION = 1


class _Part(Value):
    model_config = ConfigDict(defer_build=True)  # Built on first use, so commands start sooner.


class Attribute(_Part):
    name: str
    choices: tuple[str, ...] = ()


class Label(_Part):
    name: str
    attributes: tuple[Attribute, ...] = ()


class Video(_Part):
    name: str = ""
    width: int = Field(ge=0, lt=2**31)
    height: int = Field(ge=0, lt=2**31)
    frames: Frame
    timestamps: list[FiniteFloat | None] | None = None
    rate: FiniteFloat | None = Field(default=None, gt=0)


class Gap(_Part):
    first: Frame
    last: Frame
    reason: str = ""


class Flag(_Part):
    frame: Frame
    value: bool | None


class Change(_Part):
    frame: Frame
    value: StrictBool | StrictStr | None


class Path(_Part):
    frames: list[Frame]
    boxes: list[tuple[Pixel, Pixel, Pixel, Pixel]]
    confidence: list[Annotated[float, Field(ge=0, le=1)]] | None = None


class Track(_Part):
    id: int = Field(ge=0, lt=2**63)
    label: str
    keys: Annotated[tuple[KeyFrame, ...], AfterValidator(sort_by_frame)] = ()
    outside: Flips = ()
    occluded: Annotated[tuple[Flag, ...], AfterValidator(sort_by_frame)] = ()
    attributes: dict[str, Annotated[tuple[Change, ...], AfterValidator(sort_by_frame)]] = Field(default={})
    path: Path | None = None


class File(_Part):
    format: Literal["keytrack"]
    version: Literal[1]
    video: Video | None = None
    labels: tuple[Label, ...] = ()
    scope: Scope = Scope()
    gaps: tuple[Gap, ...] = ()
    every: int = Field(default=1, ge=1, lt=2**31)
    offset: Frame = 0
    tracks: list[Track]
