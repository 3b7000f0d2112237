"""What is sent and received about a project."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from keytrack.domain.crowd import Crowd
from keytrack.domain.labels import Label
from keytrack.domain.pay import Rates
from keytrack.domain.proposing import Proposing
from keytrack.domain.schedule import Schedule
from keytrack.domain.tracks import Id, Value
from keytrack_api.common import Name, Prose, View, example

KeptId = Annotated[
    Id | None, Field(description="Tracks refer to this. Leave it out to match by name or to have one made.")
]
LeastBox = Annotated[
    float, Field(ge=0, le=10_000, description="A box whose longer side has fewer pixels does not count.")
]

LABELS_EXAMPLE: list[dict[str, Any]] = [
    {"id": "person", "name": "Person", "attributes": [{"id": "walking", "name": "Walking", "choices": []}]}
]


class AttributeSpec(Value):
    id: KeptId = None
    name: Name
    choices: tuple[Name, ...] = Field(
        default=(), max_length=100, fail_fast=True, description="Empty for a flag."
    )
    choice_names: dict[Name, Name] | None = Field(
        default=None, max_length=100, description="Renames choices. Leave it out to keep their names."
    )


class LabelSpec(Value):
    id: KeptId = None
    name: Name
    attributes: tuple[AttributeSpec, ...] = Field(default=(), max_length=50, fail_fast=True)


LabelSpecs = Annotated[tuple[LabelSpec, ...], Field(min_length=1, max_length=1000, fail_fast=True)]


class NewProject(Value):
    model_config = example(name="Crossing", labels=[{"name": "Person", "attributes": [{"name": "Walking"}]}])

    name: Name
    labels: LabelSpecs
    instructions: Prose = ""
    schedule: Schedule = Schedule()
    rates: Rates = Rates()
    least_box: LeastBox = 0
    crowd: Crowd = Crowd()
    proposing: Proposing = Proposing()


class ProjectChange(Value):
    """What is left out, at any depth, stays as it is. New rates and sizes hold for jobs taken from now on."""

    model_config = example(instructions="Box every person, even when partly hidden.")

    name: Name | None = None
    labels: LabelSpecs | None = None
    instructions: Prose | None = None
    schedule: Schedule | None = None
    rates: Rates | None = None
    least_box: LeastBox | None = None
    crowd: Crowd | None = None
    proposing: Proposing | None = None


class ProjectView(View):
    model_config = example(
        id="9d2c41f07be35a68",
        name="Crossing",
        labels=LABELS_EXAMPLE,
        instructions="",
        schedule=Schedule().model_dump(),
        rates=Rates().model_dump(),
        least_box=0,
        crowd=Crowd().model_dump(),
        proposing=Proposing().model_dump(),
        paid=False,
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    name: str
    labels: tuple[Label, ...]
    instructions: str
    schedule: Schedule
    rates: Rates
    least_box: float
    crowd: Crowd
    proposing: Proposing
    paid: bool = Field(description="It has rates, a budget or a ledger. If not, money need not be shown.")
    picture_url: str | None = Field(default=None, description="In the list of projects: its first video's.")
    created_at: datetime
