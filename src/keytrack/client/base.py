"""What the generated models have in common."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Only the fields that were given are sent. An unknown one is refused, so a typo is never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
