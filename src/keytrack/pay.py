"""What a job pays (section 4.4). Money is integer cents, always."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from keytrack.tracks import Id, Value

Cents = Annotated[int, Field(ge=0, le=100_000)]


class Pay(Value):
    cents: int
    objects: int
    currency: str


class Rates(Value):
    currency: str = Field(default="USD", pattern="^[A-Z]{3}$")
    base_cents: Cents = 0
    completion_cents: Cents = Field(default=0, description="Paid with every submission, as in the paper.")
    object_cents: Cents = 0
    label_cents: dict[Id, Cents] = Field(default={}, description="Replaces `object_cents`, by label id.")

    @property
    def pays(self) -> bool:
        return any((self.base_cents, self.completion_cents, self.object_cents, *self.label_cents.values()))

    def pay(self, objects: Mapping[str, int]) -> Pay:
        """For a submission with this many counted objects of each label id."""
        bonus = sum(
            self.label_cents.get(label, self.object_cents) * count for label, count in objects.items()
        )
        return Pay(
            cents=self.base_cents + self.completion_cents + bonus,
            objects=sum(objects.values()),
            currency=self.currency,
        )
