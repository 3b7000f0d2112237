"""When the editor stops for a key frame."""

from typing import Literal

from pydantic import Field

from keytrack.domain.tracks import Value


class Schedule(Value):
    mode: Literal["fixed", "adaptive", "free"] = "adaptive"
    interval: int = Field(default=40, ge=1, le=10_000, description="Fixed: frames between stops.")
    longest_gap: int = Field(default=120, ge=1, le=10_000, description="Adaptive: most frames between stops.")
    tolerance: float = Field(
        default=8,
        gt=0,
        le=10_000,
        description="Adaptive: stop where this many frames are expected to change.",
    )
