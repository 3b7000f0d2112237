"""How the editor leads a person through a job."""

from typing import Literal

from pydantic import Field

from keytrack.domain.tracks import Value


class Schedule(Value):
    mode: Literal["check", "fixed", "free"] = "check"
    interval: int = Field(default=40, ge=1, le=10_000, description="Fixed: frames between stops.")
